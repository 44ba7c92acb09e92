"""The citation call: claims, their evidence and code's doubts in, a judgement of each claim out."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...evidence.doubts import shared_wording
from ...evidence.findings import Finding, evidence_text, passages_of
from ...evidence.statements import Statement
from ...evidence.text.rarity import best_first
from ...evidence.verdicts import Judgement, Record
from ...llm import Gateway
from ...llm.faults import Overflow
from ...llm.prompts import fill, within
from ...llm.replies import why_it_failed
from ...runtime.errors import CallFailed
from ...runtime.text import describe, estimate_tokens
from ...runtime.workers.computing import compute
from ..findings_listing import list_evidence
from ..listing import list_passages
from .prompt import HOW_TO_CORRECT, PROMPT, Question, report_lines
from .reply import Verdicts, parse_reply

# Findings that no claim cites serve only to correct or dispute a citation, which is worth only so much.
_MOST_UNCITED_TOKENS = 3_000
# With a smaller share of its words in the evidence, they are a poor guide to the sentence that shows a claim.
_QUOTABLE_WORDING = 0.4


@dataclass(frozen=True)
class Judge:
    """`given` is the user's own words. With `corrects`, the model also rewords the claims that do not hold."""

    gateway: Gateway
    template: str = PROMPT
    given: str = ""
    corrects: bool = False

    async def judge(
        self, claims: Sequence[Statement], findings: Mapping[int, Finding]
    ) -> tuple[list[Judgement | None], str | None]:
        """A judgement for each claim, or None where the call failed, and why it failed."""
        if not any(claim.factual for claim in claims):
            return [None] * len(claims), None
        try:
            room = await self.gateway.context_room() - estimate_tokens(self.template + HOW_TO_CORRECT + self.given)
        except CallFailed as error:
            return [None] * len(claims), describe(error)
        questions = await compute(self._questions, claims, findings)
        judgements: list[Judgement | None] = []
        failure = None
        waiting = (await asyncio.to_thread(_batches, questions, findings, room))[::-1]
        while waiting:
            batch = waiting.pop()
            try:
                judgements += await self._ask(batch, findings)
            except CallFailed as error:
                if isinstance(error, Overflow) and (half := len(batch) // 2):
                    waiting += [batch[half:], batch[:half]]  # The context is smaller than the model's profile says.
                    continue
                judgements += [None] * len(batch)
                failure = why_it_failed(error)
        return judgements, failure

    def _questions(self, claims: Sequence[Statement], findings: Mapping[int, Finding]) -> list[Question]:
        record = Record(findings, self.given)

        def question(claim: Statement) -> Question:
            if not claim.factual:
                return Question(claim)
            evidence = evidence_text(passages_of(claim.ids, findings))
            needs_quote = claim.is_cited and bool(evidence) and shared_wording(claim.text, evidence) < _QUOTABLE_WORDING
            return Question(claim, record.doubts(claim), needs_quote)

        return [question(claim) for claim in claims]

    async def _ask(self, questions: Sequence[Question], findings: Mapping[int, Finding]) -> Sequence[Judgement | None]:
        if not any(question.claim.factual for question in questions):
            return [None] * len(questions)
        report = "\n".join(report_lines(questions))
        cited = {number: findings[number] for one in questions for number in one.claim.ids if number in findings}
        known = {passage["text"] for passage in passages_of(cited, findings)}
        # Findings with the fewest passages come first, so that each further passage is offered once.
        others: list[tuple[int, str]] = []
        for number, finding in sorted(findings.items(), key=lambda item: len(item[1]["passages"])):
            if new := {passage["text"] for passage in finding["passages"]} - known:
                others.append((number, evidence_text(finding["passages"])))
                known |= new
        ranked = [others[place] for place in await asyncio.to_thread(best_first, report, [text for _, text in others])]

        def filled(shown: Mapping[int, Finding]) -> str:
            corrections = HOW_TO_CORRECT if self.corrects else ""
            listing = list_evidence(dict(sorted(shown.items())))
            return fill(self.template, question=self.given, report=report, findings=listing, corrections=corrections)

        def prompt(room: int) -> str:
            # What a claim cites is never left out: a verdict on evidence that the model did not see would be empty.
            spare = min((room - estimate_tokens(filled(cited))) * 0.8, _MOST_UNCITED_TOKENS)
            return filled(cited | {number: findings[number] for number in within(spare, ranked)})

        return (await self.gateway.decide(prompt, parse_reply, Verdicts)).judgements(questions)


def _batches(questions: Sequence[Question], findings: Mapping[int, Finding], room: int) -> list[Sequence[Question]]:
    """One batch, unless the claims and what they cite cannot fit the context."""
    batches: list[list[Question]] = []
    shown: set[str] = set()
    left = 0
    for question in questions:
        lines = set(report_lines([question]))
        passages = passages_of(question.claim.ids, findings)
        needed = {list_passages([("[F1]", passage)]) for passage in passages}
        if not batches or sum(map(estimate_tokens, lines | (needed - shown))) > left:
            batches.append([])
            shown, left = set[str](), room
        left -= sum(map(estimate_tokens, lines | (needed - shown)))
        shown |= needed
        batches[-1].append(question)
    return [*batches]
