"""What a retry takes over from the finished run on its thread, so that it pays only for the rest."""

from typing import Any

from langgraph.types import Overwrite

from ...tools.files import Workspace, held, settle
from .ledger import is_done
from .merging import merge_edits
from .state import Attempt, Report, Subtask, TaskState


def carried_over(state: TaskState, workspace: Workspace | None) -> dict[str, Any]:
    """The reports that stand, and a plan in which their subtasks come first. The rest are run again. This blocks."""
    reports = {report["position"]: report for report in state["reports"]}
    clashing = {target for clash in merge_edits(state["reports"], "en")[1] for target in clash["targets"]}
    kept, again = list[Report](), dict[object, Subtask]()
    for position, subtask in enumerate(state["plan"]["subtasks"], 1):
        to_settle = [
            f"An earlier attempt was in conflict with other parts of the task: {conflict['description']}"
            for conflict in state["synthesis"]["conflicts"]
            if {subtask["target"], subtask["save_as"]}.intersection(conflict["targets"])
        ]
        report, clashes = reports.get(position), subtask["target"] in clashing
        if report and is_done(report) and not (to_settle or clashes or _is_stale(report, workspace)):
            paid_for: list[Attempt] = [{**attempt, "charges": []} for attempt in report["attempts"]]
            kept.append({**report, "position": len(kept) + 1, "attempts": paid_for})
            continue
        # Edits that clashed would do so again, so one worker gets all their instructions.
        key = (subtask["source"], subtask["save_as"], subtask["edit"] is False) if clashes else position
        merged = [again[key]["instruction"]] if key in again else []
        again[key] = {**subtask, "instruction": "\n".join([*merged, subtask["instruction"], *to_settle])}
    subtasks = [*(report["subtask"] for report in kept), *again.values()]
    notes = [note for note in state["plan"]["notes"] if note["kind"] != "budget"]
    return {"plan": {**state["plan"], "subtasks": subtasks, "notes": notes}, "reports": Overwrite(kept)}


def _is_stale(report: Report, workspace: Workspace | None) -> bool:
    edit = report["work"] and report["work"]["edit"]
    return bool(workspace and edit and held(workspace.root, settle(edit)) == "other")
