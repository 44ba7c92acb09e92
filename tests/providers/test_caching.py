"""Prompt caching, against a cache that reads only what an earlier request marked."""

import json
from uuid import uuid4

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from tests.providers.calls import BEDROCK, CLAUDE, gateway, in_order
from tests.support.provider import Completion

MARKS = ("cache_control", "prompt_cache_breakpoint")


class Cache:
    """`used` has the tokens read and written for each request."""

    def __init__(self, provider):
        self.prefixes, self.used = set(), []
        provider.chat = self.answer

    def answer(self, request):
        blocks = [block for content in request.contents for block in content]
        assert all(block["text"].strip() for block in blocks)
        marked = [place for place, block in enumerate(blocks, 1) if block.keys() & MARKS]
        assert len(marked) <= 4
        sizes = {(start := tuple(block["text"] for block in blocks[:place])): len("".join(start)) for place in marked}
        read = max((size for start, size in sizes.items() if start in self.prefixes), default=0) // 4
        self.prefixes |= sizes.keys()
        self.used.append((read, max(sizes.values(), default=0) // 4 - read))
        return Completion("Fine", cache=self.used[-1])


def material(tokens):
    return f"{uuid4().hex}\n" + "Words, lots.\n" * (tokens * 4 // 13)


@pytest.fixture(params=["Anthropic", "OpenAI", "OpenRouter"])
def name(request, everyone, hosted, monkeypatch):
    if request.param == "OpenRouter":
        monkeypatch.setenv("OPENAI_BASE_URL", "https://openrouter.ai/api/v1")
    return {"Anthropic": CLAUDE, "OpenAI": None, "OpenRouter": "anthropic/claude-sonnet-4.6"}[request.param]


async def ask(name, role, prompt):
    asking = gateway(name, role)
    await asking.ask(lambda _: prompt)
    return asking.meter.charges[0]["dollars"]


async def test_a_prompt_that_grows_reads_all_of_the_last_one(provider, name):
    cache, prompts = Cache(provider), [material(2000) + "Go on."]
    for _ in range(6):
        await ask(name, "subagent", prompts[-1])
        prompts.append(f"{prompts[-1]}\n\n<results>\n{material(500)}</results>\nGo on.")
    assert [read for read, _ in cache.used] == [0, *(len(prompt) // 4 for prompt in prompts[:5])]
    assert [request.prompt for request in provider.requests] == prompts[:6]


async def test_the_judge_reads_what_it_shares_with_the_writer_and_pays_for_no_writing(provider, name):
    cache, shared = Cache(provider), f"<findings>\n{material(3000)}"
    await ask(name, "lead", f"{shared}</findings>\nWrite the report.")
    await ask(name, "citation", f"{shared}</findings>\nJudge these claims:\n{material(2000)}")
    await ask(name, "worker", material(3000))
    assert cache.used[1:] == [(len(shared) // 4, 0), (0, 0)]


async def test_a_conversation_reads_its_earlier_turns(provider, name):
    cache, history = Cache(provider), [SystemMessage(material(1500))]
    for _ in range(7):
        said = material(100)
        await ask(name, "primary", [*history, HumanMessage(f"Notes for this turn. {said}")])
        history += [HumanMessage(said), AIMessage("Fine")]
    reads = [read for read, _ in cache.used]
    assert (reads[1] >= 1500, reads == sorted(set(reads))) == (True, True)


async def test_writing_costs_more_and_reading_less(everyone):
    Cache(everyone)
    prompt = material(5000)
    plain, writing, reading = [await ask(CLAUDE, role, prompt) for role in ("worker", "lead", "lead")]
    assert (writing / plain, reading / plain <= 0.11) == (pytest.approx(1.25, abs=0.01), True)


async def test_openai_is_told_to_write_only_at_the_marks_if_the_model_knows_of_them(hosted):
    in_order(hosted, "Fine")
    for model in (None, "gpt-4o"):
        await ask(model, "worker", material(2000))
    assert [request.body.get("prompt_cache_options") for request in hosted.requests] == [{"mode": "explicit"}, None]


async def test_bedrock_gets_a_cache_point_and_a_compatible_endpoint_gets_plain_text(everyone):
    in_order(everyone, "Fine")
    for model in (BEDROCK, None):
        await ask(model, "lead", material(2000))
    assert ["cache" in json.dumps(request.body) for request in everyone.requests] == [True, False]
