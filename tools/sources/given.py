"""The pages that the user named, as a source. They stand beside the results of every search."""

from collections.abc import Sequence

from ...evidence.passages import Page
from ...runtime.errors import CallFailed
from ...runtime.text import describe, one_line
from ...runtime.workers.loop import gather
from ..web.pages import PageReader
from .source import Coverage, Scope, Source


class GivenPages(Source):
    name = "the user's pages"

    def __init__(self, urls: Sequence[str], reader: PageReader) -> None:
        self._urls, self._reader = urls, reader

    async def prepare(self) -> Coverage:
        results = await gather(*map(self._fetch, self._urls))
        titles = "; ".join(one_line(result.title or result.url, 100) for result in results if isinstance(result, Page))
        problems = [result for result in results if isinstance(result, str)]
        return Coverage(f"{self.name}: {titles or 'none could be read'}", problems)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return [result for result in await gather(*map(self._fetch, self._urls)) if isinstance(result, Page)]

    async def read(self, url: str) -> Page:
        return await self._reader.read(url, named_by_user=True)

    async def _fetch(self, url: str) -> Page | str:
        try:
            return await self.read(url)
        except CallFailed as error:
            return describe(error if url in str(error) else f"{url}: {error}")
