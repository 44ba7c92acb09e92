"""The last node: merge the edits, write them if the operator said to, and put the output together."""

import asyncio
from typing import Any

from ...evidence.text.language import language_of
from ...runtime.usage import summarize
from ...tools.files import Workspace, apply_changes, patch, settle
from ..runs import finished
from .answer import write_answer
from .ledger import charges_before_synthesis, reports_of, seconds_of, settings_of
from .merging import merge_edits
from .resources import TaskResources
from .state import Failure, Report, Result, TaskState


async def deliver(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    has_edits = any(report["work"] and report["work"]["edit"] for report in state["reports"])
    workspace = await resources.workspace() if has_edits else None
    output, run_id = await asyncio.to_thread(_output, state, workspace, resources.apply), state["run"]["run_id"]
    return {**output, **finished(run_id, output["status"], output["answer"])}


def _output(state: TaskState, workspace: Workspace | None, apply: bool) -> dict[str, Any]:
    run, reports, synthesis = state["run"], reports_of(state), state["synthesis"]
    language = language_of(settings_of(run).language, run["task"], synthesis["text"] or "")
    edits, clashes = merge_edits(reports, language)
    changes, prefix = [settle(edit) for edit in edits], workspace.prefix() if workspace else ""
    if workspace and apply:
        changes = apply_changes(workspace.root, changes)
    results: dict[str, list[Result]] = {}
    failed: list[Failure] = []
    for report in reports:
        target, result = report["subtask"]["target"], _result(report, prefix)
        results.setdefault(target, []).append(result)
        if result["error"] is not None:
            failed.append(Failure(target=target, instruction=result["instruction"], error=result["error"]))
    conflicts = [*clashes, *synthesis["conflicts"]]
    answer, status = write_answer(state, failed, conflicts, changes, language)
    return {
        "answer": answer,
        "status": status,
        "results": results,
        "failed": failed,
        "conflicts": conflicts,
        "left_out": state["plan"]["left_out"],
        "diff": "".join(patch(edit, prefix) for edit in edits),
        "changes": changes,
        "usage": summarize([*charges_before_synthesis(state), *synthesis["charges"]]),
    }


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
