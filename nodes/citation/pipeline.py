"""From a draft to a cited report: note code's doubts, ask the judge, rule on each claim, and write the marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...evidence.citing import CitedReport, cite
from ...evidence.drafts import Draft
from ...evidence.findings import Finding
from ...evidence.statements import Statement
from ...evidence.verdicts import Judgement, Ruling, rule_on
from ...runtime.events import step_started
from ...runtime.workers.computing import compute
from ..steps import Note
from .judge import Judge


@dataclass(frozen=True)
class Checked:
    """`failure` says why the judge's call failed, if it did. Code then ruled alone."""

    draft: Draft
    rulings: Sequence[Ruling | None]
    failure: str | None
    findings: Mapping[int, Finding]

    @property
    def notices(self) -> list[Note]:
        """What the reader must know before trusting any citation."""
        return notices(self.rulings, self.failure)

    @property
    def remarks(self) -> list[Note]:
        removed = self.draft.removed_links
        return [Note(kind="links_removed", detail=str(removed))] if removed else []

    def cited(self, notice: str, language: str) -> CitedReport:
        return cite(self.draft, self.rulings, notice, language, self.findings)


async def check_draft(draft: Draft, findings: Mapping[int, Finding], judge: Judge | None, given: str = "") -> Checked:
    judgements, failure = await judgements_of(draft.statements, findings, judge)
    rulings = await compute(rule_on, draft.statements, judgements, findings, given)
    return Checked(draft, rulings, failure, findings)


async def judgements_of(
    claims: Sequence[Statement], findings: Mapping[int, Finding], judge: Judge | None
) -> tuple[Sequence[Judgement | None], str | None]:
    if not (judge and findings):
        return [None] * len(claims), None
    step_started("checking the citations")
    return await judge.judge(claims, findings)


def notices(rulings: Sequence[Ruling | None], failure: str | None) -> list[Note]:
    failed = [Note(kind="citation_failed", detail=failure)] if failure else []
    matched = any(ruling and ruling.verdict == "matched" for ruling in rulings)
    return [*failed, Note(kind="only_matched")] if matched else failed
