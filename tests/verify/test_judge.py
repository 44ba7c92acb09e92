"""The citation call: one where it fits, and read tolerantly."""

import re

import pytest
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage

from fanfold.evidence.findings import verbatim
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.llm import Gateway, Models
from fanfold.nodes.citation.judge import Judge
from fanfold.nodes.citation.prompt import Question
from fanfold.nodes.citation.reply import Verdicts
from fanfold.runtime.settings import Operator, Settings
from fanfold.runtime.text import estimate_tokens
from fanfold.testing import ScriptedModel
from tests.support.story import approve_all, tag

TEXTS = [f"Pier {number} is {'very ' * 40}long." for number in range(1, 61)]
FINDINGS = {n: verbatim(cut(Page(f"https://a.test/{n}", "Piers", text))[0]) for n, text in enumerate(TEXTS, 1)}
CLAIMS = [Statement(f"Pier {number} is long.", [number]) for number in FINDINGS]


async def ask(reply, claims=CLAIMS, **settings):
    model = ScriptedModel(citation=reply)
    gateway = Gateway("citation", Models(model), Settings(**settings), Operator.load())
    judgements, failure = await Judge(gateway).judge(claims, FINDINGS)
    return [judgement and judgement.verdict for judgement in judgements], model.prompts("citation"), failure


async def test_what_only_just_fits_is_one_call():
    _, (prompt,), _ = await ask(approve_all)
    _, prompts, _ = await ask(approve_all, context_tokens=int(estimate_tokens(prompt) * 1.1 / 0.9 / 0.75))
    assert len(prompts) == 1


async def test_findings_that_nothing_cites_never_split_the_call():
    _, prompts, _ = await ask(approve_all, CLAIMS[:5], context_tokens=2000)
    assert len(prompts) == 1


async def test_what_cannot_fit_is_split_and_each_claim_keeps_its_evidence():
    verdicts, prompts, _ = await ask(approve_all, context_tokens=3000)
    assert verdicts == ["supported"] * len(CLAIMS)
    assert 1 < len(prompts) < 10
    for prompt in prompts:
        assert estimate_tokens(prompt) < 3000 * 0.75
        assert all(mark in tag("findings", prompt) for mark in re.findall(r"\[F\d+\]", tag("report", prompt)))


async def test_a_context_that_is_smaller_than_it_was_said_to_be_splits_the_call_too():
    verdicts, _, failure = await ask(
        lambda prompt: ContextOverflowError("too long") if len(prompt) > 10_000 else approve_all(prompt)
    )
    assert (verdicts, failure) == (["supported"] * len(CLAIMS), None)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"supported": ["C1", "2"], "weak": None, "cite": {"1": "F2"}, "disputed": []}, ["supported", "supported"]),
        ({"supported": [1, 2], "weak": [2]}, ["supported", "weak"]),
        ({"no_claim": 1, "unsourced": [1], "weak": {"2": None}}, ["unsourced", "weak"]),
        ({"supported": [2, 77]}, [None, "supported"]),
    ],
)
async def test_replies_as_models_write_them(reply, expected):
    verdicts, prompts, _ = await ask(reply, CLAIMS[:2])
    assert (verdicts, len(prompts)) == (expected, 1)


async def test_a_reply_that_was_cut_off_approves_nothing():
    verdicts, _, failure = await ask(AIMessage('{"supported":[11,1', response_metadata={"finish_reason": "length"}))
    assert not any(verdicts)
    assert "cut off" in failure


def test_a_range_stands_for_each_claim_in_it_and_no_other():
    verdicts = Verdicts.model_validate({"supported": ["1-3", 5], "unsourced": [2]})
    found = [judgement.verdict for judgement in verdicts.judgements([*map(Question, CLAIMS[:5])])]
    assert found == ["supported", "unsourced", "supported", None, "supported"]
