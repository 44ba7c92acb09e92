"""The tools of one subagent, as LangChain tools: search, read, find in files, and those that the operator named."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urldefrag
from uuid import uuid4

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, ValidationError

from ...evidence.passages import Page, Passage, cut_page
from ...evidence.urls import url_key
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.meter import Meter
from ...runtime.settings import Operator, Settings
from ...runtime.text import describe, paragraphs
from ...runtime.workers.computing import compute
from ...runtime.workers.loop import gather
from ..web.download import OutOfScope
from ..web.pages import PageReader
from ..web.recent import RecentPages
from .calls import as_failed_call, call_tool
from .configured import configured_tools
from .folder import Folder
from .meaning import alike
from .records import tool_pages
from .results import admitted, check_length, is_web_url, urls_in
from .source import Scope, Source

T = TypeVar("T")

FIND = "find_in_files"

# A search waits this long for a result's page, then makes do with its snippet.
_RESULT_SECONDS, _RESULT_SECONDS_IN_BROWSER = 10, 45
# What a site shows in place of its page. The snippet is then all that there is.
_NOTICE = re.compile(r"javascript|cookie|captcha|redirect", re.IGNORECASE)
_NOTICE_CHARACTERS = 500


class _Search(BaseModel):
    query: str


class _Read(BaseModel):
    url: str
    source: int | None


class _Find(BaseModel):
    files: str
    phrases: list[str]
    page: int


@dataclass
class Retrieved:
    """`origins` gives, by URL, the place of the source that can read a page again. A failure is never "no hits".

    A call gives `pages` to choose from, or `passages` to show as they are. `guidance` says how to get more.
    """

    pages: list[Page] = field(default_factory=list[Page])
    origins: dict[str, int] = field(default_factory=dict[str, int])
    errors: list[str] = field(default_factory=list[str])
    passages: list[Passage] = field(default_factory=list[Passage])
    guidance: str = ""
    alike: list[list[tuple[str, int]]] = field(default_factory=list[list[tuple[str, int]]])
    """For each folder, the URL and the place of the passages that are nearest to the query in meaning."""


@dataclass(frozen=True)
class Toolbox:
    """`tools` are those given to the graph's factory. The operator's MCP tools join them here."""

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
        distinct: dict[str, Page] = {}
        for page in found.pages:
            try:
                # A folder has limits of its own.
                if not page.url.startswith("file:"):
                    check_length(page.title or page.url, page.text)
            except CallFailed as error:
                found.errors.append(describe(error))
                continue
            if (key := url_key(page.url)) not in distinct or distinct[key].partial:
                distinct[key] = page
            elif "#" in page.url + distinct[key].url and page.text not in distinct[key].text:
                # An index of sections gives each its own anchor, and they are parts of one page.
                first, address = distinct[key], urldefrag(distinct[key].url).url
                distinct[key] = replace(first, url=address, text=paragraphs(first.text, page.text))
                found.origins |= {address: found.origins[first.url]} if first.url in found.origins else {}
        return replace(found, pages=await compute(lambda: list(map(self._cut_once, distinct.values()))))

    def _cut_once(self, page: Page) -> Page:
        known = self.recent.get(page.url)
        if known and (known.title, known.text, known.published) == (page.title, page.text, page.published):
            page = known
        return self.recent.keep(cut_page(page))

    async def _dispatch(self, name: str, arguments: dict[str, Any]) -> Retrieved:
        built_in = {"search": (self._search, _Search), "read": (self._read, _Read), FIND: (self._find, _Find)}
        if name not in built_in:
            return await self._call(name, arguments)
        body, schema = built_in[name]
        try:
            return await StructuredTool(name=name, coroutine=body, args_schema=schema).ainvoke(arguments)
        except ValidationError:
            raise CallFailed(f"{name} takes these arguments: {', '.join(schema.model_fields)}") from None

    async def _search(self, query: str) -> Retrieved:
        found = Retrieved()

        async def ask(place: int, source: Source) -> list[Page]:
            try:
                results = await self._paid(source, lambda: source.search(query, self.scope))
                pages = admitted(source.name, results, self.scope)
            except BudgetSpent:
                raise
            except CallFailed as error:
                found.errors.append(describe(error))
                return []
            if isinstance(source, Folder):
                nearest = await alike(source, query, self.settings, self.operator, self.meter)
                found.alike.append([(page.url, index) for page, index in nearest])
                pages += [page for page, _ in nearest]
            if source.fetch_results:
                pages = [page for page in await gather(*map(self._whole, pages)) if page]
            found.origins.update({page.url: place for page in pages if not page.url.startswith("tool:")})
            return pages

        found.pages = [
            page for pages in await gather(*map(ask, range(len(self.sources)), self.sources)) for page in pages
        ]
        return found

    async def _whole(self, result: Page) -> Page | None:
        """A result that redirects out of scope is dropped, since its snippet is that other site's text."""
        seconds = min(
            _RESULT_SECONDS_IN_BROWSER if self.operator.browser else _RESULT_SECONDS, self.settings.tool_timeout
        )
        hurried = self.settings.model_copy(update={"tool_timeout": seconds, "max_retries": 0})
        with suppress(CallFailed):
            try:
                page = await PageReader(self.scope, self.recent, hurried, self.operator).read(result.url)
            except OutOfScope:
                return None
            is_notice = len(page.text) < _NOTICE_CHARACTERS and _NOTICE.search(page.text)
            text = paragraphs(result.text, page.text) if is_notice else page.text
            return replace(result, title=result.title or page.title, text=text, partial=False)
        return result

    async def _read(self, url: str, source: int | None) -> Retrieved:
        if source is None and not re.match(r"[a-z]+:(?! )", url):
            return await self._read_file(url)
        page = self.recent.get(url)
        if not page and source is not None and source < len(self.sources):
            origin = self.sources[source]
            if origin.fetch_results and is_web_url(url):
                page = await PageReader(self.scope, self.recent, self.settings, self.operator).read(url)
            elif result := await self._paid(origin, lambda: origin.read(url)):
                page = next(iter(admitted(origin.name, [result], self.scope)), None)
        if not page:
            raise CallFailed("no more of that source can be read")
        return Retrieved([page])

    async def _read_file(self, path: str) -> Retrieved:
        for place, folder in self._folders.items():
            if page := await self._paid(folder, partial(folder.read_path, path)):
                return Retrieved([page], {page.url: place})
        raise CallFailed(f"no file that could be read has the path {path}")

    async def _find(self, files: str, phrases: list[str], page: int) -> Retrieved:
        if not self._folders:
            raise CallFailed("there are no files to look through, so use search")
        found = Retrieved()
        for place, folder in self._folders.items():
            passages, pages = await self._paid(folder, partial(folder.find, files, phrases, page))
            found.passages += passages
            found.origins |= {passage["url"]: place for passage in passages if passage["url"].startswith("file:")}
            if page < pages:
                found.guidance = f'This is page {page} of {pages}. For the next, add "page": {page + 1}.'
        return found

    @property
    def _folders(self) -> dict[int, Folder]:
        return {place: source for place, source in enumerate(self.sources) if isinstance(source, Folder)}

    async def _call(self, name: str, arguments: dict[str, Any]) -> Retrieved:
        tools = await configured_tools(self.tools, self.operator)
        if not (tool := next((tool for tool in tools if tool.name == name), None)):
            raise CallFailed(f"there is no tool named {name}")
        given = json.dumps(arguments, ensure_ascii=False, sort_keys=True)
        named = [
            *urls_in(given),
            *(value for value in arguments.values() if isinstance(value, str) and " " not in value),
        ]
        if not all(map(self.scope.admits_url, named)):
            raise CallFailed(f"{name} was not called: that address is outside the domains that this run may read")
        output = await call_tool(name, lambda: _output_of(tool, arguments), self.settings)
        with as_failed_call(name):
            pages, withheld = await asyncio.to_thread(
                tool_pages, f"{name} {given}", output, self.scope, list(arguments.values())
            )
        problem = f"{name} returned text that names a site outside this run's domains, so it was withheld"
        errors = [problem] if withheld else []
        return Retrieved(admitted(name, pages, self.scope), errors=errors)

    async def _paid(self, source: Source, call: Callable[[], Awaitable[T]]) -> T:
        async def attempt() -> T:
            credits = source.credits_per_call
            async with self.meter.searching(credits, credits * self.operator.credit_price):
                return await call()

        # A folder may have to finish indexing the files that are asked for, which takes as long as it takes.
        return await call_tool(source.name, attempt, self.settings, timed=not isinstance(source, Folder))


async def _output_of(tool: BaseTool, arguments: dict[str, Any]) -> object:
    # A tool that handled its own error would return the message as if it were evidence.
    tool = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
    if tool.response_format == "content":
        return await tool.ainvoke(arguments)
    # Only a tool call brings the artifact, but it would turn Documents in plain content into their repr.
    return await tool.ainvoke(ToolCall(type="tool_call", name=tool.name, args=arguments, id=uuid4().hex))
