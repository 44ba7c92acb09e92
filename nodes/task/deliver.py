"""The last node: merge the edits, write them if the operator said to, and put the output together."""

import asyncio
from typing import Any

from ...evidence.text.language import language_of
from ...runtime.usage import summarize
from ...runtime.workers.loop import to_the_end
from ...tools.files import Change, Workspace, apply_changes, patch, settle
from ..runs import finished
from .answer import write_answer
from .ledger import charges_before_synthesis, is_done, reports_of, seconds_of, settings_of
from .merging import merge_edits
from .resources import TaskResources
from .state import Failure, Report, Result, TaskState, Written


async def deliver(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    has_edits = any(report["work"] and report["work"]["edit"] for report in state["reports"])
    workspace = await resources.workspace() if has_edits else None
    delivery = await asyncio.to_thread(Delivery, state, workspace)
    if resources.apply:
        await to_the_end(lambda: delivery.write(partial=resources.partial))
    output = await asyncio.to_thread(delivery.output)
    return {**output, **finished(state["run"]["run_id"], output["status"], output["answer"], state["run"]["task"])}


class Delivery:
    """The changes of a run whose synthesis is over, and what became of them. Every method blocks."""

    def __init__(self, state: TaskState, workspace: Workspace | None) -> None:
        run, synthesis = state["run"], state["synthesis"]
        self._state, self._workspace, self._reports = state, workspace, reports_of(state)
        self._language = language_of(settings_of(run).language, run["task"], synthesis["text"] or "")
        self._edits, clashes = merge_edits(self._reports, self._language)
        self._conflicts = [*clashes, *synthesis["conflicts"]]
        self._written: Written | None = None
        self.changes: list[Change] = [settle(edit) for edit in self._edits]
        if not self._is_whole():
            self.changes = [{**change, "unfinished": True} for change in self.changes]

    def write(self, *, partial: bool) -> None:
        is_whole = self._is_whole()
        if self._workspace and (is_whole or partial):
            self.changes = apply_changes(self._workspace.root, self.changes, partial=partial)
        applied = [change["state"] == "applied" for change in self.changes]
        self._written = "all" if is_whole and all(applied) else "part" if partial and any(applied) else "none"

    def output(self) -> dict[str, Any]:
        state, prefix = self._state, self._workspace.prefix() if self._workspace else ""
        results: dict[str, list[Result]] = {}
        failed: list[Failure] = []
        for report in self._reports:
            target, result = report["subtask"]["target"], _result(report, prefix)
            results.setdefault(target, []).append(result)
            if result["error"] is not None:
                failed.append(Failure(target=target, instruction=result["instruction"], error=result["error"]))
        answer, status = write_answer(state, failed, self._conflicts, self.changes, self._written, self._language)
        return {
            "answer": answer,
            "status": status,
            "results": results,
            "failed": failed,
            "conflicts": self._conflicts,
            "left_out": state["plan"]["left_out"],
            "diff": "".join(patch(edit, prefix) for edit in self._edits),
            "changes": self.changes,
            "written": self._written,
            "usage": summarize([*charges_before_synthesis(state), *state["synthesis"]["charges"]]),
        }

    def _is_whole(self) -> bool:
        """Without a synthesis, nobody has looked for conflicts between the files."""
        is_checked = self._state["synthesis"]["text"] and not self._conflicts
        plan = self._state["plan"]
        return bool(is_checked and plan["subtasks"] and not plan["left_out"] and all(map(is_done, self._reports)))


def _result(report: Report, prefix: str) -> Result:
    work = report["work"]
    return Result(
        instruction=report["subtask"]["instruction"],
        result=work["result"] if work else "",
        note=work["note"] if work else "",
        diff=patch(work["edit"], prefix) if work and work["edit"] else "",
        error=report["attempts"][-1]["error"],
        attempts=len(report["attempts"]),
        seconds=seconds_of(report),
    )
