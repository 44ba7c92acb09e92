"""The citation step on its own: a report and the documents behind it in, a cited report out."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from langchain_core.documents import Document
from typing_extensions import TypedDict

from ...evidence.citing import CitedSource, Claim, reference_list
from ...evidence.drafts import Draft, read_draft
from ...evidence.findings import Finding, check_against, passages_of, verbatim
from ...evidence.passages import Page, cut
from ...evidence.statements import Statement
from ...evidence.text.language import language_of
from ...evidence.verdicts import Record
from ...runtime.errors import UsageError
from ...runtime.settings.verify import CitationSettings
from ...runtime.text import one_line, paragraphs, without_credentials
from ...runtime.usage import Usage, summarize
from ...tools.sources.records import document_page
from ..phrases import as_notice, say, section
from ..resources import Resources
from ..runs import new_run
from ..verify.report import read_report
from .optional_model import optional_judge
from .pipeline import check_draft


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
    report = await asyncio.to_thread(read_report, state.get("report"))
    run = await new_run(resources, CitationSettings)
    judge = await optional_judge(run.settings, resources, run.started)
    findings = await asyncio.to_thread(_findings, state.get("documents"))
    checked = await check_draft(await asyncio.to_thread(_draft, report, findings), findings, judge)

    language = language_of(run.settings.language, report)
    notice = as_notice(checked.notices, language)
    # A failed check is said first. Having no model was the caller's choice, so that only closes the report.
    top, closing = (notice, "") if checked.failure else ("", notice)
    cited = await asyncio.to_thread(checked.cited, top, language)
    sources = section("sources", reference_list(cited.sources), language)
    return CitationOutput(
        report=paragraphs(cited.text.rstrip(), closing, sources) + "\n" if sources else cited.text,
        claims=cited.claims,
        sources=cited.sources,
        gaps=[say(note, language) for note in (*checked.notices, *checked.remarks)],
        usage=summarize(judge.gateway.meter.charges if judge else []),
    )


def _findings(documents: object) -> dict[int, Finding]:
    if not isinstance(documents, list | tuple):
        raise UsageError("`documents` is not a list. Give the documents that the report was written from.")
    pages = (_page(document, number) for number, document in enumerate(cast("Sequence[object]", documents), 1))
    return dict(enumerate((verbatim(passage) for page in pages for passage in cut(page)), 1))


def _page(document: object, number: int) -> Page:
    match document:
        case Page():
            page = document
        case Document():
            page = document_page(document)
        case {"page_content": str(text)}:  # A Document, as it arrives over HTTP.
            page = document_page(Document(text, metadata=cast("dict[str, Any]", document).get("metadata") or {}))
        case {"text": str(text)}:
            page = document_page(Document(text, metadata=cast("dict[str, Any]", document)))
        case str():
            page = Page("", "", document)
        case _:
            raise UsageError(f"Document {number} has no text. Give a Document, or a dict with url, title and text.")
    url = without_credentials(one_line(page.url))
    return replace(page, url=url or f"document:{number}", title=page.title or url or "Untitled")


def _draft(report: str, findings: Mapping[int, Finding]) -> Draft:
    """The writer saw no ids of ours, so code suggests the passages for each claim."""
    draft, record = read_draft(report, findings.values()), Record(findings)

    def with_suggestions(claim: Statement) -> Statement:
        ids = record.closest(claim) if claim.factual else []
        if ids[1:] and check_against(claim.text, passages_of(ids[:1], findings)).supported:
            ids = ids[:1]
        return replace(claim, ids=ids, suggested=True)

    return replace(draft, statements=[with_suggestions(claim) for claim in draft.statements])
