"""Budgets, as the provider counts them, with five subagents running."""

import asyncio
import random
import time
from dataclasses import replace

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_chat_graph, create_research_graph
from fanfold.llm import Gateway, Models
from fanfold.runtime.budget import Allowance
from fanfold.runtime.errors import BudgetSpent, FatalError, UsageError
from fanfold.runtime.meter import Meter
from fanfold.runtime.settings import Operator, Settings
from fanfold.testing import ScriptedSource
from tests.faults import greedy
from tests.faults.scenes import THREAD, assert_answered, part_of, play, research, sent
from tests.support import story
from tests.support.provider import Completion, Raw, error
from tests.support.story import FACTS, QUESTION, TOPICS, done

TINY = [("budget_tokens", 1), ("budget_tokens", 2_000), ("budget_dollars", 0.01), ("budget_dollars", 0.03)]
WORKING = [("budget_tokens", tokens) for tokens in (6_000, 8_000, 10_000, 25_000, 60_000)]
WORKING += [("budget_dollars", dollars) for dollars in (0.06, 0.08, 0.2)]


@pytest.fixture
def hungry(provider):
    provider.pages, provider.chat = greedy.PAGES, greedy.reply
    return provider


def assert_cited_and_incomplete(result, reason):
    assert result["status"] == "incomplete"
    assert reason in result["report"].splitlines()[0].replace("\\", "")
    assert any(claim["urls"] for claim in result["claims"])


@pytest.mark.parametrize(("name", "budget"), [*TINY, *WORKING])
def test_a_budget_is_kept_and_used_and_ends_in_a_cited_report(hungry, name, budget):
    result = research(**{name: budget}, max_rounds=50)
    assert_cited_and_incomplete(result, name)
    spent = greedy.billed(hungry)[name]
    print(f"{name} {budget}: {spent / budget:.0%} billed")
    assert spent <= budget
    assert result["usage"]["total_tokens" if name == "budget_tokens" else "dollars"] == pytest.approx(spent)
    if (name, budget) in WORKING:
        assert spent >= budget * 0.35
        assert "as they were gathered" not in result["report"]


def test_an_ample_budget_changes_nothing(provider):
    assert research(budget_tokens=10**6, budget_dollars=5, budget_seconds=3600)["report"] == research()["report"]


@pytest.mark.parametrize(("name", "budget"), [("budget_tokens", 8_000), *WORKING[1:]])
def test_a_budget_holds_when_replies_run_away_and_are_lost(hungry, name, budget):
    chance, search = random.Random(budget), hungry.search

    def chat(request):
        endless = "and so on " * request.limit
        faults = [Completion(endless), Completion(endless, breaks="cut"), Completion(endless, breaks="stall")]
        return chance.choice(faults) if chance.random() < 0.35 else greedy.reply(request)

    hungry.chat = chat
    hungry.search = lambda request: Raw(200, "garbled") if len(hungry.requests) % 5 == 0 else search(request)
    result = research(**{name: budget}, max_rounds=50, model_timeout=1)
    assert greedy.billed(hungry)[name] <= budget
    assert result["status"] == "incomplete"


def test_a_call_that_was_turned_away_costs_nothing(provider):
    play(provider, plan=[error(429, "Slow down"), error(503, "Busy")])
    result = research(budget_tokens=20_000)
    assert_answered(result)
    assert result["usage"]["total_tokens"] == greedy.billed(provider)["budget_tokens"]


def test_a_budget_holds_for_text_that_takes_a_token_a_byte(provider):
    complete = provider.routes["/v1/chat/completions"]
    provider.pages = [replace(page, text=page.text.replace("people", "ⵜⴰⵎⴰⵣⵉⵖⵜ" * 9)) for page in greedy.PAGES]
    provider.chat = greedy.reply

    def by_the_byte(request):
        request.dense = sum(len(letter.encode()) for letter in request.prompt if not letter.isascii())
        request.body["messages"][0]["content"] += "four" * request.dense
        return complete(request)

    provider.routes["/v1/chat/completions"] = by_the_byte
    research(budget_tokens=60_000)
    assert max(request.dense for request in provider.sent_to("/completions")) > 1000
    assert greedy.billed(provider)["budget_tokens"] <= 60_000


async def test_calls_side_by_side_on_one_meter_cannot_overdraw_together(provider):
    provider.chat = lambda request: "word " * request.limit
    meter = Meter(Allowance(tokens=5000, dollars=None, deadline=None))
    gateway = Gateway("lead", Models(), Settings(), Operator(), meter)
    replies = await asyncio.gather(*(gateway.ask(lambda _: "Hello") for _ in range(8)), return_exceptions=True)
    assert 2000 < greedy.billed(provider)["budget_tokens"] <= 5000
    assert any(isinstance(reply, BudgetSpent) for reply in replies)


def test_a_dollar_budget_needs_a_price(provider, monkeypatch):
    with pytest.raises(UsageError, match="FANFOLD_PRICES"):
        research("house-model", budget_dollars=1)
    assert provider.requests == []
    monkeypatch.setenv("FANFOLD_PRICES", '{"house-model": [2, 8]}')
    assert research("house-model", budget_dollars=1)["usage"]["by_role"]["lead"]["dollars"] > 0


@pytest.fixture
def clock(monkeypatch):
    """Moves the wall clock on, so that no test waits for a deadline."""
    now, skipped = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: now() + sum(skipped))
    return skipped.append


@pytest.mark.parametrize("seconds", [130, 250, 450, 850])
def test_a_deadline_is_kept_to_within_one_call(hungry, clock, seconds):
    def slow(request):
        # Subagents spend their time side by side, so one of the five moves the clock.
        if part_of(request) != "subagent" or "<objective>ferry" in request.prompt:
            clock(100)
        return greedy.reply(request)

    hungry.chat, deadline = slow, time.time() + seconds
    assert_cited_and_incomplete(research(budget_seconds=seconds, max_rounds=50), "budget_seconds")
    assert deadline - seconds / 2 < time.time() < deadline + 100


def test_workers_that_hang_are_stopped_in_time_for_a_report(provider):
    play(provider, TOPICS[:5], subagent=lambda _: provider.stall())
    result = research(budget_seconds=4)
    assert_cited_and_incomplete(result, "budget_seconds")


def test_a_report_that_is_being_written_stops_at_the_deadline_and_keeps_its_whole_sentences(provider):
    play(provider)
    research()  # loads the clients
    half = f"{FACTS['ferry']} [F1] It takes 31"
    play(provider, report=Completion(done(half + "0 people. " * 6), breaks="stall"))
    result = research(budget_seconds=4, model_timeout=100, max_retries=0)
    assert_cited_and_incomplete(result, "budget_seconds")
    assert [claim["text"] for claim in result["claims"]] == [FACTS["ferry"]]
    assert not any(words in result["report"] for words in ("It takes", "as they were gathered", "output limit"))


def test_a_chat_reply_stops_at_the_deadline(provider):
    graph, hello = create_chat_graph(), {"messages": [("user", "Hello")]}
    provider.chat = lambda _: "Hello."
    graph.invoke(hello)  # loads the client
    provider.chat = lambda _: Completion("It is fine. The fare is 1" + "0" * 80, breaks="stall")
    result = graph.invoke(hello, context={"budget_seconds": 2, "model_timeout": 100, "max_retries": 0})
    assert result["response"].replace("\\", "") == "It is fine.\n\n> The run reached its budget_seconds limit."


def test_a_source_that_is_slow_to_open_does_not_outlast_the_deadline():
    class Slow(ScriptedSource):
        async def prepare(self):
            await asyncio.sleep(60)

    graph = create_research_graph(story.model(), sources=[Slow(story.PAGES)])
    result = graph.invoke({"question": QUESTION}, context={"budget_seconds": 1})
    assert any("was not ready within budget_seconds" in gap for gap in result["gaps"])


def test_a_wait_that_would_pass_the_deadline_is_not_begun(provider):
    play(provider, report=error(429, "Slow down", {"retry-after": "110"}))
    assert_cited_and_incomplete(research(budget_seconds=100), "budget_seconds")
    assert len(sent(provider, "report")) == 1


def test_a_resume_starts_the_clock_again_but_not_the_tokens(provider, clock):
    play(provider, subagent=[error(402, "Pay up")])
    graph = create_research_graph(checkpointer=InMemorySaver())
    with pytest.raises(FatalError):
        graph.invoke({"question": QUESTION}, THREAD, context={"budget_seconds": 600, "budget_tokens": 50_000})
    clock(86_400)
    result = graph.invoke(None, THREAD)
    assert_answered(result)
    assert result["usage"]["total_tokens"] == greedy.billed(provider)["budget_tokens"]
