"""Making the reply final. One that rests on findings goes through the same checks as a research report."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage

from ...evidence.citing import CitedReport, cite, read_draft, reference_list
from ...evidence.findings import Finding
from ...evidence.markdown import escape_text, strip_links
from ...evidence.statements import Statement
from ...evidence.urls import url_key
from ...evidence.verdicts import Judgement, judged_no_claim, rule_on
from ...runtime.budget import Meter
from ...runtime.events import notice
from ...runtime.text import paragraphs
from ..judge import judge
from .conversation import Assistant, Conversation
from .evidence import findings_of
from .helpers import conversation_of
from .history import request_of
from .primary import budget_of
from .speech import CITES_A_FINDING, Speech
from .state import ChatState, Status

_SPEAKS_TO_THE_USER = re.compile(r"[?!\uff1f\uff01\u061f]|\b(?:I|me|[Yy]our?)\b")


async def answer(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    turn, conversation, request = state["turn"], conversation_of(state, assistant), request_of(state)
    findings, meter = await findings_of(state, conversation), Meter(budget_of(state, conversation))
    if CITES_A_FINDING.search(turn["reply"]):
        reply = await _judged(turn["reply"], findings, conversation, meter)
    elif findings or turn["research"]:
        reply = await asyncio.to_thread(_checked_by_code, turn["reply"], findings, request)
    else:
        reply = CitedReport(turn["reply"], [], [])
    heading = f"## {conversation.phrase('Sources', request)}"
    text = paragraphs(
        reply.text.rstrip(),
        turn["problem"] and f"> {escape_text(turn['problem'])}",
        paragraphs(heading, reference_list(reply.sources)) if reply.sources else None,
    )
    status: Status = "complete" if not turn["problem"] else "incomplete" if turn["reply"] else "failed"
    speech = Speech(state["run_id"], turn["shown"])
    speech.say(text)
    details = {"status": status, **({"sources": reply.sources} if reply.sources else {})}
    return {
        "messages": [AIMessage(text, id=speech.message_id, response_metadata=details)],
        "response": text,
        "status": status,
        "claims": reply.claims,
        "sources": reply.sources,
        "turn": {**turn, "reply": "", "shown": "", "tool_results": [], "charges": [*turn["charges"], *meter.charges]},
    }


async def _judged(text: str, findings: Mapping[int, Finding], conversation: Conversation, meter: Meter) -> CitedReport:
    draft = await asyncio.to_thread(read_draft, text, findings.values())
    judgements = [None] * len(draft.statements)
    if findings:
        gateway, template = conversation.gateway("citation", meter), conversation.resources.prompts["citation"]
        judgements, failure = await judge(draft.statements, findings, gateway, template)
        if failure:
            notice(f"Citations were checked by code alone: {failure}")
    rulings = await asyncio.to_thread(rule_on, draft.statements, judgements, findings)
    ruled = zip(draft.statements, judgements, rulings, strict=True)
    return await asyncio.to_thread(
        cite, draft, [None if _is_small_talk(said, judgement) else ruling for said, judgement, ruling in ruled]
    )


def _is_small_talk(said: Statement, judgement: Judgement | None) -> bool:
    """A report has no greetings or offers, so its check would mark them as unsourced."""
    if not judged_no_claim(said, judgement):
        return False
    return bool(_SPEAKS_TO_THE_USER.search(said.text)) and not any(map(str.isdigit, said.text))


def _checked_by_code(text: str, findings: Mapping[int, Finding], request: str) -> CitedReport:
    """The reply cites nothing, and may be small talk. What findings plainly state gets its marks; links are checked."""
    draft = read_draft(text, findings.values())
    rulings = rule_on(draft.statements, [None] * len(draft.statements), findings)
    backed = [ruling if ruling and ruling.verdict == "supported" else None for ruling in rulings]
    if any(backed):
        return cite(draft, backed)
    known = {url_key(passage["url"]) for finding in findings.values() for passage in finding["passages"]}
    return CitedReport(strip_links(text, lambda url: url_key(url) in known or url in request.split())[0], [], [])
