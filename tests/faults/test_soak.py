"""Seeded runs in which a fifth of all model and search calls fail, stall or return rubbish."""

import asyncio
import json
import random
import re
from collections import Counter

import pytest

from fanfold.graphs import create_research_graph
from tests.faults.scenes import part_of, usual
from tests.support import story
from tests.support.provider import Completion, Raw, error
from tests.support.story import FACTS, TOPICS, done

AT_ONCE = 10
INVENTED = "The volcano erupted in 1902. [F9] [Proof](https://invented.example/) ![x](https://invented.example/x.png)"
OF_ANY_SERVICE = [
    error(500, "Internal error"),
    error(429, "Slow down", {"retry-after": "0"}),
    error(400, "Bad request"),
    Raw(502, "<html>Bad gateway</html>"),
    Raw(200, b"\xff\x00\xfe"),
    Raw(200, "null"),
    Raw(200, {"error": "Something broke"}),
    "stall",
]
OF_MODELS = [
    *OF_ANY_SERVICE,
    error(400, "maximum context length exceeded"),
    Completion("An answer that breaks off. " * 9, breaks="cut"),
    Completion('{"done": false, "subtasks": [{"obj', "length"),
    Completion(""),
    Completion("As an AI, \x00 I cannot \ud83d help."),
    Completion(done(INVENTED)),
    Completion('{"findings": ["The volcano erupted in 1902. [P7]", 5, null], "supported": [99, "x"], "done": 7}'),
    Completion("[" * 3000),
]
OF_SEARCHES = [*OF_ANY_SERVICE, Raw(200, {"results": [{"url": None}, 7]}), Raw(200, {"results": "none"})]


class Weather:
    """Whether a call fails depends on the seed, the run, the caller and its count of calls, not on timing."""

    def __init__(self, provider):
        self.calls, self.faults, self._provider, self._search = Counter(), 0, provider, provider.search
        provider.chat, provider.search = self.chat, self.search

    def chat(self, request):
        run, part = request.body["model"], part_of(request)
        caller = story.tag("objective", request.prompt) if part == "subagent" else part
        return self._fault((run, caller), OF_MODELS) or usual(request, [f"{topic} {run}" for topic in TOPICS[:3]])

    def search(self, request):
        return self._fault(request.body["query"], OF_SEARCHES) or self._search(request)

    def _fault(self, caller, faults):
        self.calls[caller] += 1
        chance = random.Random(f"{caller} {self.calls[caller]}")
        if chance.random() >= 0.2:
            return None
        self.faults += 1
        return self._provider.stall() if (fault := chance.choice(faults)) == "stall" else fault


def assert_honest(result):
    assert "invented.example" not in json.dumps({**result, "messages": None})
    assert {source["url"] for source in result["sources"]} <= {page.url for page in story.PAGES}
    assert all(finding["quote"] in FACTS.values() for finding in result["findings"])
    assert not any(claim["urls"] for claim in result["claims"] if "volcano" in claim["text"])
    assert not re.search(r"Traceback|Nothing was found on “(lighthouse|ferry|orchard)", result["report"])
    assert (result["status"] == "no_evidence") == (not result["findings"])
    if result["status"] == "complete":
        subagents = [step for step in result["timeline"] if step["step"] == "subagent"]
        assert len(result["findings"]) == len(subagents)
        assert result["sources"] or all(claim["verdict"] == "unsourced" for claim in result["claims"])
    else:
        assert result["gaps"]
        assert result["report"].startswith("> **")


@pytest.mark.parametrize("runs", [20, pytest.param(200, marks=pytest.mark.services)])
async def test_every_run_ends_in_an_honest_status(provider, runs):
    weather, graph, slots = Weather(provider), create_research_graph(), asyncio.Semaphore(AT_ONCE)

    async def run(number):
        context = {"model": f"run{number}", "model_timeout": 2, "tool_timeout": 2}
        async with slots:
            return await graph.ainvoke({"question": f"What of the ferry, run{number}?"}, context=context)

    results = await asyncio.gather(*map(run, range(runs)))
    statuses = Counter(result["status"] for result in results)
    print(f"{weather.faults} of {weather.calls.total()} calls failed: {dict(statuses)}")
    for result in results:
        assert_honest(result)
    assert 0.15 < weather.faults / weather.calls.total() < 0.25
    assert statuses["complete"] > runs / 2
