"""A claim's verdict: what the citation model judged, joined with what code can check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from .arithmetic import miscalculates, working
from .corrections import corrected
from .doubts import doubts_on, is_invented, shared_wording
from .findings import Finding, cached_check, evidence_text, passages_of
from .lookup import Lookup
from .passages import Passage
from .quotes import holds, quotes_for
from .statements import Statement
from .support.mismatches import Mismatch

Verdict = Literal["supported", "derived", "matched", "advice", "weak", "contradicted", "unsourced", "unreachable"]
HOLDS: tuple[Verdict, ...] = ("supported", "derived", "matched")
FLAGGED: tuple[Verdict, ...] = ("weak", "contradicted", "unsourced", "unreachable")

_CANDIDATES = 4
_CLOSE_WORDING = 0.6
_MOST_PREMISES = 6


@dataclass(frozen=True)
class Judgement:
    """What the citation model said of one claim. `verdict` is None where it was silent."""

    verdict: Verdict | Literal["no_claim"] | None
    ids: Sequence[int] = ()
    reason: str = ""
    disputed_by: Sequence[int] = ()
    answers: Mapping[Mismatch, str] | None = None
    """Its answer to each doubt that was put to it, empty where it gave none. None: every doubt is unanswered."""
    pointer: str = ""
    """Words of the sentence that decides the claim."""
    correction: str = ""


@dataclass(frozen=True)
class Ruling:
    """`reasons` say what is wrong with a flagged claim, and how the figures of a derived one were worked out."""

    verdict: Verdict
    passages: Sequence[Passage] = ()
    reasons: Sequence[str] = ()
    pointer: str = ""
    against: Sequence[Passage] = ()
    """Passages that say otherwise than those that it rests on."""
    corrected: Statement | None = None
    """The claim in the judge's wording. The verdict is then on this one."""
    is_unchecked: bool = False
    """It is flagged only as the writer's own calculation, which the judge passed without showing the working."""
    is_picked: bool = False
    """The judge chose its passages, so each of their sources is needed, however few words it shares with the claim."""


def rule_on(
    claims: Sequence[Statement],
    judgements: Sequence[Judgement | None],
    findings: Mapping[int, Finding],
    given: str = "",
) -> list[Ruling | None]:
    """With no judgement, code decides alone. A ruling of None means that the words claim nothing."""
    cited = (number for claim in claims for number in claim.ids if number in findings)
    record = Record(findings, given, premises=Record({number: findings[number] for number in cited}))
    return [record.rule(claim, judgement) for claim, judgement in zip(claims, judgements, strict=True)]


def weigh(claim: Statement, judgement: Judgement | None, passages: Sequence[Passage], given: str = "") -> Ruling | None:
    """The verdict on a claim that rests on these passages. `given` is the user's own words."""
    verdict = judgement and judgement.verdict
    if not claim.factual and verdict in (None, "no_claim", "advice"):
        return None
    if not judgement:
        return _by_code(claim, passages, given)
    if verdict in ("advice", "no_claim"):
        return _as_advice(claim, judgement, passages, given)
    if verdict in ("unsourced", "unreachable") or not passages or (verdict is None and not claim.is_cited):
        return Ruling("unsourced")
    if verdict is None:
        return Ruling("weak", passages, [*map(str, doubts_on(claim, passages, given)), "the check passed over it"])
    if verdict in ("weak", "contradicted"):
        default = "the source says otherwise" if verdict == "contradicted" else "the source supports only part of this"
        return Ruling(verdict, passages, [judgement.reason or default], judgement.pointer)
    standing, workings = _settle(claim, judgement, passages, given)
    if standing:
        reasons = [str(replace(doubt, rival="") if doubt.absent else doubt) for doubt in standing]
        answered = {doubt.written for doubt, answer in (judgement.answers or {}).items() if answer}
        is_skipped = all(
            doubt.kind == "figure" and doubt.absent and doubt.written not in answered for doubt in standing
        )
        return Ruling(
            "weak", passages, reasons, is_unchecked=is_skipped and verdict == "derived" and not claim.is_cited
        )
    return Ruling("derived" if workings else verdict, passages, workings, judgement.pointer)


def _settle(
    claim: Statement, judgement: Judgement, passages: Sequence[Passage], given: str
) -> tuple[list[Mismatch], list[str]]:
    """The doubts that stand, and the working of each figure that was calculated."""
    standing: list[Mismatch] = []
    workings: list[str] = []
    answers = {(doubt.kind, doubt.written): answer for doubt, answer in (judgement.answers or {}).items()}
    for doubt in doubts_on(claim, passages, given):
        if judgement.answers is not None and (doubt.kind, doubt.written) not in answers and not is_invented(doubt):
            continue  # It arose from the judge's own choice of passages or words, so it was never asked.
        answer = answers.get((doubt.kind, doubt.written), "")
        calculated = doubt.kind == "figure" and judgement.verdict == "derived"
        if answer and not (doubt.kind == "figure" and miscalculates(doubt.written, answer, claim.text)):
            workings += [f"{doubt.written}: {answer}"] if calculated else []
        elif calculated and (how := working(doubt.written, claim.text, _premises(claim, passages))):
            workings.append(f"{doubt.written} = {how}")
        elif not (doubt.kind == "wording" and _shows_where(claim, judgement, passages)):
            standing.append(doubt)
    return standing, workings


def _shows_where(claim: Statement, judgement: Judgement, passages: Sequence[Passage]) -> bool:
    """A conclusion need share no words with its premises, so for one it is enough that the judge picked them."""
    picked = judgement.verdict == "derived" and judgement.ids and set(judgement.ids) != set(claim.ids)
    return bool(picked) or holds(evidence_text(passages), judgement.pointer)


def _premises(claim: Statement, passages: Sequence[Passage]) -> str:
    quotes = (quote.text for one in passages[:_MOST_PREMISES] for quote in quotes_for(claim.text, [one]))
    return "\n\n".join(quotes)


def _as_advice(claim: Statement, judgement: Judgement, passages: Sequence[Passage], given: str) -> Ruling | None:
    """Calling it advice, or no claim at all, lets no invented figure through, nor a cited fact that is in doubt."""
    if judgement.verdict == "no_claim" and claim.is_cited:
        return _by_code(claim, passages, given)
    unanswered, _ = _settle(claim, judgement, passages, given)
    standing = [doubt for doubt in unanswered if is_invented(doubt) or (claim.is_cited and doubt.kind != "wording")]
    if standing:
        return Ruling("weak", passages, [*map(str, standing)]) if claim.is_cited else Ruling("unsourced")
    return Ruling("advice") if judgement.verdict == "advice" else None


def _by_code(claim: Statement, passages: Sequence[Passage], given: str) -> Ruling:
    if not passages:
        return Ruling("unsourced")
    evidence = evidence_text(passages)
    text = claim.as_checked(evidence)
    support = cached_check(text, evidence)
    if support.supported and not support.abstained:
        return Ruling("matched", passages)
    if claim.suggested and shared_wording(text, evidence) < _CLOSE_WORDING:
        return Ruling("unsourced")
    unjudged = ["the source is in another language, and no model judged it"] if support.abstained else support.reasons
    return Ruling("weak", passages, [*map(str, doubts_on(claim, passages, given))] or unjudged)


class Record:
    """All the findings of a run, in which the backing of a claim that cites none may be found.

    `premises` are those that the report cites.
    """

    def __init__(self, findings: Mapping[int, Finding], given: str = "", premises: "Record | None" = None) -> None:
        self._findings, self._given, self._premises = findings, given, premises
        self._numbers = list(findings)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(evidence_text(finding["passages"]) for finding in self._findings.values())

    def closest(self, claim: Statement) -> list[int]:
        return [self._numbers[place] for place in self._lookup.covering(claim.text, _CANDIDATES)]

    def retells(self, claim: Statement) -> bool:
        """Whether most of its words are one finding's, rightly or wrongly."""
        texts = (evidence_text(self._passages([number])) for number in self.closest(claim))
        return claim.factual and any(shared_wording(claim.text, text) >= _CLOSE_WORDING for text in texts)

    def doubts(self, claim: Statement) -> list[Mismatch]:
        """A claim that cites nothing may yet be advice, so its names and its negations are in no doubt."""
        doubts = doubts_on(claim, self._passages(claim.ids), self._given)
        unrelated = Mismatch("wording") if claim.ids else None
        return [doubt for doubt in doubts if claim.is_cited or is_invented(doubt) or doubt == unrelated]

    def rule(self, claim: Statement, judgement: Judgement | None) -> Ruling | None:
        if not (claim.factual or (judgement and judgement.verdict)):
            return None
        passages = self._rests_on(claim, judgement)
        claim = replace(claim, suggested=True) if not self._passages(claim.ids) else claim
        against = self._passages(judgement.disputed_by if judgement else ())
        ruling = disputed(weigh(claim, judgement, passages, self._given), judgement, against)
        if ruling and judgement and judgement.correction and ruling.verdict in FLAGGED:
            ruling = self._mended(claim, judgement, [*against, *passages]) or ruling
        if ruling and ruling.verdict == "advice" and (ruling.corrected or claim).is_labelled:
            return replace(ruling, verdict="unsourced")
        return replace(ruling, is_picked=True) if ruling and judgement and self._passages(judgement.ids) else ruling

    def _mended(self, claim: Statement, judgement: Judgement, passages: Sequence[Passage]) -> Ruling | None:
        """A correction is checked like any claim. If code doubts it, the writer's words stay, with their flag."""
        if not (better := corrected(claim, judgement.correction)):
            return None
        # What is left of a sentence that had no source can only be advice.
        verdict = "advice" if judgement.verdict == "unsourced" and not judgement.ids else "supported"
        ruling = weigh(replace(better, factual=True), replace(judgement, verdict=verdict), passages, self._given)
        if not ruling or ruling.verdict in FLAGGED:
            return None
        return replace(ruling, reasons=[judgement.reason] if judgement.reason else [], corrected=better)

    def _rests_on(self, claim: Statement, judgement: Judgement | None) -> list[Passage]:
        if not judgement:
            own = self._passages(claim.ids)
            return own if own and claim.is_cited else self._backing(claim) or own
        chosen, own = self._passages(judgement.ids), self._passages(claim.ids)
        if judgement.verdict in ("advice", "no_claim") and not claim.is_cited:
            # Advice cites nothing, so a figure that it takes from any of the findings is not invented.
            unanswered = (doubt.written for doubt, answer in (judgement.answers or {}).items() if not answer)
            holders = (place for written in unanswered for place in self._lookup.closest(written, _CANDIDATES))
            return [*own, *self._passages([*self.closest(claim), *(self._numbers[place] for place in holders)])]
        # A cell's marks are read as that cell's, so they do not take on the premises of a sum in a later cell.
        # But where the judge left a doubt unanswered, its choice of passages is the answer.
        is_sum = claim.kind == "row" and claim.is_cited and judgement.verdict == "derived"
        if not chosen or (is_sum and own and all((judgement.answers or {}).values())):
            return own or self._guess(claim, is_conclusion=judgement.verdict == "derived")
        # The writer's passages stay if the judge's choice lacks a figure that they have.
        lacking = {doubt for doubt in doubts_on(claim, chosen, self._given) if is_invented(doubt)}
        if lacking and own and not lacking.issubset(doubts_on(claim, own, self._given)):
            return [*chosen, *(passage for passage in own if passage not in chosen)]
        return chosen

    def _guess(self, claim: Statement, *, is_conclusion: bool) -> list[Passage]:
        """A conclusion is drawn from what the report cites. Another source that shares its words seldom bears on it."""
        records = [self._premises, self] if is_conclusion and self._premises else [self]
        guesses = filter(None, (self._passages(record.closest(claim)) for record in records))
        return (
            min(guesses, key=lambda one: sum(map(is_invented, doubts_on(claim, one, self._given))), default=None) or []
        )

    def _passages(self, ids: Sequence[int]) -> list[Passage]:
        return passages_of(ids, self._findings)

    def _backing(self, claim: Statement) -> list[Passage]:
        """The suggested passages, or else the closest finding, if they have the claim's wording and facts."""
        for passages in (self._passages(claim.ids), *(self._passages([number]) for number in self.closest(claim))):
            if _by_code(replace(claim, suggested=True), passages, self._given).verdict == "matched":
                return passages
        return []


def disputed(ruling: Ruling | None, judgement: Judgement | None, against: Sequence[Passage]) -> Ruling | None:
    """Where sources disagree, both sides are cited. Where none agrees with the claim, it is contradicted."""
    if not (ruling and judgement and against):
        return ruling
    if judgement.verdict in ("contradicted", "unsourced"):
        return Ruling("contradicted", against, [judgement.reason or "the source says otherwise"], judgement.pointer)
    if not (own := [passage for passage in ruling.passages if passage not in against]):
        return ruling
    reasons = ["the sources disagree", *(ruling.reasons if ruling.verdict == "weak" else ())]
    return Ruling("weak", own, reasons, against=against)
