"""Holding a finished report to the sources that it cites. Its words and its own marks stay as they are."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from typing_extensions import TypedDict

from ..runtime.text import estimate_tokens
from .citing import Citation, Claim, citation_of, claim_of, flag, quotes_of, spacer_at, with_ending
from .doubts import shared_wording
from .findings import Finding, evidence_text, passages_of
from .lookup import Lookup
from .markdown import CitedClaim, find_marks
from .passages import Passage
from .quotes import MOST_QUOTES, quotes_for
from .statements import Statement, statement_at
from .text.language import languages_in
from .verdicts import FLAGGED, HOLDS, Judgement, Ruling, disputed, weigh

UNCITED = "it cites nothing"

_COVERING = 6
_CLOSEST = 12
_TOKENS_A_CLAIM = 1_200
_FAINT_WORDING = 0.25


class AuditedClaim(Claim):
    line: int


class Cited(TypedDict):
    """One source as one claim cites it. `ids` are its findings on the claim; `problem` says why it was not read."""

    number: int
    url: str
    label: str
    ids: list[int]
    problem: str | None


def select_passages(passages: Sequence[Passage], claims: Sequence[str]) -> list[list[int]]:
    """For each claim, the places of the passages of a page that decide it."""
    texts = [passage["text"] for passage in passages]
    lookup, languages = Lookup(texts), languages_in("\n".join(texts[:50])) or ["en"]

    def select(claim: str) -> list[int]:
        # The opening gives the page's subject and date. In another language, shared words find too little.
        translated = (languages_in(claim) or languages)[0] not in languages
        chosen = {*lookup.covering(claim, _COVERING), 0}
        room = _TOKENS_A_CLAIM - sum(estimate_tokens(texts[place]) for place in chosen)
        for place in (*lookup.closest(claim, _CLOSEST), *range(len(texts))[: 2 * _CLOSEST if translated else 0]):
            if place not in chosen and (room := room - estimate_tokens(texts[place])) > 0:
                chosen.add(place)
        return sorted(chosen)

    return [select(claim) for claim in claims]


def statement_of(claim: CitedClaim, cited: Sequence[Cited]) -> Statement:
    ids = [number for source in cited for number in source["ids"]]
    return statement_at(claim, ids, suggested=claim.inherited)


def audit(
    claim: CitedClaim, cited: Sequence[Cited], judgement: Judgement | None, findings: Mapping[int, Finding]
) -> Ruling | None:
    """Only what the claim cites can support it. None means that the words claim nothing."""
    statement = statement_of(claim, cited)
    passages = passages_of(statement.ids, findings)
    # Without a model, a borrowed citation is held to the same check as the claim's own.
    ruling = weigh(statement if judgement else replace(statement, suggested=False), judgement, passages)
    if ruling and judgement and passages:
        against = passages_of(judgement.disputed_by, findings)
        ruling = disputed(_if_miscited(ruling, judgement, findings), judgement, against)
    if not ruling:
        return None
    unlisted = [*map(leads_nowhere, claim.unresolved)]
    if ruling.verdict in ("supported", "matched"):
        ruling = _without_bystanders(
            claim.text, ruling, cited, passages_of(judgement.ids if judgement else (), findings)
        )
    if ruling.verdict not in FLAGGED or ruling.verdict == "contradicted":
        return replace(ruling, reasons=[*ruling.reasons, *unlisted])
    if unread := [source["problem"] for source in cited if source["problem"]]:
        return Ruling("unreachable", ruling.passages or passages, [*unread, *ruling.reasons, *unlisted])
    if not passages or (claim.inherited and shared_wording(claim.text, evidence_text(passages)) < _FAINT_WORDING):
        return Ruling("unsourced", (), unlisted or [UNCITED])
    if ruling.verdict == "unsourced":
        return Ruling("unsourced", passages, ["its source was read and does not support it", *unlisted])
    return replace(ruling, reasons=[*ruling.reasons, *unlisted])


def leads_nowhere(label: str) -> str:
    return f"[{label}] has no address in the list of sources"


def _without_bystanders(text: str, ruling: Ruling, cited: Sequence[Cited], picked: Sequence[Passage]) -> Ruling:
    """That one cited source shows the claim is no credit to another, which is about something else."""
    own = {one["url"]: [passage for passage in ruling.passages if passage["url"] == one["url"]] for one in cited}
    if len(own) < 2:
        return ruling
    close = {url for url, read in own.items() if read and shared_wording(text, evidence_text(read)) >= _FAINT_WORDING}
    quoted = (quote.passage for quote in quotes_for(text, ruling.passages, len(own), ruling.pointer))
    needed = close.union(passage["url"] for passage in (*picked, *quoted))
    idle = {one["url"]: one["label"] for one in cited if close and own[one["url"]] and one["url"] not in needed}
    notes = (f"[{label}] was read, and nothing on this was found in it" for label in idle.values())
    passages = [passage for passage in ruling.passages if passage["url"] not in idle]
    return replace(ruling, passages=passages, reasons=[*ruling.reasons, *notes])


def _if_miscited(ruling: Ruling, judgement: Judgement, findings: Mapping[int, Finding]) -> Ruling:
    """The model approves such a claim, and names the source that should have been cited."""
    meant = passages_of(judgement.ids, findings)
    if ruling.verdict == "contradicted":
        return replace(ruling, passages=meant or ruling.passages)
    if ruling.passages and meant and {p["url"] for p in meant}.isdisjoint(p["url"] for p in ruling.passages):
        return Ruling("weak", ruling.passages, [f"this is in another source, {meant[0]['title']}"])
    return ruling


def citations_of(text: str, ruling: Ruling, cited: Sequence[Cited]) -> Iterator[Citation]:
    """A source that was not read, or has nothing more on the claim, is cited with an empty quote."""
    by_url = {source["url"]: source for source in cited}
    quotes = quotes_of(text, ruling)[:MOST_QUOTES]
    for quote in quotes:
        source = by_url[quote.passage["url"]]
        yield {**citation_of(source["number"], quote), "label": source["label"]}
    quoted = {quote.passage["url"] for quote in quotes}
    for source in cited:
        if source["url"] not in quoted:
            yield Citation(source=source["number"], url=source["url"], quote="", label=source["label"])


def annotate(
    report: str, rulings: Sequence[tuple[CitedClaim, Ruling, list[Citation]]]
) -> tuple[str, list[AuditedClaim]]:
    """The report with a flag after each claim that does not hold, in place of any earlier flag."""
    old_flags = [mark for mark in find_marks(report) if mark.flag][::-1]
    line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", report)]
    parts, length, position, claims = list[str](), 0, 0, list[AuditedClaim]()
    for span, ruling, citations in rulings:
        before, words, position = report[position : span.start], list[str](), span.start
        while old_flags and old_flags[-1].start < span.end:
            if (old := old_flags.pop()).start >= span.start:
                words.append(report[position : old.start].removesuffix(" "))
                position = old.end
        sentence = with_ending("".join([*words, report[position : span.end]]), span, flag(ruling), report)
        start, position = length + len(before), span.end
        claim = claim_of(span.text, ruling, citations, start, start + len(sentence))
        if ruling.verdict in HOLDS:
            backing = {passage["url"] for passage in ruling.passages}
            claim["urls"] = [*dict.fromkeys(one["url"] for one in citations if one["quote"] or one["url"] in backing)]
        claims.append(AuditedClaim(**claim, line=bisect_right(line_ends, span.start) + 1))
        parts += [before, sentence, spacer := flag(ruling) and spacer_at(report, span.end)]
        length = start + len(sentence) + len(spacer)
    return "".join([*parts, report[position:]]), claims
