"""A claim's verdict: what the citation model judged, joined with what code can check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .arithmetic import working
from .findings import Finding, cached_check, check_against, evidence_text, is_unrelated, quote_from, shared_wording
from .lookup import Lookup
from .passages import Passage
from .statements import Statement, may_claim_nothing
from .support import Support, check_support
from .support.document import read
from .urls import url_key

Verdict = Literal["supported", "derived", "weak", "unsourced", "unreachable"]

UNRELATED = "almost none of its wording is in the source"
_CANDIDATES = 4
_CLOSE_WORDING = 0.6
_FAINT_WORDING = 0.15


@dataclass(frozen=True)
class Judgement:
    """What the citation model said of one claim. `verdict` is None where it was silent."""

    verdict: Verdict | Literal["no_claim"] | None
    ids: Sequence[int] = ()
    reason: str = ""
    disputed_by: Sequence[int] = ()


@dataclass(frozen=True)
class Ruling:
    """The `reasons` of a derived claim show how its figures were worked out."""

    verdict: Verdict
    passages: Sequence[Passage] = ()
    reasons: Sequence[str] = ()


def rule_on(
    claims: Sequence[Statement], judgements: Sequence[Judgement | None], findings: Mapping[int, Finding]
) -> list[Ruling | None]:
    """With no judgement, code decides alone. A ruling of None means that the sentence claims nothing."""
    record = _Record(findings, claims)
    return [record.rule(claim, judgement) for claim, judgement in zip(claims, judgements, strict=True)]


def judged_no_claim(claim: Statement, judgement: Judgement | None) -> bool:
    """The model's word for it counts only if the writer cited nothing."""
    cited = claim.ids and not claim.suggested
    return bool(judgement and judgement.verdict == "no_claim" and not cited)


def claims_nothing(claim: Statement, judgement: Judgement | None) -> bool:
    return judged_no_claim(claim, judgement) and may_claim_nothing(claim.text)


def weigh(claim: Statement, judgement: Judgement | None, passages: Sequence[Passage]) -> Ruling:
    """The verdict on a claim that rests on these passages."""
    verdict = judgement and judgement.verdict
    if verdict == "unsourced" or not passages:
        return Ruling("unsourced")
    evidence = evidence_text(passages)
    text = claim.as_checked(evidence)
    support = cached_check(text, evidence)
    if verdict == "derived":
        return _derived(text, evidence, support, passages)
    if claim.suggested and verdict not in ("supported", "weak") and not _is_close(text, evidence, support):
        return Ruling("unsourced")
    doubts = _doubts(judgement, support, is_unrelated(text, evidence, support))
    return Ruling("weak" if doubts else "supported", passages, doubts)


def passages_of(ids: Sequence[int], findings: Mapping[int, Finding]) -> list[Passage]:
    cited = (passage for number in ids if number in findings for passage in findings[number]["passages"])
    return list({(passage["url"], passage["text"]): passage for passage in cited}.values())


def disputed(ruling: Ruling, against: Sequence[Passage]) -> Ruling:
    """Both sides are cited, so that the reader sees each one's words."""
    if not (against and ruling.passages):
        return ruling
    both = [*ruling.passages, *(passage for passage in against if passage not in ruling.passages)]
    return Ruling("weak", both, ["the sources disagree", *(ruling.reasons if ruling.verdict == "weak" else ())])


def _is_close(text: str, evidence: str, support: Support) -> bool:
    return support.supported or shared_wording(text, evidence) >= _CLOSE_WORDING


def _doubts(judgement: Judgement | None, support: Support, unrelated: bool) -> list[str]:
    by_code = [*support.mismatches, *([UNRELATED] if unrelated else [])]
    if judgement and judgement.verdict == "weak":
        return [*support.mismatches, judgement.reason or "the source supports only part of this"]
    if by_code or (judgement and judgement.verdict == "supported"):
        return by_code
    if judgement and judgement.verdict is None:
        return ["the citation model gave no verdict"]
    return ["the source is in another language, and no model judged it"] if support.abstained else support.reasons


def _derived(text: str, evidence: str, support: Support, passages: Sequence[Passage]) -> Ruling:
    """A conclusion may use its own words, but its names, dates and quotations are its premises', as are its sums."""
    if not support.abstained and shared_wording(text, evidence) < _FAINT_WORDING:
        return Ruling("weak", passages, [UNRELATED])
    claim, rest, workings = read(text), text, list[str]()
    premises = read("\n\n".join(quote_from(passage, text) for passage in passages))
    for figure in claim.figures:
        written = claim.written(figure)
        if not any(f"figure {written} " in mismatch for mismatch in support.mismatches):
            continue
        counts_premises = not figure.unit and figure.readings[0].value == len({one["url"] for one in passages})
        if how := working(figure, claim, premises) or (counts_premises and "the number of sources"):
            workings.append(f"{written} = {how}")
            rest = rest[: figure.start] + " " * (figure.end - figure.start) + rest[figure.end :]
    mismatches = check_support(rest, evidence).mismatches if workings else support.mismatches
    return Ruling("weak", passages, mismatches) if mismatches else Ruling("derived", passages, workings)


class _Record:
    """All the findings of a run, in which a claim's backing or its contradiction may be found."""

    def __init__(self, findings: Mapping[int, Finding], claims: Sequence[Statement]) -> None:
        self._findings, self._numbers = findings, list(findings)
        self._lookup = Lookup(f"{finding['statement']} {finding['quote']}" for finding in findings.values())
        self._cited = {number for claim in claims for number in claim.ids}

    def rule(self, claim: Statement, judgement: Judgement | None) -> Ruling | None:
        if claims_nothing(claim, judgement):
            return None
        closest = [self._numbers[place] for place in self._lookup.closest(claim.text, _CANDIDATES)]
        passages = self._passages(judgement.ids if judgement else ()) or self._passages(claim.ids)
        ruling = weigh(claim, judgement, passages or self._backing(claim, closest))
        against = [
            passage
            for passage in self._passages(judgement.disputed_by if judgement else ())
            if passage not in ruling.passages or ruling.passages[1:]
        ]
        if not against and ruling.verdict == "supported":
            against = self._passages([number for number in closest if self._differs(number, claim, ruling)])
        return disputed(ruling, against)

    def _passages(self, ids: Sequence[int]) -> list[Passage]:
        return passages_of(ids, self._findings)

    def _backing(self, claim: Statement, closest: Sequence[int]) -> list[Passage]:
        """For a claim that names no real finding, the closest one that passes the check."""
        for passages in (self._findings[number]["passages"] for number in closest):
            if weigh(replace(claim, suggested=True), None, passages).verdict == "supported":
                return passages
        return []

    def _differs(self, number: int, claim: Statement, ruling: Ruling) -> bool:
        """Whether another source has the claim's very words with another value, and the report leaves that out."""
        finding = self._findings[number]
        if number in self._cited and number not in claim.ids:
            return False
        pages = {url_key(passage["url"]) for passage in (*finding["passages"], *ruling.passages)}
        if len(pages) < 2 or _words(finding["statement"]) != _words(claim.text):
            return False
        ours = check_against(claim.text, finding["passages"]).mismatches
        return len(ours) == 1 and bool(check_support(finding["statement"], claim.text).mismatches)


def _words(text: str) -> set[str]:
    return {term for term in read(text).terms if not term.isdecimal()}
