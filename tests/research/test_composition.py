"""The graph among other graphs, and across the runs of one thread."""

import operator
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph, add_messages
from typing_extensions import TypedDict

from fanfold.graphs import create_research_graph, create_research_tool
from fanfold.runtime.errors import FatalError
from fanfold.testing import ScriptedModel
from tests.support import story
from tests.support.story import FACTS, QUESTION, plan, report_all

THREAD = {"configurable": {"thread_id": "1"}}
both_ways = pytest.mark.parametrize("asynchronous", [False, True])


def research_graph(model=None, **options):
    return create_research_graph(model or story.model(), sources=[story.source()], **options)


async def streamed(graph, value, asynchronous, **options):
    options["stream_mode"] = ["custom", "values", "messages"]
    chunks = (
        [c async for c in graph.astream(value, **options)] if asynchronous else list(graph.stream(value, **options))
    )
    return {mode: [chunk[-1] for chunk in chunks if chunk[-2] == mode] for mode in options["stream_mode"]}


def finished_workers(stream):
    return sorted(event["worker"] for event in stream["custom"] if event["type"] == "worker_finished")


@both_ways
@pytest.mark.parametrize("subgraphs", [False, True])
async def test_progress_from_subagents_is_streamed_once(asynchronous, subgraphs):
    stream = await streamed(research_graph(), {"question": QUESTION}, asynchronous, subgraphs=subgraphs)
    assert finished_workers(stream) == ["1.1", "1.2", "1.3", "2.1", "2.2"]
    assert [message.text for message, _ in stream["messages"]] == [stream["values"][-1]["report"]]


@both_ways
@pytest.mark.parametrize("reducer", [add_messages, operator.add])
async def test_as_a_node_of_a_parent(asynchronous, reducer):
    @dataclass
    class ParentContext:
        tenant: str

    parent = StateGraph(TypedDict("Parent", {"messages": Annotated[list, reducer], "report": str}), ParentContext)
    parent = parent.add_node("research", research_graph()).add_edge(START, "research").compile()
    stream = await streamed(parent, {"messages": [HumanMessage(QUESTION)]}, asynchronous, context={"tenant": "a"})
    final = stream["values"][-1]
    assert [message.text for message in final["messages"]] == [QUESTION, final["report"]]
    assert len(finished_workers(stream)) == 5
    assert [message.text for message, _ in stream["messages"]] == [final["report"]]


@both_ways
async def test_as_a_tool_of_a_parent_agent(asynchronous):
    class Agent(ScriptedModel):
        def bind_tools(self, tools, **kwargs):
            return self

    tool = create_research_tool(story.model(), sources=[story.source()])
    call = AIMessage("", tool_calls=[{"name": "research", "args": {"question": QUESTION}, "id": "1"}])
    agent = create_agent(Agent(default=[call, "Done."]), [tool])
    stream = await streamed(agent, {"messages": [HumanMessage("Go")]}, asynchronous)
    messages = stream["values"][-1]["messages"]
    assert [message.type for message in messages] == ["human", "ai", "tool", "ai"]
    assert messages[2].content == messages[2].artifact["report"]
    assert messages[2].artifact["claims"][1]["quotes"] == [FACTS["ferry"]]
    assert len(finished_workers(stream)) == 5
    assert not any("done" in message.text for message, _ in stream["messages"])


def test_a_second_question_on_a_thread_starts_fresh():
    model = story.model(lead=[plan("ferry"), report_all, plan("mill"), report_all])
    graph = research_graph(model, checkpointer=InMemorySaver())
    first = graph.invoke({"question": "Ferries?"}, THREAD)
    second = graph.invoke({"question": "Mills?"}, THREAD)
    assert story.tag("question", model.prompts("lead")[2]) == "Mills?"
    assert "ferry" not in model.prompts("lead")[3]
    assert [finding["statement"] for finding in second["findings"]] == [FACTS["mill"]]
    assert second["run_id"] != first["run_id"]
    assert second["usage"]["calls"] == first["usage"]["calls"]


def test_a_resume_repeats_no_finished_step_and_keeps_the_runs_settings(tmp_path):
    model = story.model(lead=[plan("ferry", "mill"), FatalError("no quota"), report_all])
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as saver:
        graph = research_graph(model, checkpointer=saver)
        with pytest.raises(FatalError):
            graph.invoke({"question": QUESTION}, THREAD, context={"max_rounds": 1})
        result = graph.invoke(None, THREAD)
    assert len(model.prompts("subagent")) == len(result["findings"]) == 2
    assert "This is the last round" in model.prompts("lead")[-1]


def test_studio_draws_the_subagents_steps_and_the_loop():
    edges = {(edge.source, edge.target) for edge in research_graph().get_graph(xray=True).edges}
    assert {("subagent:think", "subagent:use_tools"), ("subagent:use_tools", "subagent:think")} <= edges
    assert {("lead", "subagent:__start__"), ("subagent:hand_in", "lead"), ("lead", "citation")} <= edges


def test_a_question_left_in_a_parents_state_gives_way_to_a_newer_message():
    model = story.model(lead=[plan("ferry"), report_all] * 4)
    parent = StateGraph(TypedDict("Parent", {"messages": Annotated[list, add_messages], "question": str}))
    parent = parent.add_node("research", research_graph(model)).add_edge(START, "research").compile(InMemorySaver())
    for turn, given in enumerate([{"question": "Ferries?"}, {}, {}, {"question": "Mills?"}]):
        parent.invoke({**given, "messages": [HumanMessage(f"Turn {turn}?")]}, THREAD)
    asked = [story.tag("question", prompt).split(": ")[-1] for prompt in model.prompts("lead")[::2]]
    assert asked == ["Ferries?", "Turn 1?", "Turn 2?", "Mills?"]
