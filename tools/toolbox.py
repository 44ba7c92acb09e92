"""The tools of one subagent, as LangChain tools: search, read, and those that the operator named."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel

from ..evidence.passages import Page
from ..evidence.urls import url_key
from ..runtime.budget import Meter
from ..runtime.errors import BudgetSpent, CallFailed
from ..runtime.loop import gather
from ..runtime.settings import Operator, Settings
from ..runtime.text import describe
from .calls import call_tool
from .recent import RecentPages
from .source import Scope, Source

T = TypeVar("T")


class _Search(BaseModel):
    query: str


class _Read(BaseModel):
    url: str
    source: int | None


@dataclass
class Retrieved:
    """`origins` gives, by URL, the place of the source that can read a page again. A failure is never "no hits"."""

    pages: list[Page] = field(default_factory=list[Page])
    origins: dict[str, int] = field(default_factory=dict[str, int])
    errors: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class Toolbox:
    sources: Sequence[Source]
    tools: Sequence[BaseTool]
    scope: Scope
    recent: RecentPages
    settings: Settings
    operator: Operator
    meter: Meter

    async def run(self, name: str, arguments: dict[str, Any]) -> Retrieved:
        try:
            async with self.meter.until_deadline():
                found = await self._dispatch(name, arguments)
        except BudgetSpent:
            raise
        except CallFailed as error:
            return Retrieved(errors=[describe(error)])
        admitted: dict[str, Page] = {}
        for page in found.pages:
            if self.scope.admits(page):
                admitted.setdefault(url_key(page.url), self.recent.keep(page))
        return Retrieved(list(admitted.values()), found.origins, found.errors)

    async def _dispatch(self, name: str, arguments: dict[str, Any]) -> Retrieved:
        if built_in := {"search": (self._search, _Search), "read": (self._read, _Read)}.get(name):
            body, schema = built_in
            return await StructuredTool(name=name, coroutine=body, args_schema=schema).ainvoke(arguments)
        if not (tool := next((tool for tool in self.tools if tool.name == name), None)):
            raise CallFailed(f"there is no tool named {name}")
        output = await call_tool(name, lambda: tool.ainvoke(arguments), self.settings)
        return Retrieved(_as_pages(name, arguments, output))

    async def _search(self, query: str) -> Retrieved:
        found = Retrieved()

        async def ask(place: int, source: Source) -> Sequence[Page]:
            try:
                pages = await self._paid(source, lambda: source.search(query, self.scope))
            except BudgetSpent:
                raise
            except CallFailed as error:
                found.errors.append(describe(error))
                return []
            found.origins.update({page.url: place for page in pages})
            return pages

        found.pages = [
            page for pages in await gather(*map(ask, range(len(self.sources)), self.sources)) for page in pages
        ]
        return found

    async def _read(self, url: str, source: int | None) -> Retrieved:
        page = self.recent.get(url)
        if not page and source is not None and source < len(self.sources):
            origin = self.sources[source]
            page = await self._paid(origin, lambda: origin.read(url))
        if not page:
            raise CallFailed("no more of that source can be read")
        return Retrieved([page])

    async def _paid(self, source: Source, call: Callable[[], Awaitable[T]]) -> T:
        if credits := source.credits_per_call:
            self.meter.charge_search(credits, credits * self.operator.credit_price)
        return await call_tool(source.name, call, self.settings)


def _as_pages(name: str, arguments: dict[str, Any], output: object) -> list[Page]:
    """Output that names no address is cited as the call that produced it."""
    call = json.dumps(arguments, ensure_ascii=False, sort_keys=True)
    url = f"tool:{name}/{hashlib.sha256(call.encode()).hexdigest()[:8]}"
    return [Page(url, f"{name} {call}", output if isinstance(output, str) else json.dumps(output, default=str))]
