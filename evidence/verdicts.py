"""A claim's verdict: what the citation model judged, joined with what code can check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .findings import Finding, check_against
from .passages import Passage
from .ranking import best_first

Verdict = Literal["supported", "derived", "weak", "unsourced"]


@dataclass(frozen=True)
class Statement:
    """A sentence of a report, and the ids of the findings that its writer gave for it."""

    text: str
    ids: Sequence[int]


@dataclass(frozen=True)
class Judgement:
    """What the citation model said of one claim. `verdict` is None where it was silent."""

    verdict: Verdict | Literal["no_claim"] | None
    ids: Sequence[int] = ()
    reason: str = ""
    disputed_by: Sequence[int] = ()


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    passages: Sequence[Passage] = ()
    reasons: Sequence[str] = ()


def rule(claim: Statement, judgement: Judgement | None, findings: Mapping[int, Finding]) -> Ruling | None:
    """With no judgement, code decides alone. None means that the sentence claims nothing."""
    verdict = judgement and judgement.verdict
    if verdict == "no_claim" and not claim.ids and not any(map(str.isdigit, claim.text)):
        return None
    if verdict == "unsourced":
        return Ruling("unsourced")
    passages = _passages((judgement and judgement.ids) or claim.ids, findings) or _backing(claim.text, findings)
    if not passages:
        return Ruling("unsourced")
    support = check_against(claim.text, passages)
    if judgement is None:
        return Ruling("supported", passages) if support.supported else Ruling("weak", passages, support.reasons)
    if against := [passage for passage in _passages(judgement.disputed_by, findings) if passage not in passages]:
        return Ruling("weak", [*passages, *against], ["the sources disagree"])
    if verdict == "derived":
        return Ruling("derived", passages)
    if support.mismatches:
        return Ruling("weak", passages, support.mismatches)
    if verdict == "supported":
        return Ruling("supported", passages)
    if verdict == "weak":
        return Ruling("weak", passages, [judgement.reason or "the source supports only part of this"])
    return (
        Ruling("weak", passages, ["the citation model gave no verdict"]) if support.supported else Ruling("unsourced")
    )


def _passages(ids: Sequence[int], findings: Mapping[int, Finding]) -> list[Passage]:
    cited = (passage for number in ids if number in findings for passage in findings[number]["passages"])
    return list({(passage["url"], passage["text"]): passage for passage in cited}.values())


def _backing(claim: str, findings: Mapping[int, Finding]) -> list[Passage]:
    """For a claim that names no real finding, the closest one that passes the check."""
    candidates = list(findings.values())
    closest = best_first(claim, [f"{finding['statement']} {finding['quote']}" for finding in candidates])[:3]
    options = (candidates[place]["passages"] for place in closest)
    return next((passages for passages in options if check_against(claim, passages).supported), list[Passage]())
