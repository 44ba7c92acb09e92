"""The pages that the user named, as a source. They stand beside the results of every search."""

from collections.abc import Sequence
from dataclasses import replace

from ...evidence.passages import Page
from ...evidence.urls import without_keys
from ...runtime.errors import CallFailed
from ...runtime.text import describe, one_line
from ...runtime.workers.loop import gather
from ..web.pages import PageReader
from .source import Coverage, Scope, Source


class GivenPages(Source):
    name = "the user's pages"

    def __init__(self, urls: Sequence[str], reader: PageReader) -> None:
        self._urls, self._reader = urls, reader
        self._with_keys = {without_keys(url): url for url in urls}

    async def prepare(self) -> Coverage:
        results = await gather(*map(self._fetch, self._urls))
        titles = "; ".join(one_line(result.title or result.url, 100) for result in results if isinstance(result, Page))
        problems = [result for result in results if isinstance(result, str)]
        return Coverage(f"{self.name}: {titles or 'none could be read'}", problems)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return [result for result in await gather(*map(self._fetch, self._urls)) if isinstance(result, Page)]

    async def read(self, url: str) -> Page:
        page = await self._reader.read(self._with_keys.get(url, url), named_by_user=True)
        shown = without_keys(page.url)
        return page if shown == page.url else replace(page, url=shown, title=page.title.replace(page.url, shown))

    async def _fetch(self, url: str) -> Page | str:
        try:
            return await self.read(url)
        except CallFailed as error:
            return describe((str(error) if url in str(error) else f"{url}: {error}").replace(url, without_keys(url)))
