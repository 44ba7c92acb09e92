"""What `fanfold show` prints of a task."""

from collections.abc import Iterator
from textwrap import indent
from typing import TYPE_CHECKING, Any

from ..runtime.text import one_line

if TYPE_CHECKING:
    from ..nodes.task.state import Report


def describe(state: dict[str, Any]) -> Iterator[str]:
    from ..tools.files import visible

    return map(visible, _describe_run(state))


def subtask_line(subtask: dict[str, Any]) -> str:
    destination = f" -> {subtask['save_as']}" if subtask["save_as"] else ""
    return f"{subtask['target']}{destination}: {subtask['instruction']}"


def _describe_run(state: dict[str, Any]) -> Iterator[str]:
    if plan := state.get("plan"):
        yield f"\nPlan{'' if plan['waited'] is None else ', as reviewed'} ({plan['seconds']:.1f} s)"
        yield from (f"  - {one_line(subtask_line(subtask))}" for subtask in plan["subtasks"])
        yield from (f"  over the cap: {one_line(target)}" for target in plan["left_out"])
    for report in sorted(state.get("reports", []), key=lambda report: report["position"]):
        yield from _describe_worker(report)
    if synthesis := state.get("synthesis"):
        yield f"\nSynthesis ({synthesis['seconds']:.1f} s)"
        yield indent(synthesis["prompt"], "  | ", lambda _: True) or "  not called"
    yield f"\n{state.get('answer', '')}".rstrip()


def _describe_worker(report: "Report") -> Iterator[str]:
    from ..nodes.task.ledger import seconds_of
    from ..tools.files import readable_diff, visible

    yield f"\nWorker {report['position']} ({seconds_of(report):.1f} s)"
    yield f"  target: {one_line(report['subtask']['target'])}"
    yield f"  instruction: {one_line(report['subtask']['instruction'])}"
    for attempt in report["attempts"]:
        if attempt["error"]:
            yield f"  failed: {attempt['error']}"
        if attempt["reply"]:
            yield indent(attempt["reply"], "  | ")
    if work := report["work"]:
        yield from (indent(f"{name}: {work[name]}", "  ") for name in ("result", "note") if work[name])
        if work["edit"]:
            yield indent(visible(readable_diff(work["edit"])).rstrip(), "  ")
