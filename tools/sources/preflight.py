"""Whether a run's sources and tools can be used, found out before the run."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass

from langchain_core.tools import BaseTool

from ...runtime.errors import CallFailed, FatalError, UsageError
from ...runtime.settings import Operator, Settings
from ...runtime.text import describe
from ...runtime.workers.loop import gather
from ..web.browser import find_browser
from .calls import call_tool, prepare
from .configured import NOTHING_TO_SEARCH, GivenSource, as_source, configured_tools
from .source import Scope, Source

_MOST_UNREADABLE_NAMED = 5


@dataclass(frozen=True)
class Check:
    """`detail` is one line: what was found, or the cause and the remedy."""

    name: str
    ok: bool
    detail: str


async def preflight(
    sources: Sequence[GivenSource],
    tools: Sequence[BaseTool] = (),
    operator: Operator | None = None,
    *,
    probe: Settings | None = None,
) -> list[Check]:
    """Spends nothing and calls no tool. With `probe`, each source also runs one search, under those settings."""
    operator = operator or Operator.load()
    checks = [check(source.name, _try_source(source, probe)) for source in map(as_source, sources)]
    if tools or operator.mcp_config or operator.mcp_tools:
        checks.append(check("tools", _list_tools(tools, operator)))
    missing = [] if checks else [Check("sources", False, NOTHING_TO_SEARCH)]
    if operator.browser:
        checks.append(check("browser", find_browser()))
    return [*missing, *await gather(*checks)]


async def check(name: str, attempt: Awaitable[str]) -> Check:
    try:
        return Check(name, True, describe(await attempt))
    except (UsageError, FatalError, CallFailed, OSError) as error:
        return Check(name, False, describe(error))


async def _try_source(source: Source, probe: Settings | None) -> str:
    coverage = await prepare(source)
    if probe and coverage.empty:
        raise UsageError(coverage.unreadable[0])
    if probe:
        await call_tool(source.name, lambda: source.search("weather", Scope()), probe)
    if not coverage.unreadable:
        return coverage.summary if coverage.summary != source.name else "answers a search" if probe else "ready"
    named = "; ".join(coverage.unreadable[:_MOST_UNREADABLE_NAMED])
    return f"{len(coverage.unreadable)} not read ({named}); {coverage.summary}"


async def _list_tools(tools: Sequence[BaseTool], operator: Operator) -> str:
    return ", ".join(tool.name for tool in await configured_tools(tools, operator))
