"""Searches that fail, workers that fail or loop, and runs that must stay apart."""

import asyncio
import operator
import re
from datetime import date
from typing import Annotated
from urllib.parse import unquote

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from markdown_it import MarkdownIt
from typing_extensions import TypedDict

from fanfold.graphs import create_research_graph
from fanfold.graphs.research import graph as served_graph
from fanfold.runtime.errors import FatalError
from fanfold.tools import Page
from tests.faults.scenes import THREAD, assert_answered, play, research, sent, usual
from tests.support import story
from tests.support.provider import Raw, error
from tests.support.story import FACTS, QUESTION, TOPICS, done, plan, tag

SEARCH_FAULTS = [Raw(429, {}, {"retry-after": "0"}), Raw(502, "Bad gateway"), Raw(202, ""), Raw(200, {"detail": "?"})]


@pytest.mark.parametrize("fault", SEARCH_FAULTS, ids=["429", "502", "202", "no-results-key"])
def test_a_failed_search_is_never_no_results(provider, fault):
    play(provider, report=done("Nothing."))
    provider.search = lambda _: fault
    result = research()
    assert result["status"] == "no_evidence"
    assert "failed: Tavily" in result["report"]
    assert "Nothing was found" not in result["report"]


def test_a_search_that_fails_in_passing_is_retried(provider):
    faults, search = [*SEARCH_FAULTS[:2], SEARCH_FAULTS[3]], provider.search
    provider.search = lambda request: faults.pop() if faults else search(request)
    play(provider)
    assert_answered(research())


@pytest.mark.parametrize("status", [401, 432, 433])
def test_a_bad_search_key_or_spent_plan_stops_the_run_and_it_resumes(provider, status):
    search, provider.search = provider.search, lambda _: Raw(status, {"detail": {"error": "No."}})
    play(provider)
    graph = create_research_graph(checkpointer=InMemorySaver())
    with pytest.raises(FatalError, match="Tavily"):
        graph.invoke({"question": QUESTION}, THREAD)
    provider.search = search
    assert_answered(graph.invoke(None, THREAD))
    assert (len(sent(provider, "plan")), len(provider.sent_to("/search"))) == (1, 2)


def test_the_writer_gets_length_and_outline_and_no_finding_or_source_twice(provider):
    mirrors = ["https://ferry.example/about", "https://www.ferry.example/about/", "https://mirror.example/ferry"]
    provider.pages = [Page(url, "Ferry", FACTS["ferry"]) for url in mirrors]
    play(provider, ("ferry", "ferry passengers"))
    result = research(words=5000, outline=["Boats", "Outlook"])
    assert (len(result["findings"]), len(result["sources"])) == (1, 1)
    assert re.search(r"5,?000 words.*Boats.*Outlook", sent(provider, "report")[0].prompt, re.DOTALL)


def test_endless_loops_end_on_our_counters(provider):
    def report(request):
        return None if "last round" in request.prompt else plan(f"ferry {len(sent(provider, 'report'))}")

    play(provider, subagent={"search": ["ferry"]}, report=report)
    result = create_research_graph().invoke({"question": QUESTION}, context={"max_tool_calls": 4})
    assert_answered(result, "incomplete")
    assert "limit on rounds" in result["report"]
    assert len(provider.sent_to("/search")) <= 5


def test_the_exported_graph_brings_no_checkpointer_for_the_server_to_refuse(provider):
    """tests/research/test_server.py runs it under the real `langgraph dev`, with the blocking detector on."""
    assert (served_graph.checkpointer, served_graph.store) == (None, None)
    assert_answered(served_graph.invoke({"question": QUESTION}))


def test_parallel_workers_and_parallel_graphs_neither_collide_nor_double(provider):
    play(provider, TOPICS[:5])
    parent = StateGraph(TypedDict("Parent", {"question": str, "findings": Annotated[list, operator.add]}))
    for name in ("one", "two"):
        parent.add_node(name, create_research_graph()).add_edge(START, name)
    result = parent.compile().invoke({"question": QUESTION}, {"max_concurrency": 1})
    assert [finding["statement"] for finding in result["findings"]] == [FACTS[topic] for topic in TOPICS[:5]] * 2


def test_the_writer_is_told_the_language(provider):
    play(provider)
    research()
    result = research(language="German")
    by_default, chosen = (request.prompt for request in sent(provider, "report"))
    assert "language of the question" in by_default
    assert "Write in German" in chosen
    assert "## Quellen" in result["report"]


@pytest.mark.parametrize("nested", [False, True])
def test_the_same_run_submitted_again_resumes(provider, nested):
    play(provider, ("ferry", "mill"), subagent=[None, {"search": ["bridge"]}, error(401, "No")])
    graph = create_research_graph(checkpointer=None if nested else InMemorySaver())
    if nested:
        parent = StateGraph(TypedDict("Parent", {"question": str, "findings": list}))
        graph = parent.add_node("research", graph).add_edge(START, "research").compile(InMemorySaver())
    config = {**THREAD, "metadata": {"run_id": "the-same"}}
    with pytest.raises(FatalError):
        graph.invoke({"question": QUESTION}, config)
    assert len(graph.invoke({"question": QUESTION}, config)["findings"]) == 2
    assert (len(sent(provider, "plan")), len(provider.sent_to("/search"))) == (1, 3)

    paid = len(provider.requests)
    assert len(graph.invoke({"question": QUESTION}, config)["findings"]) == 2
    assert len(provider.requests) == paid


def test_one_typed_interrupt_before_any_search(provider):
    play(provider, TOPICS[:3])
    graph = create_research_graph(checkpointer=InMemorySaver())
    paused = graph.invoke({"question": QUESTION}, THREAD, context={"review_plan": True})
    assert len(paused["__interrupt__"]) == 1
    assert len(graph.invoke(Command(resume="a novel idea"), THREAD)["__interrupt__"]) == 1
    assert provider.sent_to("/search") == []
    assert_answered(graph.invoke(Command(resume={"action": "approve"}), THREAD))


def test_a_failed_worker_spares_its_siblings_keeps_its_passages_and_is_named(provider):
    broken = error(500, "Internal error")
    play(provider, ("ferry", "mill"), subagent=lambda r: broken if tag("objective", r.prompt) == "mill" else None)
    result = research()
    assert_answered(result, "incomplete")
    assert FACTS["mill"] in result["report"]
    assert "Research on “mill” failed" in result["report"]


def test_a_worker_may_correct_a_bad_tool_call(provider):
    play(provider, subagent=[{"call": [{"tool": "serach", "arguments": {"q": 1}}]}])
    assert_answered(research())
    assert "no tool named serach" in sent(provider, "subagent")[1].prompt


async def test_runs_at_once_in_turn_and_on_one_thread_share_no_source(provider):
    provider.chat = lambda r: usual(r, [tag("question", r.prompt)] if story.role_of(r.prompt) == "lead" else ())
    graph = create_research_graph(checkpointer=InMemorySaver())

    async def sources(topic, thread):
        result = await graph.ainvoke({"question": topic}, {"configurable": {"thread_id": thread}})
        return [source["title"] for source in result["sources"]]

    assert await asyncio.gather(sources("ferry", "1"), sources("mill", "2")) == [["Ferry"], ["Mill"]]
    assert [await sources("bridge", "1"), await sources("quarry", "3")] == [["Bridge"], ["Quarry"]]


def test_a_query_is_shortened_and_its_operators_translated(provider):
    subtask = {"objective": "boats", "queries": ["site:ferry.example ferry " + "crossing " * 100]}
    play(provider, plan={"done": False, "subtasks": [subtask]})
    assert_answered(research())
    body = provider.sent_to("/search")[0].body
    assert (len(body["query"]) <= 400, "site:" in body["query"]) == (True, False)
    assert body["include_domains"] == ["ferry.example"]


def test_the_reason_for_a_refused_query_reaches_the_worker(provider):
    provider.search = lambda _: Raw(400, {"detail": {"error": "Query is too short."}})
    play(provider, report=done("Nothing."))
    research()
    assert "Query is too short." in sent(provider, "subagent")[0].prompt
    assert len(provider.sent_to("/search")) == 1


def test_awkward_urls_and_adjacent_markers_survive_the_check(provider):
    urls = ["https://wiki.example/Ferry_(boat)", "https://Mill.example/a,b?utm_source=x#top", "https://b.example/a/"]
    topics = ("ferry", "mill", "bridge")
    provider.pages = [Page(url, topic, FACTS[topic]) for url, topic in zip(urls, topics, strict=True)]
    sentence = "The ferry carries 310 passengers, the mill ground barley until 1954, and the bridge has 9 arches."
    play(provider, topics, report=done(f"{sentence} [F1][F2][F3]"))
    html = MarkdownIt().render(research()["report"])
    assert "[1][2][3]" in html
    assert [unquote(url) for url in re.findall('href="(.*?)"', html)] == urls


def test_every_prompt_has_the_date(provider):
    before = date.today()
    research()
    assert all(str(before) in prompt or str(date.today()) in prompt for prompt in provider.prompts)
    assert {story.role_of(prompt) for prompt in provider.prompts} == {"lead", "subagent", "citation"}
