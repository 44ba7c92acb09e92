"""Any LangChain retriever as a source."""

import asyncio

from langchain_core.retrievers import BaseRetriever

from ...evidence.passages import Page
from .records import document_pages
from .source import Scope, Source


class Retriever(Source):
    def __init__(self, retriever: BaseRetriever) -> None:
        self._retriever = retriever
        self.name = retriever.get_name()

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return await asyncio.to_thread(document_pages, await self._retriever.ainvoke(query), scope)
