"""A subagent's last step: one journal entry with its findings, and a note if anything went wrong."""

from collections.abc import Sequence
from typing import Any

from ....evidence.findings import Finding, distinct, verbatim
from ....evidence.text.rarity import bm25
from ....runtime.events import WorkerFinished, emit
from ...phrases import english
from ...reading.results import ToolResult, passages_in
from ...steps import Note, step_since
from ..journal import failed
from ..state import SubagentEntry, ToolRecord
from .state import SubagentState

_BEST_PASSAGES = 5


async def hand_in(state: SubagentState) -> dict[str, Any]:
    assignment, outcome = state["assignment"], state["outcome"]
    assert outcome, "a subagent hands in only once it has an outcome"
    findings = distinct(_best_passages(state) if outcome["findings"] is None else outcome["findings"])
    entry = SubagentEntry(
        type="subagent",
        round=assignment["round"],
        position=assignment["position"],
        subtask=assignment["subtask"],
        calls=records_of(state["results"]),
        findings=findings,
        note=most_serious(outcome["note"], state["results"], found=bool(findings)),
        **step_since(state["started"], state["charges"]),
    )
    # A more serious note, such as the tool cap, must not hide what the subagent knows to be missing.
    if (missing := outcome.get("missing")) and entry["note"] != Note(kind="missing", detail=missing):
        entry["missing"] = missing
    announce(entry, "1 finding" if len(findings) == 1 else f"{len(findings)} findings")
    return {"journal": [entry]}


def records_of(results: Sequence[ToolResult]) -> list[ToolRecord]:
    return [
        ToolRecord(
            tool=result["request"]["tool"],
            input=result["request"]["label"],
            passages=len(result["passages"]),
            errors=result["errors"],
        )
        for result in results
    ]


def announce(entry: SubagentEntry, summary: str) -> None:
    if note := entry["note"]:
        summary += f". {english({**note, 'subject': 'this'})}"
    worker = f"{entry['round']}.{entry['position']}"
    emit(
        WorkerFinished(
            type="worker_finished", worker=worker, summary=summary, failed=failed(entry), seconds=entry["seconds"]
        )
    )


def _best_passages(state: SubagentState) -> list[Finding]:
    """No model has read these, so those that match much worse than the best are left out."""
    read = passages_in(state["results"])
    asked = " ".join([state["assignment"]["subtask"]["objective"], *(r["request"]["label"] for r in state["results"])])
    scores = bm25(asked, [f"{passage['title']} {passage['text']}" for passage in read])
    ranked = sorted(zip(scores, read, strict=True), key=lambda item: -item[0])[:_BEST_PASSAGES]
    return [verbatim(passage) for score, passage in ranked if score >= ranked[0][0] / 2]


def most_serious(note: Note | None, results: Sequence[ToolResult], *, found: bool) -> Note | None:
    if note and note["kind"] in ("subagent_failed", "subagent_budget"):
        return note
    # A call that failed and then worked, or a page that could not be read further, loses nothing.
    last_errors = {r["request"]["label"]: r["errors"] for r in results if r["request"]["tool"] == "search"}
    tool_errors = [error for result in results for error in result["errors"] if not found]
    if errors := [error for errors in last_errors.values() for error in errors] or tool_errors:
        return Note(kind="search_failed", detail=errors[0])
    return note or (None if found else Note(kind="nothing_found"))
