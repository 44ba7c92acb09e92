"""The sources and tools of a graph: those given to its factory, and those that flags and the environment ask for."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import cast

from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from .folder import Folder
from .mcp import mcp_tools
from .named import load_named
from .retriever import Retriever
from .searxng import SearXNG
from .source import Source
from .tavily import Tavily

GivenSource = Source | BaseRetriever

HOW_TO_ADD_A_SOURCE = (
    "Give a folder (--docs or FANFOLD_DOCS), set TAVILY_API_KEY, or use --web tavily with no key or --web searxng."
)
NOTHING_TO_SEARCH = f"There is nothing to search. {HOW_TO_ADD_A_SOURCE}"
_BUILT_IN_TOOLS = ("search", "read")


def configured_sources(
    operator: Operator, given: Sequence[GivenSource] | None = None, *, has_attachments: bool = False
) -> list[Source]:
    """Someone who names their own material may not want their question on the web, so that takes `web` as well."""
    if isinstance(cast("object", given), GivenSource):
        raise UsageError("`sources` is a list. Put the source in brackets.")
    if given is not None:
        return [as_source(source) for source in given]
    sources: list[Source] = [Folder(path, home=operator.home) for path in operator.docs]
    sources += [as_source(cast("GivenSource", load_named(reference))) for reference in operator.source]
    has_own_material = sources or has_attachments or operator.mcp_tools
    if operator.web == "searxng":
        sources.append(SearXNG(operator.searxng_url))
    elif operator.web == "tavily" or (not has_own_material and os.environ.get("TAVILY_API_KEY")):
        sources.append(Tavily(url=operator.tavily_url, keyless=True))
    return sources


def as_source(given: GivenSource) -> Source:
    if isinstance(given, BaseRetriever):
        return Retriever(given)
    if not isinstance(cast("object", given), Source):
        raise UsageError(f"A {type(given).__name__} is not a source. Give a Source, a Folder or a LangChain retriever.")
    return given


async def configured_tools(given: Sequence[BaseTool], operator: Operator) -> list[BaseTool]:
    """A tool called `search` or `read` is renamed, so that the built-in one does not hide it."""
    tools = [*given, *await mcp_tools(operator)]
    if odd := [type(tool).__name__ for tool in tools if not isinstance(cast("object", tool), BaseTool)]:
        raise UsageError(f"A {odd[0]} is not a LangChain tool. Wrap it with langchain_core.tools.tool.")
    tools = [t.model_copy(update={"name": f"{t.name}_tool"}) if t.name in _BUILT_IN_TOOLS else t for t in tools]
    if doubled := [name for name, count in Counter(tool.name for tool in tools).items() if count > 1]:
        raise UsageError(f"Two tools are named {doubled[0]}. Rename one.")
    return tools
