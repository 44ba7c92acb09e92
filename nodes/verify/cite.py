"""The citation step on its own: a report and the documents behind it in, a cited report out."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from langchain_core.documents import Document
from typing_extensions import TypedDict

from ...evidence.citing import CitedSource, Claim, Draft, cite, read_draft, reference_list
from ...evidence.findings import Finding, check_against, verbatim
from ...evidence.lookup import Lookup
from ...evidence.passages import Page, cut
from ...evidence.statements import Statement
from ...evidence.text.language import language_of
from ...evidence.verdicts import rule_on
from ...runtime.errors import UsageError
from ...runtime.events import step_started
from ...runtime.language import translate
from ...runtime.settings.verify import CitationSettings
from ...runtime.text import one_line
from ...runtime.usage import Usage, summarize
from ..resources import Resources
from .model import hear
from .report import read_report

_MOST_SUGGESTED = 3


class CitationInput(TypedDict):
    """A document is a LangChain Document, a Page, a dict with `url`, `title` and `text`, or plain text."""

    report: str
    documents: list[Any]


class CitationOutput(TypedDict):
    report: str
    claims: list[Claim]
    sources: list[CitedSource]
    gaps: list[str]
    usage: Usage


class CitationState(CitationInput, CitationOutput):
    pass


async def citation(state: CitationState, resources: Resources) -> CitationOutput:
    started, report = time.time(), read_report(state.get("report"))
    settings = resources.settings_for_new_run(CitationSettings)
    step_started("checking the citations")
    findings = await asyncio.to_thread(_findings, state.get("documents"))
    draft = await asyncio.to_thread(_draft, report, findings)
    hearing = await hear(draft.statements, findings, settings, resources, started)
    cited = await asyncio.to_thread(lambda: cite(draft, rule_on(draft.statements, hearing.judgements, findings)))
    removed = draft.removed_links and f"Links and images removed because no source backs them: {draft.removed_links}"
    heading, listing = translate("Sources", language_of(settings.language, report)), reference_list(cited.sources)
    return CitationOutput(
        report=f"{cited.text.rstrip()}\n\n## {heading}\n\n{listing}\n" if listing else cited.text,
        claims=cited.claims,
        sources=cited.sources,
        gaps=[gap for gap in (hearing.gap, removed) if gap],
        usage=summarize(hearing.charges),
    )


def _findings(documents: object) -> dict[int, Finding]:
    if not isinstance(documents, list | tuple):
        raise UsageError("`documents` is not a list. Give the documents that the report was written from.")
    pages = (_page(document, number) for number, document in enumerate(cast("Sequence[object]", documents), 1))
    return dict(enumerate((verbatim(passage) for page in pages for passage in cut(page)), 1))


def _page(document: object, number: int) -> Page:
    fields: dict[str, Any]
    match document:
        case Page():
            return document
        case Document():
            fields = {**document.metadata, "text": document.page_content}
        case {"page_content": str(text)}:  # A Document, as it arrives over HTTP.
            fields = {**(cast("dict[str, Any]", document).get("metadata") or {}), "text": text}
        case {"text": str()}:
            fields = cast("dict[str, Any]", document)
        case str():
            fields = {"text": document}
        case _:
            raise UsageError(f"Document {number} has no text. Give a Document, or a dict with url, title and text.")
    url = one_line(str(fields.get("url") or fields.get("source") or ""))
    return Page(url or f"document:{number}", str(fields.get("title") or url or "Untitled"), fields["text"])


def _draft(report: str, findings: Mapping[int, Finding]) -> Draft:
    """The writer saw no ids of ours, so code suggests the passages for each claim."""
    draft = read_draft(report, findings.values())
    passages = [finding["passages"][0] for finding in findings.values()]
    lookup = Lookup(f"{passage['title']} {passage['text']}" for passage in passages)

    def with_suggestions(claim: Statement) -> Statement:
        places = lookup.covering(claim.text, _MOST_SUGGESTED)
        if places[1:] and check_against(claim.text, [passages[places[0]]]).supported:
            places = places[:1]
        return replace(claim, ids=[place + 1 for place in places], suggested=True)

    return replace(draft, statements=[with_suggestions(claim) for claim in draft.statements])
