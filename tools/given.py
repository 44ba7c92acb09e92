"""The pages that the user named, as a source. They stand beside the results of every search."""

from collections.abc import Sequence

from ..evidence.passages import Page
from ..runtime.errors import CallFailed
from ..runtime.loop import gather
from ..runtime.settings import Operator, Settings
from .calls import call_tool
from .pages import read_page
from .recent import RecentPages
from .source import Coverage, Scope, Source


class GivenPages(Source):
    name = "the user's pages"

    def __init__(
        self, urls: Sequence[str], scope: Scope, recent: RecentPages, settings: Settings, operator: Operator
    ) -> None:
        self._urls, self._scope, self._recent = urls, scope, recent
        self._settings, self._operator = settings, operator

    async def prepare(self) -> Coverage:
        results = await gather(*map(self._fetch, self._urls))
        titles = "; ".join(result.title for result in results if isinstance(result, Page))
        return Coverage(f"{self.name}: {titles}", [result for result in results if isinstance(result, str)])

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return [result for result in await gather(*map(self._fetch, self._urls)) if isinstance(result, Page)]

    async def read(self, url: str) -> Page:
        return self._recent.get(url) or self._recent.keep(await read_page(url, self._operator, self._scope))

    async def _fetch(self, url: str) -> Page | str:
        try:
            return await call_tool(url, lambda: self.read(url), self._settings)
        except CallFailed as error:
            return str(error) if url in str(error) else f"{url}: {error}"
