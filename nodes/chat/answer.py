"""Making the reply final. One that rests on findings goes through the same checks as a research report."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage

from ...evidence.citing import CitedReport, reference_list
from ...evidence.drafts import Draft, read_draft
from ...evidence.findings import Finding
from ...evidence.markdown import escape_text, strip_links
from ...evidence.text.language import language_of
from ...evidence.urls import url_key
from ...evidence.verdicts import Record
from ...runtime.meter import Meter
from ...runtime.text import paragraphs
from ..citation.judge import Judge
from ..citation.pipeline import Checked, check_draft
from ..phrases import as_notice, section
from ..steps import Note
from .consent import THE_USER_SAID, ask_for_consent
from .conversation import Assistant, Conversation
from .evidence import findings_of, recalled
from .helpers import conversation_of
from .history import request_of
from .links import links_given, links_in
from .primary import budget_of
from .speech import CITES_A_FINDING, Speech
from .state import ChatState, Status


async def answer(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    turn, conversation, request = state["turn"], conversation_of(state, assistant), request_of(state)
    findings, meter = await findings_of(state, conversation), Meter(budget_of(state, conversation))
    language, unchecked = language_of(conversation.settings.language, request), False
    reply, removed = CitedReport(turn["reply"], [], []), 0
    if findings or turn["research"] or CITES_A_FINDING.search(turn["reply"]):
        links = _users_links(state)
        draft = await asyncio.to_thread(read_draft, turn["reply"], findings.values(), links)
        if CITES_A_FINDING.search(turn["reply"]) or await asyncio.to_thread(_retells, draft, findings):
            reply, checked = await _judged(draft, findings, request, language, conversation, meter)
            unchecked, removed = bool(checked.failure), draft.removed_links
        else:
            text, removed = await asyncio.to_thread(_with_known_links, turn["reply"], findings, links)
            reply = CitedReport(text, [], [])
    problems = " ".join(filter(None, [*turn.get("cuts", ()), turn["problem"]]))
    held = list(dict.fromkeys(turn.get("held", ())))
    text = paragraphs(
        reply.text.rstrip(),
        *[await ask_for_consent(question, request, conversation) for question in held],
        problems and f"> {escape_text(problems)}",
        as_notice([Note(kind="links_removed", detail=str(removed))] if removed else [], language),
        section("sources", reference_list(reply.sources), language),
    )
    status: Status = "complete" if not (problems or unchecked) else "incomplete" if turn["reply"] else "failed"
    speech = Speech(state["run_id"], turn["shown"])
    speech.say(text)
    details = {"status": status, "sources": reply.sources, "held": held, "ticket": await conversation.ticket()}
    details = {key: value for key, value in details.items() if value}
    return {
        "messages": [AIMessage(text, id=speech.message_id, response_metadata=details)],
        "response": text,
        "status": status,
        "claims": reply.claims,
        "sources": reply.sources,
        "turn": {**turn, "reply": "", "shown": "", "tool_results": [], "charges": [*turn["charges"], *meter.charges]},
    }


async def _judged(
    draft: Draft, findings: Mapping[int, Finding], request: str, language: str, conversation: Conversation, meter: Meter
) -> tuple[CitedReport, Checked]:
    judge = Judge(
        conversation.gateway("citation", meter), conversation.resources.prompts["citation"], request, corrects=True
    )
    checked = await check_draft(draft, findings, judge, request)
    return await asyncio.to_thread(checked.cited, as_notice(checked.notices, language), language), checked


def _retells(draft: Draft, findings: Mapping[int, Finding]) -> bool:
    """A reply that cites nothing may be small talk, or may give what was found from memory."""
    return bool(findings) and any(map(Record(findings).retells, draft.statements))


def _users_links(state: ChatState) -> list[str]:
    remembered = (passage["text"] for passage in recalled(state) if passage["title"] == THE_USER_SAID)
    return [*links_given(state, state["messages"]), *links_in(remembered)]


def _with_known_links(text: str, findings: Mapping[int, Finding], links: Sequence[str]) -> tuple[str, int]:
    """The text, and how many links and images were taken out."""
    found = {passage["url"] for finding in findings.values() for passage in finding["passages"]}
    known = set(map(url_key, [*found, *links]))
    text, removed = strip_links(text, lambda url: url_key(url) in known)
    return text, len(removed)
