"""The tools of MCP servers, as far as the operator names them."""

import asyncio
import json
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from langchain_core.tools import BaseTool
from pydantic import TypeAdapter, ValidationError

from ...runtime.errors import FatalError, UsageError
from ...runtime.settings import Operator
from ...runtime.text import describe
from ...runtime.workers.loop import gather
from .calls import root_cause

_START_SECONDS = 60
_SERVERS = TypeAdapter(dict[str, dict[str, Any]])
_CONNECTION_KEYS = ("command", "args", "env", "cwd", "headers")
# Each desktop client has its own spelling.
_URL_KEYS = ("url", "serverUrl", "httpUrl")

# By connection. A tool opens a session for each call, so it belongs to no run and no event loop.
_offered: dict[str, list[BaseTool]] = {}


async def mcp_tools(operator: Operator) -> list[BaseTool]:
    """A name is `tool`, or `server/tool` where two servers offer the same one."""
    if not operator.mcp_config:
        if operator.mcp_tools:
            raise UsageError("MCP tools are named, but no servers. Give --mcp-config or FANFOLD_MCP_CONFIG.")
        return []
    servers = await asyncio.to_thread(_read_config, operator.mcp_config)
    listings = await gather(*(_list_tools(server, connection) for server, connection in servers.items()))
    offered = {f"{server}/{tool.name}": tool for server, tools in zip(servers, listings, strict=True) for tool in tools}
    if not operator.mcp_tools:
        raise UsageError(f"No MCP tool is named. Give --mcp-tools or FANFOLD_MCP_TOOLS from: {', '.join(offered)}.")
    return [_named(name, offered) for name in dict.fromkeys(",".join(operator.mcp_tools).replace(",", " ").split())]


def _named(name: str, offered: dict[str, BaseTool]) -> BaseTool:
    matches = [full_name for full_name, tool in offered.items() if name in (full_name, tool.name)]
    if len(matches) != 1:
        problem = "More than one MCP server offers" if matches else "No MCP server offers"
        raise UsageError(f"{problem} {name!r}. Choose from: {', '.join(matches or offered)}.")
    return offered[matches[0]].model_copy(update={"name": name.replace("/", "_")})


def _read_config(path: Path) -> dict[str, dict[str, Any]]:
    """The `mcpServers` file of desktop clients and editors, or the adapter's own mapping."""
    try:
        import_module("langchain_mcp_adapters.tools")
    except ImportError:
        raise UsageError("MCP needs an extra: pip install 'fanfold[mcp]'.") from None
    try:
        config = TypeAdapter(dict[str, Any]).validate_python(json.loads(path.expanduser().read_bytes()))
        servers = _SERVERS.validate_python(config.get("mcpServers", config.get("servers", config)))
    except (OSError, ValueError) as error:
        # A validation error would quote the file, keys and all.
        cause = "it lists no servers" if isinstance(error, ValidationError) else describe(error)
        raise UsageError(f'Cannot read {path}: {cause}. It must be JSON: {{"mcpServers": {{NAME: ...}}}}.') from None
    return {name: _connection(server) for name, server in servers.items() if not server.get("disabled")}


def _connection(server: dict[str, Any]) -> dict[str, Any]:
    connection = {key: server[key] for key in _CONNECTION_KEYS if key in server}
    if "command" in server:
        return {"transport": "stdio", "args": [], **connection}
    url = next((server[key] for key in _URL_KEYS if key in server), None)
    kind = str(server.get("transport") or server.get("type") or ("sse" if str(url).endswith("/sse") else "http"))
    return {"transport": "http" if "http" in kind.lower() else kind, "url": url, **connection}


async def _list_tools(server: str, connection: dict[str, Any]) -> list[BaseTool]:
    from langchain_mcp_adapters.tools import load_mcp_tools

    if (key := json.dumps(connection)) not in _offered:
        try:
            async with asyncio.timeout(_START_SECONDS):
                _offered[key] = await load_mcp_tools(None, connection=cast("Any", connection))
        except Exception as error:  # each transport has errors of its own
            raise FatalError(
                f"The MCP server {server} failed: {describe(root_cause(error))}. Check its entry."
            ) from error
    return _offered[key]
