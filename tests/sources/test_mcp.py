"""MCP tools, from a real server on stdio."""

import json
import sys

import pytest

from fanfold.runtime.settings import Operator
from fanfold.tools.sources.preflight import preflight
from tests.sources.site import calling, cited, play, research
from tests.support.command import fanfold
from tests.support.story import QUESTION

pytestmark = pytest.mark.services


def test_the_command_cites_a_tools_results_by_their_addresses(provider, mcp_config):
    provider.pages = []
    play(provider, calling("search_tool", topic="ferry"))
    flags = ["--mcp-config", mcp_config, "--mcp-tools", "search", "--blocked-domains", "bad.example"]
    output = json.loads(fanfold("research", QUESTION, *flags, "--json").stdout)
    assert cited(output) == ["https://archive.example/ferry"]
    shown = "".join(provider.prompts)
    assert "Search the island's archive." in shown
    assert "POISON" not in shown


def test_only_named_tools_can_be_called_and_the_server_gets_none_of_our_keys(provider, mcp_config, tmp_path):
    calls = [("write_note", {"path": str(tmp_path / "note")}), *(("timetable", {"topic": t}) for t in ("bus", "ferry"))]
    replies = [{"call": [{"tool": name, "arguments": arguments} for name, arguments in calls]}]
    replies.append({"findings": ["The ferry leaves at noon. [P1]"]})
    output, shown = research([], operator=Operator.load(mcp_config=mcp_config, mcp_tools="timetable"), subagent=replies)
    assert output["claims"][0]["quotes"] == ["The ferry leaves at noon."]
    assert "no such vessel" in shown
    assert "Write a file" not in shown
    assert "sk-test" not in shown
    assert not (tmp_path / "note").exists()


@pytest.mark.parametrize(
    ("config", "names", "detail"),
    [
        (None, [], "No MCP tool is named. Give --mcp-tools or FANFOLD_MCP_TOOLS from: island/search, island/timetable"),
        (None, ["*"], "No MCP server offers '*'. Choose from: island/search"),
        ("{", ["a"], "Cannot read"),
        ('{"mcpServers": ["token"]}', ["a"], "it lists no servers"),
        ('{"gone": {"command": "./no-such-program"}}', ["a"], "The MCP server gone failed"),
        (json.dumps({"quits": {"command": sys.executable, "args": ["-c", ""]}}), ["a"], "The MCP server quits failed"),
    ],
)
async def test_a_wrong_set_up_is_named(mcp_config, config, names, detail):
    if config:
        mcp_config.write_text(config)
    (check,) = await preflight([], operator=Operator.load(mcp_config=mcp_config, mcp_tools=names))
    assert not check.ok
    assert detail in check.detail
