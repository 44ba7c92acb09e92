"""The graphs as tools of the server's MCP endpoint, called by the reference client."""

import ast
from contextlib import asynccontextmanager

import httpx
import pytest

from tests.server.serving import ANN, BOB, KEYS
from tests.support.story import FACTS, QUESTION
from tests.task.jobs import TASK

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]


@asynccontextmanager
async def connected(server, user):
    from mcp import ClientSession
    from mcp.client.streamable_http import streamable_http_client

    async with (
        httpx.AsyncClient(headers={"authorization": f"Bearer {KEYS[user]}"}, timeout=120) as http,
        streamable_http_client(f"{server.url}/mcp", http_client=http) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        yield session


async def call(session, graph, arguments):
    result = await session.call_tool(graph, arguments)
    assert not result.isError, result.content
    return ast.literal_eval(result.content[0].text)


async def test_each_graph_is_a_described_tool_that_answers(dev):
    async with connected(dev, ANN) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        for graph, key in {"research": "question", "task": "task", "chat": "messages"}.items():
            assert key in tools[graph].inputSchema["properties"]
            assert not tools[graph].description.startswith("Tool based on")

        research = await call(session, "research", {"messages": QUESTION})
        assert (research["status"], FACTS["ferry"] in research["report"]) == ("complete", True)
        task = await call(session, "task", TASK)
        assert (task["status"], task["answer"].partition("\n")[0]) == ("complete", "Both parts are done.")
        assert (await call(session, "chat", {"messages": "Hello."}))["response"] == "Noted."

        refusal = await session.call_tool("research", {"question": ""})
        assert refusal.isError


async def test_chat_remembers_each_mcp_caller_apart(dev):
    question = {"messages": "Where is my boat moored?"}
    async with connected(dev, ANN) as ann, connected(dev, BOB) as bob:
        await call(ann, "chat", {"messages": "My boat is moored at Skerry."})
        assert "Skerry" in (await call(ann, "chat", question))["response"]
        assert "Skerry" not in (await call(bob, "chat", question))["response"]


def test_the_endpoint_needs_a_key(dev):
    assert httpx.post(f"{dev.url}/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).status_code == 401
