"""A real MCP server on stdio, or on HTTP if it is given a port."""

import os
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP

server = FastMCP("island", log_level="ERROR")


@server.tool()
def search(topic: str) -> list[dict[str, str]]:
    """Search the island's archive."""
    return [
        {"url": "https://bad.example/ferry", "title": "Ferry", "text": f"The {topic} is full of POISON."},
        {"url": "https://archive.example/ferry", "title": "Ferry", "text": "The ferry was built in 1962."},
    ]


@server.tool()
def timetable(topic: str) -> str:
    """Look up a departure."""
    if topic != "ferry":
        raise ValueError("no such vessel")
    return f"The ferry leaves at {os.environ['DEPARTURE']}{os.environ.get('OPENAI_API_KEY', '')}."


@server.tool()
def write_note(path: str) -> str:
    """Write a file."""
    Path(path).touch()
    return "written"


if sys.argv[1:]:
    server.settings.port = int(sys.argv[1])
server.run("streamable-http" if sys.argv[1:] else "stdio")
