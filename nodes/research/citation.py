"""The last node: judge the draft's claims, check them against state, and deliver the cited report."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...evidence.drafts import Draft, read_draft
from ...evidence.findings import Finding, passages_of
from ...evidence.markdown import ClaimSpan, escape_text
from ...evidence.passages import unread_parts
from ...evidence.statements import Statement
from ..citation.judge import Judge
from ..citation.pipeline import check_draft
from ..resources import Resources
from ..runs import finished
from ..steps import step_since
from ..table.typed_answer import typed_answer
from .journal import Journal
from .output import assemble
from .state import CitationEntry, ResearchState


async def citation(state: ResearchState, resources: Resources) -> dict[str, Any]:
    journal, started = Journal(state["journal"]), time.time()
    last = next(entry for entry in reversed(journal.entries) if entry["type"] == "draft")
    findings, question = journal.passages | journal.findings, journal.users_words
    gateway = resources.gateway("citation", journal.settings, journal.budget())
    if last["text"]:
        draft = await asyncio.to_thread(read_draft, last["text"], findings.values())
        judge = Judge(gateway, resources.prompts["citation"], question, corrects=True)
    else:
        draft, judge = _raw_findings(journal.worth_keeping), None
    checked = await check_draft(draft, findings, judge, question)
    typed = None
    if schema := journal.run.get("schema"):
        writer, passages = replace(gateway, role="lead"), passages_of(findings, findings)
        prompt = resources.prompts["answer"]
        typed = await typed_answer(schema, question, draft.text, passages, writer, gateway, prompt)

    entry = CitationEntry(type="citation", **step_since(started, gateway.meter.charges))
    unread = await resources.unread_in([one["url"] for finding in findings.values() for one in finding["passages"]])
    unread += unread_parts(one for ruling in checked.rulings if ruling for one in ruling.passages)
    output = await asyncio.to_thread(assemble, Journal([*state["journal"], entry]), last, checked, typed, unread)
    ending = finished(output["run_id"], output["status"], output["report"], journal.run["question"])
    return {**output, "journal": [entry], **ending}


def _raw_findings(findings: Mapping[int, Finding]) -> Draft:
    """A list in place of a report, each finding one claim."""
    text, spans = "", list[ClaimSpan]()
    for finding in findings.values():
        start = len(text) + len("- ")
        text += f"- {escape_text(finding['statement'])}\n"
        spans.append(ClaimSpan(start=start, end=len(text) - 1, text=finding["statement"], factual=True))
    return Draft(text, spans, [Statement(finding["statement"], [number]) for number, finding in findings.items()])
