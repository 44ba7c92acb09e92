"""What a task did to its folder: finding out, undoing it, and saying how to go on."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..runtime.errors import UsageError

if TYPE_CHECKING:
    from ..nodes.task.deliver import Delivery
    from ..nodes.task.state import TaskState
    from ..runtime.storage.runs import RunRecord


def ways_on(output: dict[str, Any]) -> Iterator[str]:
    command, written = f"fanfold task --run {output['run_id']}", output.get("written")
    states = {change["state"] for change in output["changes"]}
    is_sound = output["status"] == "complete" and not output["conflicts"]
    if "applied" in states and written != "none":
        yield f"To take it back: {command} --undo"
    elif states and not written and is_sound:
        yield f"Nothing was written. To write it: {command} --apply"
    elif states:
        yield "Nothing was written."
    if written == "all" or is_sound or not (output["results"] or output["left_out"]):
        return
    if "refused" in states:
        yield f"To write it once those files allow it: {command} --apply"
    more = " --max-subtasks N" if output["left_out"] else ""
    yield f"To finish, paying only for what is missing: {command} --retry{' --apply' if written else ''}{more}"
    if "proposed" in states:
        yield f"To write what there is: {command} --apply --partial"


def look_at_the_folder(record: "RunRecord", state: dict[str, Any]) -> str | None:
    """A write that a kill left half done is first put back."""
    from ..tools.files import held

    if not (found := _delivery(record, state)):
        return None
    root, changes = found[0], found[1].changes
    counts = Counter(held(root, change) for change in changes)
    share = "All" if counts["after"] == len(changes) else counts["after"] or "None"
    since = f" Files that have changed since: {counts['other']}." if counts["other"] else ""
    return f"{share} of this run's {len(changes)} changes are in {root}.{since}"


def undo(record: "RunRecord", state: dict[str, Any], partial: bool) -> tuple[dict[str, Any], int]:
    """The run's new output, empty if no file was restored, and the exit code."""
    from ..tools.files import held, undo_changes, visible

    if not (found := _delivery(record, state)):
        raise UsageError("That run has no changes to undo, or its folder is gone.")
    root, delivery = found
    # A write that was interrupted can be complete without the run's knowing.
    recorded = {change["path"] for change in state["changes"] if change["state"] == "applied"}
    applied = [change for change in delivery.changes if change["path"] in recorded or held(root, change) == "after"]
    if not applied:
        raise UsageError("None of that run's changes are in the folder, so there is nothing to undo.")
    for change in applied:
        change["state"] = "applied"
    outcomes = undo_changes(root, applied, partial=partial)
    for change, outcome in zip(applied, outcomes, strict=True):
        change["state"] = outcome["state"]
        if outcome["reason"] or outcome["state"] == "proposed":
            result = f"not restored ({outcome['reason']})" if outcome["reason"] else "restored"
            print(visible(f"{change['path']}: {result}"), file=sys.stderr)
    if any(outcome["state"] == "proposed" for outcome in outcomes):
        return delivery.output(), 0
    print("Nothing was restored. To restore the other files, add --partial.", file=sys.stderr)
    return {}, 1


def _delivery(record: "RunRecord", state: dict[str, Any]) -> "tuple[Path, Delivery] | None":
    """None unless the run has changes to a folder that still exists."""
    from ..nodes.task.deliver import Delivery
    from ..tools.files import Workspace, recover

    folder, synthesis = record["options"]["files"], state.get("synthesis")
    # Until a retry has a synthesis of its own, its state holds the earlier run's.
    if not (folder and Path(folder).is_dir() and synthesis and synthesis["started"] >= state["run"]["started"]):
        return None
    recover((workspace := Workspace(folder)).root)
    delivery = Delivery(cast("TaskState", state), workspace)
    return (workspace.root, delivery) if delivery.changes else None
