"""The findings that a turn may cite: those of the conversation's research, its attachments, and sources in memory."""

import asyncio

from ...evidence.findings import Finding, distinct, verbatim
from ...evidence.passages import Passage
from .attachments import attached_findings
from .conversation import Conversation
from .state import ChatState


def recalled(state: ChatState) -> list[Passage]:
    results = (result for result in state["worker_results"] if result["worker_type"] == "retriever")
    return [passage for result in results for passage in result["output"].get("passages", [])]


async def findings_of(state: ChatState, conversation: Conversation) -> dict[int, Finding]:
    """Research that a tool call brings in later is numbered last, so each finding keeps its id through the turn."""
    found = [verbatim(passage) for passage in recalled(state) if passage["url"]]
    for task_id in state["turn"]["research"]:
        found += (await conversation.tasks.result(task_id))["findings"]
    admits = conversation.scope.admits_url
    admitted = distinct(one for one in found if all(admits(part["url"]) for part in one["passages"]))
    attached = await asyncio.to_thread(attached_findings, state) if state.get("attachments") else []
    return dict(enumerate([*attached, *admitted], 1))
