"""The cap on workers, the graph among other graphs, and workers that the user supplies."""

import asyncio
import operator
import threading
from typing import Annotated

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from typing_extensions import TypedDict

from fanfold.graphs import create_research_graph, create_task_graph
from fanfold.runtime.errors import FatalError, UsageError
from fanfold.testing import ScriptedModel
from tests.support import story
from tests.task.jobs import TASK, contents, model, numbered, plan, report, run, write

THREAD = {"configurable": {"thread_id": "1"}}
SUMMARY = "Part 0, part 1 and part 2 are done.\n"
both_ways = pytest.mark.parametrize("asynchronous", [False, True])


class Parent(TypedDict):
    task: str
    answer: str
    messages: Annotated[list, operator.add]


def in_a_parent(graph):
    return StateGraph(Parent).add_node("job", graph).add_edge(START, "job").compile()


async def invoked(graph, asynchronous, *arguments, **options):
    return await graph.ainvoke(*arguments, **options) if asynchronous else graph.invoke(*arguments, **options)


@both_ways
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("cap", [1, 4, 16])
async def test_the_peak_of_workers_is_the_cap(cap, nested, asynchronous):
    busy, peak, full = 0, 0, asyncio.Event()

    async def worker(prompt):
        nonlocal busy, peak
        busy += 1
        peak = max(peak, busy)
        if busy == cap:
            await asyncio.sleep(0.1)  # room for one too many to arrive
            full.set()
        await asyncio.wait_for(full.wait(), 60)
        busy -= 1
        return report(prompt)

    graph = create_task_graph(model(numbered(cap + 3), worker), settings={"max_workers": cap, "max_subtasks": 20})
    result = await invoked(in_a_parent(graph) if nested else graph, asynchronous, TASK)
    assert (peak, result["answer"].splitlines()[0]) == (cap, "All done.")


@both_ways
async def test_a_parent_gets_the_progress_and_the_answer_once(asynchronous):
    parent = in_a_parent(create_task_graph(model(numbered(3), synthesis=SUMMARY)))
    arguments = {"input": {"messages": [HumanMessage("Go.")]}, "stream_mode": ["custom", "values", "messages"]}
    chunks = [chunk async for chunk in parent.astream(**arguments)] if asynchronous else [*parent.stream(**arguments)]
    events = [event for mode, event in chunks if mode == "custom"]
    assert sorted(event["worker"] for event in events if event["type"] == "worker_finished") == ["1", "2", "3"]
    assert [chunk[0].text for mode, chunk in chunks if mode == "messages"] == [SUMMARY]
    assert [message.text for message in chunks[-1][1]["messages"]] == ["Go.", SUMMARY]


@both_ways
async def test_a_fatal_error_stops_every_worker_and_a_resume_repeats_none_that_finished(asynchronous):
    broken = True

    async def worker(prompt):
        if broken and "part 1<" in prompt:
            await asyncio.Event().wait()
        return FatalError("no quota") if broken and "part 2<" in prompt else report(prompt)

    stub = model(numbered(8), worker)
    graph = create_task_graph(stub, checkpointer=InMemorySaver())
    with pytest.raises(FatalError, match="no quota"):
        await invoked(graph, asynchronous, TASK, THREAD, context={"max_workers": 2})
    finished = [prompt for prompt in stub.prompts("worker") if not ("part 1<" in prompt or "part 2<" in prompt)]
    assert len(finished) < 6

    broken = False
    result = await invoked(graph, asynchronous, None, THREAD)
    assert (result["status"], len(result["results"])) == ("complete", 8)
    assert len(stub.prompts("worker")) <= 8 + 2


def test_studio_draws_the_workers_steps():
    edges = {(edge.source, edge.target) for edge in create_task_graph().get_graph(xray=True).edges}
    assert ("worker:work", "worker:work") in edges


@both_ways
async def test_a_plain_function_works_at_the_full_cap(asynchronous):
    together = threading.Barrier(16, timeout=60)

    def worker(subtask):
        together.wait()
        return subtask["target"].upper()

    graph = create_task_graph(model(numbered(16)), worker=RunnableLambda(worker))
    result = await invoked(graph, asynchronous, TASK, context={"max_workers": 16, "max_subtasks": 16})
    assert [items[0]["result"] for items in result["results"].values()] == [f"PART {n}" for n in range(16)]


def test_an_async_function_can_edit_its_file(folder):
    async def shout(subtask):
        return {"new_content": subtask["content"].upper()}

    write(folder, {"a.txt": "one\r\ntwo\r\n"})
    run(model(plan("a.txt")), worker=RunnableLambda(shout), files=folder, apply=True)
    assert contents(folder) == {"a.txt": b"ONE\r\nTWO\r\n"}


def test_a_chain_a_model_and_a_graph_can_each_be_the_worker():
    inner = ScriptedModel(default="Mine.")
    agent = StateGraph(MessagesState).add_node("say", lambda state: {"messages": inner.invoke(state["messages"])})
    for worker in (ChatPromptTemplate(["{instruction}"]) | inner, inner, agent.add_edge(START, "say").compile()):
        assert run(model(plan("a")), worker=worker)["results"]["a"][0]["result"] == "Mine."
    assert all("Do your part." in prompt for prompt in inner.prompts("default"))


def test_a_worker_that_raises_is_retried_once_and_then_listed():
    calls = []
    result = run(model(plan("a")), worker=RunnableLambda(lambda subtask: calls.append(subtask) or 1 / 0))
    assert (len(calls), result["failed"][0]["error"]) == (2, "division by zero")


@both_ways
async def test_a_worker_can_pause_for_the_user(asynchronous):
    worker = RunnableLambda(lambda subtask: interrupt(subtask["target"]))
    graph = create_task_graph(model(plan("a")), worker=worker, checkpointer=InMemorySaver())
    assert (await invoked(graph, asynchronous, TASK, THREAD))["__interrupt__"][0].value == "a"
    assert (await invoked(graph, asynchronous, Command(resume="Yes."), THREAD))["results"]["a"][0]["result"] == "Yes."


def test_a_budget_that_a_worker_cannot_be_held_to_is_refused():
    with pytest.raises(UsageError, match="budget_seconds"):
        run(model(plan("a")), worker=RunnableLambda(str), context={"budget_tokens": 10_000})


@both_ways
async def test_the_research_graph_as_the_worker(asynchronous, tmp_path):
    researcher = story.model()
    stub = model(plan("north", "south"), synthesis="See [the ferry](https://ferry.example/about).")
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as sqlite:
        worker = create_research_graph(researcher, sources=[story.source()])
        graph = create_task_graph(stub, worker=worker, checkpointer=InMemorySaver() if asynchronous else sqlite)
        result = await invoked(graph, asynchronous, TASK, THREAD, context={"budget_tokens": 1_000_000})
    assert story.FACTS["ferry"] in result["results"]["south"][0]["result"]
    assert (result["status"], "https://ferry.example/about" in result["answer"]) == ("complete", True)
    assert result["usage"]["calls"] == len(researcher.calls) + len(stub.calls)
