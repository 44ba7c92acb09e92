"""A source that searches the pages it was given."""

from collections.abc import Iterable

from ..evidence.text.rarity import bm25
from ..tools import Page, Scope, Source


class ScriptedSource(Source):
    """Returns up to five pages that share a word with the query, best first, or raises `error`."""

    name = "scripted pages"

    def __init__(self, pages: Iterable[Page] = (), *, error: Exception | None = None) -> None:
        self.pages, self.error = list(pages), error
        self.queries: list[str] = []

    async def search(self, query: str, scope: Scope) -> list[Page]:
        self.queries.append(query)
        if self.error:
            raise self.error
        scores = bm25(query, [f"{page.title} {page.text}" for page in self.pages])
        ranked = sorted(zip(scores, self.pages, strict=True), key=lambda item: -item[0])
        return [page for score, page in ranked[:5] if score]

    async def read(self, url: str) -> Page | None:
        return next((page for page in self.pages if page.url == url), None)
