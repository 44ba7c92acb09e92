"""Holding a finished report to the sources that it cites. Its words and its own marks stay as they are."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from typing_extensions import TypedDict

from .citing import Citation, Claim, claim_of, flag, spacer_at
from .findings import Finding, check_against, evidence_text, is_unrelated
from .lookup import Lookup
from .markdown import CitedClaim, find_marks
from .passages import Passage, locator
from .statements import Statement
from .support import check_support
from .support.check import compare
from .verdicts import Judgement, Ruling, claims_nothing, disputed, passages_of, weigh

UNCITED = "it cites nothing"
_CLOSEST = 2
_COVERING = 4
_IN_ANOTHER_LANGUAGE = 20
_MENTIONS = 3
_QUOTES_A_SOURCE = 2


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
    """For each claim, the places of the few passages of a page that decide it."""
    texts = [passage["text"] for passage in passages]
    page, lookup = "\n\n".join(texts), Lookup(texts)
    starts = [0]
    for text in texts[:-1]:
        starts.append(starts[-1] + len(text) + 2)

    def select(claim: str) -> list[int]:
        support = check_support(claim, page)
        quoted = [bisect_right(starts, page.find(quote)) - 1 for quote in support.quotes]
        # The opening gives the page's subject and date. With no words in common, a model needs more to go on.
        opening = range(len(texts))[: _IN_ANOTHER_LANGUAGE if support.abstained else 1]
        chosen = {*quoted, *lookup.closest(claim, _CLOSEST), *lookup.covering(claim, _COVERING), *opening}
        excerpt = check_against(claim, (passages[place] for place in sorted(chosen)))
        if set(excerpt.mismatches) - set(support.mismatches):
            # The excerpt raises a doubt that the page does not, so it lacks where the claim's facts stand.
            chosen |= {bisect_right(starts, offset) - 1 for offset in _mentions(claim, page)}
        return sorted(chosen)

    return [select(claim) for claim in claims]


def _mentions(claim: str, page: str) -> Iterator[int]:
    comparison = compare(claim, page)
    offsets = comparison.alignment.source.offsets
    for fact in comparison.facts:
        yield from (offsets[mention.start] for mention in fact.mentions[:_MENTIONS] if mention)


def statement_of(claim: CitedClaim, cited: Sequence[Cited]) -> Statement:
    return Statement(claim.text, [number for source in cited for number in source["ids"]], claim.cells)


def audit(
    claim: CitedClaim, cited: Sequence[Cited], judgement: Judgement | None, findings: Mapping[int, Finding]
) -> Ruling | None:
    """Only what the claim cites can support it. None means that the sentence claims nothing."""
    statement = statement_of(claim, cited)
    own_citation = bool(cited or claim.unresolved) and not claim.inherited
    if not own_citation and claims_nothing(replace(statement, ids=()), judgement):
        return None
    unlisted = [f"[{label}] has no address in the list of sources" for label in claim.unresolved]
    unread = [source["problem"] for source in cited if source["problem"]]
    passages = passages_of(statement.ids, findings)
    ruling = weigh(statement, judgement, passages)
    if judgement and passages:
        ruling = disputed(_if_miscited(ruling, judgement, findings), passages_of(judgement.disputed_by, findings))
    if ruling.verdict in ("supported", "derived"):
        return ruling
    if unread:
        return Ruling("unreachable", ruling.passages or passages, [*unread, *ruling.reasons, *unlisted])
    if not passages or (claim.inherited and ruling.verdict == "weak" and _has_no_bearing(statement, passages)):
        return Ruling("unsourced", (), unlisted or [UNCITED])
    if ruling.verdict == "unsourced":
        return Ruling("unsourced", passages, ["its source was read and does not support it", *unlisted])
    return replace(ruling, reasons=[*ruling.reasons, *unlisted])


def _if_miscited(ruling: Ruling, judgement: Judgement, findings: Mapping[int, Finding]) -> Ruling:
    """The model approves such a claim, and names the source that should have been cited."""
    meant = passages_of(judgement.ids, findings)
    if ruling.passages and meant and {p["url"] for p in meant}.isdisjoint(p["url"] for p in ruling.passages):
        return Ruling("weak", ruling.passages, [f"this is in another source, {meant[0]['title']}"])
    return ruling


def _has_no_bearing(statement: Statement, passages: Sequence[Passage]) -> bool:
    evidence = evidence_text(passages)
    return is_unrelated(statement.text, evidence, check_support(statement.text, evidence))


def citations_of(text: str, ruling: Ruling, cited: Sequence[Cited]) -> Iterator[Citation]:
    """A source that was not read, or has nothing on the claim, is cited with an empty quote."""
    for source in cited:
        passages = [passage for passage in ruling.passages if passage["url"] == source["url"]]
        support = check_support(text, "\n\n".join(passage["text"] for passage in passages))
        quotes = support.quotes[:_QUOTES_A_SOURCE]
        if passages and support.abstained and not quotes and ruling.verdict in ("supported", "derived"):
            quotes = [passages[0]["text"]]
        for quote in quotes or [""]:
            url = next((locator(passage) for passage in passages if quote and quote in passage["text"]), source["url"])
            yield Citation(source=source["number"], url=url, quote=quote, label=source["label"])


def annotate(
    report: str, rulings: Sequence[tuple[CitedClaim, Ruling, list[Citation]]]
) -> tuple[str, list[AuditedClaim]]:
    """The report with a flag after each claim that is not plain supported, in place of any earlier flag."""
    old_flags = [mark for mark in find_marks(report) if mark.flag][::-1]
    line_ends = [match.end() for match in re.finditer(r"\r\n?|\n", report)]
    parts, length, position, claims = list[str](), 0, 0, list[AuditedClaim]()
    for span, ruling, citations in rulings:
        before, words, position = report[position : span.start], list[str](), span.start
        while old_flags and old_flags[-1].start < span.end:
            if (old := old_flags.pop()).start >= span.start:
                words.append(report[position : old.start].removesuffix(" "))
                position = old.end
        sentence = " ".join(filter(None, ("".join([*words, report[position : span.end]]), flag(ruling))))
        start, position = length + len(before), span.end
        claim = claim_of(span.text, ruling, citations, start, start + len(sentence))
        claims.append(AuditedClaim(**claim, line=bisect_right(line_ends, span.start) + 1))
        parts += [before, sentence, spacer := flag(ruling) and spacer_at(report, span.end)]
        length = start + len(sentence) + len(spacer)
    return "".join([*parts, report[position:]]), claims
