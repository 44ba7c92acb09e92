"""From a writer's draft to a cited report. Code writes every mark and every URL; the words stay as they were."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NotRequired

from typing_extensions import TypedDict

from .findings import Finding, quote_from
from .markdown import ClaimSpan, escape_text, find_marks, split_claims, strip_links, without_reference_list
from .markdown.mark_punctuation import with_bare_marks
from .passages import Passage, locator
from .statements import Statement
from .urls import markdown_url, url_key
from .verdicts import Ruling, Verdict

_FINDING_ID = re.compile(r"F?(\d{1,6})", re.IGNORECASE)
_OPENABLE = re.compile(r"(?:https?|file):|[^:]*$", re.IGNORECASE)
_SAFE_TO_JOIN = re.compile(r"[.,;:!?)*_\"'|]*(\s|$|[^\x00-\x7f])")


class CitedSource(TypedDict):
    url: str
    title: str
    retrieved: str


class Citation(TypedDict):
    """`source` is the number printed in the report, counted from 1. An audited report keeps its own `label`."""

    source: int
    url: str
    quote: str
    label: NotRequired[str]


class Claim(TypedDict):
    """`start` and `end` place the claim, with its marks, in the report."""

    text: str
    verdict: Verdict
    urls: list[str]
    quotes: list[str]
    reasons: list[str]
    citations: list[Citation]
    start: int
    end: int


@dataclass(frozen=True)
class Draft:
    """A report without the links that no source backs, split into claims."""

    text: str
    spans: Sequence[ClaimSpan]
    statements: Sequence[Statement]
    removed_links: int = 0


@dataclass(frozen=True)
class CitedReport:
    text: str
    claims: list[Claim]
    sources: list[CitedSource]


def read_draft(text: str, findings: Iterable[Finding]) -> Draft:
    known = {url_key(passage["url"]) for finding in findings for passage in finding["passages"]}
    text, removed = strip_links(with_bare_marks(without_reference_list(text)), lambda url: url_key(url) in known)
    spans = split_claims(text, draft=True)
    starts = [span.start for span in spans]
    ids: list[list[int]] = [[] for _ in spans]
    for mark in find_marks(text, draft=True):
        if (place := bisect_right(starts, mark.start) - 1) >= 0 and mark.start < spans[place].end:
            ids[place] += [int(match[1]) for label in mark.labels if (match := _FINDING_ID.fullmatch(label))]
    # A writer who cites a sentence takes it for a claim, whatever it looks like.
    claims = [(span, cited) for span, cited in zip(spans, ids, strict=True) if span.factual or cited]
    statements = [Statement(span.text, cited, span.cells) for span, cited in claims]
    return Draft(text, [span for span, _ in claims], statements, len(removed))


def cite(draft: Draft, rulings: Sequence[Ruling | None], lead_in: str = "") -> CitedReport:
    """The writer's marks give way to numbered ones. `lead_in` goes before the text."""
    unmarked = _Unmarker(draft.text)
    references = _References()
    parts, length, claims = [lead_in], len(lead_in), list[Claim]()
    for span, ruling in zip(draft.spans, rulings, strict=True):
        if ruling is None:
            continue
        before, sentence = unmarked.until(span.start), unmarked.until(span.end)
        citations = [references.cite(passage, span.text) for passage in ruling.passages]
        numbers = "".join(f"[{number}]" for number in sorted({citation["source"] for citation in citations}))
        sentence = " ".join(filter(None, (sentence, numbers, flag(ruling))))
        spacer, start = spacer_at(draft.text, span.end), length + len(before)
        claims.append(claim_of(span.text, ruling, citations, start, start + len(sentence)))
        parts += [before, sentence, spacer]
        length = start + len(sentence) + len(spacer)
    return CitedReport("".join([*parts, unmarked.until(len(draft.text))]), claims, references.sources)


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
    if ruling.verdict == "weak":
        return f"[weak: {escape_text('; '.join(ruling.reasons[:2]))}]"
    return "" if ruling.verdict == "supported" else f"[{ruling.verdict}]"


def spacer_at(text: str, place: int) -> str:
    """Straight after a mark, these would make it a link."""
    return " " if text[place : place + 1] in ("(", "[", ":") else ""


class _References:
    """Numbers sources in the order of their first citation."""

    def __init__(self) -> None:
        self.sources: list[CitedSource] = []
        self._numbers: dict[tuple[str, int | None], int] = {}

    def cite(self, passage: Passage, claim: str) -> Citation:
        number = self._numbers.setdefault((url_key(passage["url"]), passage["page"]), len(self.sources) + 1)
        if number > len(self.sources):
            title = f"{passage['title']}, p. {passage['page']}" if passage["page"] else passage["title"]
            self.sources.append(CitedSource(url=locator(passage), title=title, retrieved=passage["retrieved"]))
        return Citation(source=number, url=self.sources[number - 1]["url"], quote=quote_from(passage, claim))


class _Unmarker:
    """Reads a text from start to end, leaving out its citation marks."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._marks = find_marks(text, draft=True)[::-1]

    def until(self, end: int) -> str:
        start, kept = self._position, list[str]()
        while self._marks and self._marks[-1].start < end:
            mark = self._marks.pop()
            if words := self._text[self._position : mark.start].rstrip(" "):
                kept.append(words)
            elif kept[-1:] == [" "]:
                kept.pop()
            self._position = mark.end
            # A space stays where joining the two sides could form a link.
            after_wide_stop = (kept[-1] if kept else self._text[max(start - 1, 0) : start]).endswith(("。", "！", "？"))
            if mark.end < end and not (after_wide_stop or _SAFE_TO_JOIN.match(self._text, mark.end)):
                kept.append(" ")
        kept.append(self._text[self._position : end])
        self._position = max(end, self._position)
        return "".join(kept)
