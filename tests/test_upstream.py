"""Each private or beta part of a dependency that we use still does what we rely on."""

import importlib.util
from typing import Annotated

import aiosqlite
import pytest
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.runnables import RunnableLambda, ensure_config
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.config import get_config
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.sqlite.aio import AsyncSqliteStore
from typing_extensions import TypedDict

from fanfold.graphs import create_research_graph
from fanfold.runtime import upstream
from tests.support import story

THREAD = {"configurable": {"thread_id": "1"}}


class State(TypedDict):
    items: Annotated[list, upstream.append_only()]
    messages: Annotated[list, upstream.messages_stored_once()]


def graph_of(node, saver=None):
    return StateGraph(State).add_node("node", node).add_edge(START, "node").compile(saver or InMemorySaver())


def test_a_compiled_graph_can_be_built_again_as_a_subclass():
    class Ours(CompiledStateGraph):
        pass

    graph = upstream.rebuilt_as(Ours, graph_of(lambda _: {"items": [1]}))
    assert (type(graph.with_config(tags=["a"])), graph.invoke({"items": []}, THREAD)["items"]) == (Ours, [1])


def test_a_list_is_stored_item_by_item_and_loads_whole():
    graph = graph_of(lambda _: {"items": ["x" * 1000]}, saver := InMemorySaver())
    for _ in range(3):
        graph.invoke({"items": []}, THREAD)
    assert len(graph.get_state(THREAD).values["items"]) == 3
    assert not any(b"x" * 1000 in blob for _, blob in saver.blobs.values())


def test_messages_are_added_replaced_and_removed_by_id():
    graph = graph_of(lambda _: {"messages": [AIMessage("new", id="b"), RemoveMessage("a")]})
    graph.invoke({"messages": [HumanMessage("gone", id="a"), AIMessage("old", id="b"), ("user", "kept")]}, THREAD)
    assert [message.text for message in graph.get_state(THREAD).values["messages"]] == ["new", "kept"]


def test_a_node_finds_its_checkpointer():
    found = []
    graph_of(lambda _: found.append(upstream.checkpointer_in(get_config())), saver := InMemorySaver()).invoke(
        {}, THREAD
    )
    assert found == [saver]


async def test_a_sync_saver_serves_an_async_run_through_threads():
    assert all(hasattr(BaseCheckpointSaver, f"a{name}") for name in upstream.SAVER_METHODS)
    with SqliteSaver.from_conn_string(":memory:") as saver:
        graph = graph_of(lambda _: {"items": [1]}, upstream.threaded_saver(saver))
        await graph.ainvoke({"items": []}, THREAD)
        assert (await graph.ainvoke({"items": []}, THREAD))["items"] == [1, 1]


async def test_a_stores_batching_task_can_be_stopped():
    async with aiosqlite.connect(":memory:", isolation_level=None) as connection:
        await (store := AsyncSqliteStore(connection)).setup()
        await store.aget(("a",), "b")
        await upstream.stop_batching(store)
        assert store._task.done()


def test_sqlite_keeps_a_runs_values_in_the_columns_that_we_search():
    """tests/faults/test_deleting.py shows the same for PostgreSQL, on a running one."""
    with SqliteSaver.from_conn_string(":memory:") as saver:
        graph_of(lambda _: {"items": ["needle"]}, saver).invoke({"items": []}, THREAD)
        queries = (f"SELECT {column} FROM {table}" for table, column in upstream.SQLITE_VALUES.items())
        assert any(b"needle" in value for query in queries for (value,) in saver.conn.execute(query).fetchall())


@pytest.mark.parametrize("responses", [True, False])
def test_a_model_says_which_api_it_uses(responses):
    model = ChatOpenAI(model="m", api_key="k", base_url="http://127.0.0.1:9", use_responses_api=responses)
    assert upstream.uses_responses_api(model) is responses


def test_langchain_lists_its_providers_with_their_packages():
    assert upstream.chat_model_packages()["google_genai"] == "langchain-google-genai"


def test_langchain_lists_its_providers_packages():
    assert upstream.chat_model_packages()["anthropic"] == "langchain-anthropic"


@pytest.mark.services
@pytest.mark.parametrize("module", [upstream.LANGGRAPH_SERVER, upstream.DEV_RUNTIME])
def test_the_server_still_has_the_module_that_shows_it(module):
    """tests/server shows, on running servers, that the guards which depend on this hold."""
    assert importlib.util.find_spec(module)
    assert not upstream.on_a_server()


def test_langchains_default_limit_is_told_from_a_chosen_one():
    assert upstream.chosen_recursion_limit(ensure_config({})) is None
    assert upstream.chosen_recursion_limit({"recursion_limit": 25}) == 25


def test_a_callers_own_recursion_limit_holds_and_a_parents_does_not():
    graph, question = create_research_graph(story.model(), sources=[story.source()]), {"question": story.QUESTION}
    for limited in (
        lambda: graph.invoke(question, {"recursion_limit": 2}),
        lambda: graph.with_config(recursion_limit=2).invoke(question),
    ):
        with pytest.raises(GraphRecursionError):
            limited()
    assert RunnableLambda(lambda _: graph.invoke(question)).invoke({}, {"recursion_limit": 2})["status"] == "complete"
