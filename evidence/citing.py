"""From a judged draft to a cited report. Code writes every mark and every URL."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NotRequired

from typing_extensions import TypedDict

from ..runtime.language import translate
from .corrections import CELL_BORDER
from .doubts import shared_wording
from .drafts import Draft
from .findings import Finding, passages_of
from .markdown import ClaimSpan, Unmarker, escape_text
from .marking import Marked, marks_of
from .passages import Passage, locator, where
from .quotes import MOST_QUOTES, Quote, quotes_for
from .statements import RECALLED, Statement
from .urls import markdown_url, url_key
from .verdicts import FLAGGED, Ruling, Verdict

_OPENABLE = re.compile(r"(?:https?|file):|[^:]*$", re.IGNORECASE)
_TITLE = re.compile(r"\s*# .*\n+")
_LABEL = re.compile(f" ?{re.escape(RECALLED)}")
_LEGEND = "† The writer's own knowledge or inference, not checked against a source."
_MOST_MARKS = 5
_OWN_WORDING = 0.5


class CitedSource(TypedDict):
    url: str
    title: str
    retrieved: str


class Citation(TypedDict):
    """`source` is the number printed in the report, counted from 1. An audited report keeps its own `label`.

    `passage` is the text around the quote, under its `headings`, and `where` its page or lines.
    """

    source: int
    url: str
    quote: str
    label: NotRequired[str]
    passage: NotRequired[str]
    headings: NotRequired[list[str]]
    where: NotRequired[str]
    ocr: NotRequired[bool]


class Claim(TypedDict):
    """`start` and `end` place the claim, with its marks, in the report. `original` is its wording before correction."""

    text: str
    verdict: Verdict
    urls: list[str]
    quotes: list[str]
    reasons: list[str]
    citations: list[Citation]
    start: int
    end: int
    original: NotRequired[str]


@dataclass(frozen=True)
class CitedReport:
    text: str
    claims: list[Claim]
    sources: list[CitedSource]


def cite(
    draft: Draft,
    rulings: Sequence[Ruling | None],
    notice: str = "",
    language: str = "en",
    findings: Mapping[int, Finding] | None = None,
) -> CitedReport:
    """The writer's marks give way to numbered ones. `notice` is a paragraph for the top, under the title.

    With the `findings` that its ids stand for, a table's header keeps its marks, in place of its rows.
    """
    unmarked, references = Unmarker(draft.text), _References()
    has_ids = any(claim.is_cited for claim in draft.statements)
    ruled = [one for one in zip(draft.spans, draft.statements, rulings, strict=True) if one[2] or one[0].is_header]

    def is_own_sum(claim: Statement, ruling: Ruling) -> bool:
        return has_ids and ruling.is_unchecked and claim.kind == "sentence"

    def is_own(claim: Statement, ruling: Ruling) -> bool:
        return (has_ids and ruling.verdict == "derived" and not claim.is_cited) or is_own_sum(claim, ruling)

    # Sources are numbered in the order in which the reader meets their marks, which a conclusion seldom has.
    citations = {
        span.start: references.cite(quotes_of((ruling.corrected or span).text, ruling))
        for late in (False, True)
        for span, claim, ruling in ruled
        if ruling and is_own(claim, ruling) == late
    }

    def marked(span: ClaimSpan, claim: Statement, ruling: Ruling | None) -> Marked:
        if not ruling:
            return Marked(span, references.known(passages_of(claim.ids, findings or {})), False, False, is_label=True)
        sources = frozenset(one["source"] for one in citations[span.start])
        return Marked(span, sources, ruling.verdict in FLAGGED, is_own(claim, ruling))

    after_claims, under_tables = marks_of([*starmap(marked, ruled)], draft.text)
    table_ends = deque(under_tables)

    def text_until(place: int) -> str:
        parts: list[str] = []
        while table_ends and table_ends[0] <= place:
            end = table_ends.popleft()
            parts += [unmarked.until(end), f"\n\n{translate('Sources', language)}: {under_tables[end]}"]
        return _with_daggers("".join([*parts, unmarked.until(place)]))

    parts, length, claims = list[str](), 0, list[Claim]()
    for (span, claim, ruling), marks in zip(ruled, after_claims, strict=True):
        before, words = text_until(span.start), unmarked.until(span.end)
        if not ruling:
            parts.append(before + with_ending(_with_daggers(words), span, marks, draft.text))
            length += len(parts[-1])
            continue
        final = ruling.corrected or span
        words = ruling.corrected.markdown if ruling.corrected else words
        words += "†" * (has_dagger := is_own_sum(claim, ruling))
        is_labelled = has_dagger or (ruling.verdict == "unsourced" and (ruling.corrected or claim).is_labelled)
        ending = " ".join(filter(None, (marks, "" if is_labelled else flag(ruling))))
        words = with_ending(_with_daggers(words), span, ending, draft.text)
        spacer, start = spacer_at(draft.text, span.end), length + len(before)
        claims.append(claim_of(_LABEL.sub("", final.text), ruling, citations[span.start], start, start + len(words)))
        if ruling.corrected:
            claims[-1]["original"] = span.text
        parts += [before, words, spacer]
        length = start + len(words) + len(spacer)
    text = _with_notice("".join([*parts, text_until(len(draft.text))]), claims, notice)
    if text.count("†") > draft.text.count("†"):
        text = f"{text.rstrip()}\n\n{translate(_LEGEND, language)}"
    return CitedReport(text, claims, references.sources)


def _with_daggers(text: str) -> str:
    """The writer's label in full would break up a sentence or a table each time."""
    return _LABEL.sub("†", text)


def _with_notice(text: str, claims: list[Claim], notice: str) -> str:
    """Also moves the claims that come after it."""
    if not notice:
        return text
    place, paragraph = title.end() if (title := _TITLE.match(text)) else 0, f"{notice}\n\n"
    for claim in claims:
        if claim["start"] >= place:
            claim["start"] += len(paragraph)
            claim["end"] += len(paragraph)
    return text[:place] + paragraph + text[place:]


def with_ending(words: str, span: ClaimSpan, ending: str, report: str) -> str:
    """A claim's words with its marks or flag: in the cell that the writer cited, or on a line after code."""
    if not ending:
        return words
    if span.kind == "code":
        indent = re.sub(r"[^>\s]", " ", report[report.rfind("\n", 0, span.start) + 1 : span.start])
        return f"{words}\n{indent}{ending}\n{indent}".rstrip(" ")
    borders = [border.start() for border in CELL_BORDER.finditer(words)]
    place = len(words[: borders[-span.cells_after]].rstrip()) if 0 < span.cells_after <= len(borders) else len(words)
    return " ".join(filter(None, (words[:place], ending))) + words[place:]


def quotes_of(text: str, ruling: Ruling) -> list[Quote]:
    """The deciding one first. A claim that draws on many sources has more than are shown."""
    if ruling.against:
        return [*quotes_for(text, ruling.passages, MOST_QUOTES - 1), *quotes_for(text, ruling.against, 1)]
    quotes = quotes_for(text, ruling.passages, _MOST_MARKS, ruling.pointer)
    is_paraphrase = shared_wording(text, " ".join(quote.text for quote in quotes)) < _OWN_WORDING
    if is_paraphrase or ruling.verdict == "derived" or ruling.is_picked:
        # A conclusion, a translation or a free paraphrase may rest on a source with which it shares no word.
        quoted = {quote.passage["url"] for quote in quotes}
        for url in dict.fromkeys(passage["url"] for passage in ruling.passages if passage["url"] not in quoted):
            quotes += quotes_for(text, [passage for passage in ruling.passages if passage["url"] == url], 1)
    return quotes[:_MOST_MARKS]


def citation_of(source: int, quote: Quote) -> Citation:
    passage = quote.passage
    citation = Citation(source=source, url=locator(passage), quote=quote.text, passage=passage["text"])
    if headings := passage.get("headings"):
        citation["headings"] = headings
    if place := where(passage):
        citation["where"] = place
    if passage.get("ocr"):
        citation["ocr"] = True
    return citation


def reference_list(sources: Sequence[CitedSource]) -> str:
    return "\n".join(f"{number}. {_reference(source)}" for number, source in enumerate(sources, 1))


def _reference(source: CitedSource) -> str:
    """A tool's result has no address that a reader could open."""
    title, url = escape_text(source["title"]), source["url"]
    return f"[{title}]({markdown_url(url)})" if _OPENABLE.match(url) else title


def claim_of(text: str, ruling: Ruling, citations: list[Citation], start: int, end: int) -> Claim:
    return Claim(
        text=text,
        verdict=ruling.verdict,
        urls=list(dict.fromkeys(citation["url"] for citation in citations)),
        quotes=[citation["quote"] for citation in citations if citation["quote"]],
        reasons=list(ruling.reasons),
        citations=citations,
        start=start,
        end=end,
    )


def flag(ruling: Ruling) -> str:
    if ruling.verdict in ("weak", "contradicted"):
        return f"[{ruling.verdict}: {escape_text('; '.join(ruling.reasons[:2]))}]"
    return f"[{ruling.verdict}]" if ruling.verdict in FLAGGED else ""


def spacer_at(text: str, place: int) -> str:
    """Straight after a mark, these would make it a link."""
    return " " if text[place : place + 1] in ("(", "[", ":") else ""


class _References:
    """Numbers sources in the order of their first citation. A PDF's page and a stretch of code count as sources."""

    def __init__(self) -> None:
        self.sources: list[CitedSource] = []
        self._numbers: dict[tuple[str, str], int] = {}

    def cite(self, quotes: Sequence[Quote]) -> list[Citation]:
        """Past the most quotes that a claim shows, a further source is only named."""
        citations = [citation_of(self._number(quote.passage), quote) for quote in quotes[:MOST_QUOTES]]
        for _, passage in quotes[MOST_QUOTES:]:
            if (number := self._number(passage)) not in (citation["source"] for citation in citations):
                citations.append(Citation(source=number, url=locator(passage), quote=""))
        return citations

    def known(self, passages: Sequence[Passage]) -> frozenset[int]:
        """The numbers of those that some claim cites."""
        return frozenset(self._numbers[key] for key in map(_source_key, passages) if key in self._numbers)

    def _number(self, passage: Passage) -> int:
        _, place = key = _source_key(passage)
        number = self._numbers.setdefault(key, len(self.sources) + 1)
        if number > len(self.sources):
            url, title = (
                (locator(passage), f"{passage['title']}, {place}") if place else (passage["url"], passage["title"])
            )
            self.sources.append(CitedSource(url=url, title=title, retrieved=passage["retrieved"]))
        return number


def _source_key(passage: Passage) -> tuple[str, str]:
    return url_key(passage["url"]), where(passage) if passage["page"] or passage.get("code") else ""
