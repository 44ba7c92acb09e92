"""One turn: which helpers start, what the primary agent is shown, and what is streamed and stored."""

import asyncio
import dataclasses
import sqlite3

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.sqlite import SqliteStore

from fanfold.graphs import Orchestrator, OrchestratorProtocol, OrchestratorResult
from fanfold.runtime.errors import CallFailed, UsageError
from fanfold.runtime.pool import WorkerType
from fanfold.runtime.text import estimate_tokens
from fanfold.testing import tool_call
from tests.chat.story import Held, chat, model, note, says, thread, turn, workers
from tests.support.command import wait_until
from tests.support.story import FACTS, QUESTION


async def test_a_plain_turn_is_one_model_call():
    scripted = model(primary="Hello.")
    output = await turn(chat(scripted), "Hi", memory_mode=False)
    assert [call.role for call in scripted.calls] == ["primary"]
    assert (output["response"], output["status"], output["worker_results"]) == ("Hello.", "complete", [])
    assert [message.text for message in output["messages"]] == ["Hi", "Hello."]
    assert list(output["usage"]["by_role"]) == ["primary"]


@pytest.mark.parametrize(
    ("message", "context", "expected"),
    [
        ("Plan my week", {}, ["planner"]),
        ("Go step-by-step", {}, ["planner"]),
        ("帮我做一个旅行计划", {}, ["planner"]),
        ("Which planet is largest?", {}, []),
        ("Sketch it", {"planner_keywords": ["sketch"]}, ["planner"]),
        ("x" * 500, {}, []),
        ("x" * 501, {}, ["summarizer"]),
        ("x" * 11, {"summarizer_threshold": 10}, ["summarizer"]),
        ("Hi", {"memory_mode": True}, ["indexer", "retriever"]),
    ],
)
async def test_intent_chooses_the_helpers(message, context, expected):
    assert workers(await turn(chat(), message, **{"memory_mode": False, **context})) == expected


async def test_helpers_run_side_by_side_enrich_the_reply_and_never_speak():
    planner, summarizer = Held("THE PLAN"), Held("THE SUMMARY")
    scripted, message = model(planner=planner, summarizer=summarizer), "Plan this. " + "Words. " * 100 + "The end."

    async def spoken():
        parts = chat(scripted).astream(says(message), thread(), stream_mode="messages")
        return "".join([chunk.text async for chunk, _ in parts])

    speaking = asyncio.create_task(spoken())
    await asyncio.gather(planner.reached.wait(), summarizer.reached.wait())
    planner.released.set(), summarizer.released.set()
    assert await speaking == "Noted."
    [prompt] = scripted.prompts("primary")
    assert (note("suggested_plan", prompt), note("earlier_conversation", prompt)) == ("THE PLAN", "THE SUMMARY")
    assert prompt.endswith(message)


async def test_a_failed_helper_is_recorded_and_the_turn_still_answers():
    output = await turn(chat(model(planner=CallFailed("no plan today"))), "Plan my week", memory_mode=False)
    [result] = output["worker_results"]
    assert (result["status"], result["error"], output["response"]) == ("failed", "no plan today", "Noted.")


async def test_a_helper_keeps_to_its_tokens_and_its_time():
    scripted = model(planner=Held("late"))
    poor = await turn(chat(scripted), "Plan my week", helper_tokens=50, memory_mode=False)
    assert (poor["worker_results"][0]["error"], scripted.prompts("planner")) == (
        "it reached its budget_tokens limit",
        [],
    )
    slow = await turn(chat(scripted), "Plan my week", helper_timeout=0.01, memory_mode=False)
    assert (slow["worker_results"][0]["status"], slow["status"]) == ("timed_out", "complete")


async def test_a_long_history_is_folded_and_no_message_is_lost():
    scripted = model(summarizer=lambda prompt: f"Summary {len(scripted.prompts('summarizer'))}.")
    graph = chat(scripted, settings={"history_tokens": 200, "kept_messages": 20, "memory_mode": False})
    for number in range(30):
        output = await turn(graph, f"Fact {number}: " + "word " * 20)
    prompts, folded = scripted.prompts("primary"), "".join(scripted.prompts("summarizer"))
    assert all((f"Fact {number}:" in folded) != (f"Fact {number}:" in prompts[-1]) for number in range(30))
    assert note("running_summary", scripted.prompts("summarizer")[1]) == "Summary 1."
    assert note("earlier_conversation", prompts[-1]) == f"Summary {len(scripted.prompts('summarizer'))}."
    assert len(scripted.prompts("summarizer")) < 12
    assert max(map(estimate_tokens, prompts)) <= estimate_tokens(prompts[0]) + 200 + 20
    assert len(output["messages"]) == 20


async def test_history_stays_within_its_allowance_and_is_kept_while_the_summarizer_fails():
    scripted = model(summarizer=CallFailed("down"))
    graph = chat(scripted, settings={"history_tokens": 100, "kept_messages": 4, "memory_mode": False})
    for number in range(8):
        output = await turn(graph, f"Fact {number}: " + "word " * 20)
    prompts = scripted.prompts("primary")
    assert prompts[-1].count("word") <= prompts[0].count("word") + 80
    assert len(output["messages"]) == 16


async def test_the_reasoner_sees_only_the_problem():
    scripted = model(primary=[tool_call("reason", problem="Six sevens?"), "Forty-two."])
    output = await turn(chat(scripted), "My secret is plums. Think hard.", memory_mode=False)
    assert (workers(output), output["response"]) == (["reasoner"], "Forty-two.")
    assert "plums" not in scripted.prompts("reasoner")[0]
    assert note("tool_results", scripted.prompts("primary")[1]) == "reason(Six sevens?): It is 42."
    assert {role: usage["calls"] for role, usage in output["usage"]["by_role"].items()} == {"reasoner": 1, "primary": 2}


async def test_a_model_that_only_calls_tools_is_stopped():
    scripted = model(primary=tool_call("reason", problem="Again"))
    output = await turn(chat(scripted), "Hi", max_tool_rounds=2)
    assert (len(scripted.prompts("reasoner")), output["status"]) == (2, "failed")
    assert "max_tool_rounds" in output["response"]


async def test_language_length_style_and_budget_reach_the_turn():
    scripted = model()
    await turn(chat(scripted), "Hi", language="German", words=50, style="Rhyme.")
    assert all(wish in scripted.prompts("primary")[0] for wish in ("in German", "50 words", "Style: Rhyme."))
    output = await turn(chat(scripted), "Hi", language="German", budget_tokens=100)
    assert (output["status"], output["usage"]["total_tokens"]) == ("failed", 0)
    assert "Ich konnte nicht antworten" in output["response"]


@pytest.mark.parametrize(
    ("text", "problem"), [(" ", "is empty"), ("x" * 100_001, "over the limit")], ids=["empty", "long"]
)
async def test_bad_input_is_refused_and_the_thread_goes_on(text, problem):
    graph = chat()
    with pytest.raises(UsageError, match=problem):
        await turn(graph, text)
    assert (await turn(graph, "Hi"))["status"] == "complete"


async def test_it_works_with_no_thread_and_as_a_subgraph():
    scripted = model()
    graph = chat(scripted, checkpointer=None, store=None)
    history = [HumanMessage("First"), tool_call("lookup"), ToolMessage("raw", tool_call_id="lookup"), AIMessage("Ok")]
    parent = StateGraph(MessagesState).add_node("chat", graph).add_edge(START, "chat").compile()
    for runnable in (graph, parent):
        output = await runnable.ainvoke({"messages": [*history, HumanMessage("Second")]})
        assert [message.text for message in output["messages"]] == ["First", "", "raw", "Ok", "Second", "Noted."]
        assert scripted.prompts("primary")[-1].endswith("First\n\nOk\n\nSecond")


def sqlite_chat(path, **options):
    saver = SqliteSaver(sqlite3.connect(path, check_same_thread=False))
    store = SqliteStore(sqlite3.connect(path, check_same_thread=False, isolation_level=None))
    store.setup()
    return chat(checkpointer=saver, store=store, **options)


def test_invoke_works_on_sync_storage_with_research_in_the_background(tmp_path):
    graph, ended = sqlite_chat(tmp_path / "chat.db"), []
    graph.assistant.bus.subscribe(lambda event: event["status"] == "done" and ended.append(event), "task_status")
    graph.invoke(says(f"Research: {QUESTION}"), thread())
    wait_until(lambda: ended)
    assert f"{FACTS['ferry']} [2]" in graph.invoke({"collect": True}, thread())["messages"][-1].text


def test_stored_size_is_linear_in_turns(tmp_path):
    graph, sizes = sqlite_chat(tmp_path / "chat.db", settings={"kept_messages": 10, "memory_mode": False}), []
    for number in range(1, 49):
        graph.invoke(says(f"{number} " + "word " * 90), thread())
        if number % 16 == 0:
            totals = (
                "select (select sum(length(checkpoint)) from checkpoints) + (select sum(length(value)) from writes)"
            )
            sizes += graph.checkpointer.conn.execute(totals).fetchone()
    assert sizes[2] - sizes[1] < 1.15 * (sizes[1] - sizes[0])


async def test_the_result_has_the_seven_fields_all_measured():
    scripted = model(primary=Held("Hello."))
    orchestrator, events = Orchestrator(chat(scripted, checkpointer=None)), []
    orchestrator.bus.subscribe(events.append)
    asyncio.get_running_loop().call_later(0.05, scripted.script["primary"].released.set)
    result = await orchestrator.orchestrate("Plan my week")
    assert isinstance(orchestrator, OrchestratorProtocol)
    assert len(dataclasses.fields(OrchestratorResult)) == 7
    assert (result.response_text, result.primary_agent_name, result.worker_count) == ("Hello.", "ScriptedModel", 3)
    assert {each["worker_type"] for each in result.worker_results} == {"planner", "retriever", "indexer"}
    assert 40 < result.first_token_ms < result.duration_ms
    assert [event["correlation_id"] for event in events] == [result.correlation_id] * 6
    assert (await orchestrator.orchestrate("And then?")).correlation_id != result.correlation_id
    assert "Plan my week\n\nHello." in scripted.prompts("primary")[-1]
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.worker_count = 0


async def test_turns_sent_at_once_are_all_kept():
    orchestrator = Orchestrator(chat())
    await asyncio.gather(*(orchestrator.orchestrate(text, thread_id="talk") for text in "abc"))
    messages = (await orchestrator.graph.aget_state(thread())).values["messages"]
    assert [message.text for message in messages[::2]] == ["a", "b", "c"]


async def test_delegate_runs_each_type_of_worker():
    orchestrator = Orchestrator(chat())
    await orchestrator.delegate(WorkerType.INDEXER, "The boat is called Heron.")
    outputs = {kind: (await orchestrator.delegate(kind, "Which boat?"))["output"] for kind in WorkerType}
    assert outputs.pop(WorkerType.RETRIEVER)["passages"][0]["text"] == "The boat is called Heron."
    assert outputs == {
        WorkerType.PLANNER: {"text": "1. Look. 2. Tell."},
        WorkerType.SUMMARIZER: {"text": "A summary.", "through": None},
        WorkerType.INDEXER: {"passages": 1},
        WorkerType.TOOL_PREPARER: {"ready": ["scripted pages"], "problems": []},
        WorkerType.REASONER: {"text": "It is 42."},
    }
