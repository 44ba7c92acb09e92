"""One user's long-term memory, on any LangGraph store.

Vectors are kept in the items, not in the store's own index. So no store needs setting up, text is saved even while
the embedding endpoint is down, and a change of embedding model loses nothing.
"""

import asyncio
import base64
import hashlib
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal, cast

from langgraph.store.base import BaseStore
from typing_extensions import TypedDict

from ..evidence.passages import Passage
from ..evidence.ranking import terms
from ..evidence.support.languages import FUNCTION_WORDS
from ..llm.embeddings import Embedder
from ..runtime.text import one_line
from ..runtime.users import user_namespace

Kind = Literal["turn", "research", "document"]

DEFAULT_USER = "default"
EVERYTHING = 1_000_000
_LEAST_SIMILARITY = 0.15
_MOST_RECALLED = 12
_CAUGHT_UP_AT_ONCE = 128
_QUERY_CHARACTERS = 2_000
_STOP_TERMS = frozenset(terms(" ".join(FUNCTION_WORDS["english"])))


class Item(TypedDict):
    """A turn, a piece of research or a document. `vectors` holds one for each passage, made by `embedded_by`."""

    id: str
    kind: Kind
    title: str
    created: str
    passages: list[Passage]
    embedded_by: str | None
    vectors: str


def digest(text: str, length: int = 12) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


class Memory:
    """With no `embedder` it recalls by words, not by meaning."""

    def __init__(self, store: BaseStore, user: str, embedder: Embedder | None = None) -> None:
        self._store, self._namespace, self._embedder = store, (*user_namespace(user), "memory"), embedder

    async def items(self) -> list[Item]:
        """Newest first."""
        found = await self._store.asearch(self._namespace, limit=EVERYTHING)
        return sorted((cast("Item", item.value) for item in found), key=lambda item: item["created"], reverse=True)

    async def add(self, key: str, kind: Kind, title: str, passages: Sequence[Passage]) -> None:
        """Replaces whatever was added under the same `key`."""
        if not passages:
            return
        created = datetime.now(UTC).isoformat()
        item = Item(
            id=digest(key),
            kind=kind,
            title=one_line(title, 200),
            created=created,
            passages=list(passages),
            embedded_by=None,
            vectors="",
        )
        try:
            await self._embed([item])
        finally:
            await self._save(item)

    async def forget(self, ids: Collection[str]) -> None:
        await asyncio.gather(*(self._store.adelete(self._namespace, item_id) for item_id in ids))

    async def recall(
        self, query: str, admits: Callable[[str], bool] | None = None, without: Collection[str] = ()
    ) -> list[Passage]:
        """The best passages first, leaving out URLs that `admits` refuses and the items whose ids are in `without`."""
        items = [item for item in await self.items() if item["id"] not in without]
        scores = await self._scores(query[:_QUERY_CHARACTERS], items) if items else []
        passages = [passage for item in items for passage in item["passages"]]
        best: dict[tuple[str, str], Passage] = {}
        for score, passage in sorted(zip(scores, passages, strict=True), key=lambda pair: -pair[0]):
            if score <= 0 or len(best) == _MOST_RECALLED:
                break
            if not (admits and passage["url"]) or admits(passage["url"]):
                best.setdefault((passage["url"], passage["text"]), passage)
        return list(best.values())

    async def _scores(self, query: str, items: list[Item]) -> list[float]:
        if not (embedder := self._embedder):
            return await asyncio.to_thread(_word_scores, query, [text for item in items for text in _texts(item)])
        await self._catch_up([item for item in items if item["embedded_by"] != embedder.name])
        return await asyncio.to_thread(_similarities, await embedder.query(query), items, embedder.name)

    async def _catch_up(self, stale: list[Item]) -> None:
        """Embeds some of what another model embedded, or none did, so that no one turn waits for all of it."""
        batch: list[Item] = []
        while stale and sum(len(item["passages"]) for item in batch) < _CAUGHT_UP_AT_ONCE:
            batch.append(stale.pop(0))
        await self._embed(batch)
        for item in batch:
            if await self._store.aget(self._namespace, item["id"]):  # or it was forgotten meanwhile
                await self._save(item)

    async def _embed(self, items: list[Item]) -> None:
        if self._embedder and items:
            vectors = iter(await self._embedder.documents([text for item in items for text in _texts(item)]))
            for item in items:
                item["vectors"] = await asyncio.to_thread(_packed, [next(vectors) for _ in item["passages"]])
                item["embedded_by"] = self._embedder.name

    async def _save(self, item: Item) -> None:
        await self._store.aput(self._namespace, item["id"], dict(item), index=False)


def _texts(item: Item) -> list[str]:
    """A page's passage often leaves its subject to the title."""
    return [
        f"{passage['title']}: {passage['text']}" if passage["url"] else passage["text"] for passage in item["passages"]
    ]


@lru_cache(maxsize=4_096)
def _content_terms(text: str) -> frozenset[str]:
    """Cached, because every turn scores the same passages again."""
    return frozenset(terms(text)) - _STOP_TERMS


def _word_scores(query: str, texts: Sequence[str]) -> list[float]:
    """The rarer a word that a text shares with the query, the more it counts."""
    wanted, own = _content_terms(query), list(map(_content_terms, texts))
    shared = [wanted & words for words in own]
    holding = Counter(term for words in shared for term in words)
    rarity = {term: math.log(1 + len(texts) / count) for term, count in holding.items()}
    return [
        sum(map(rarity.__getitem__, found)) / math.log(3 + len(words)) for found, words in zip(shared, own, strict=True)
    ]


def _unit(vectors: Any) -> Any:
    import numpy as np

    rows = np.array(vectors, np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def _packed(vectors: list[list[float]]) -> str:
    return base64.b64encode(_unit(vectors).astype("<f2").tobytes()).decode()


def _similarities(query: list[float], items: Sequence[Item], model: str) -> list[float]:
    """How far each passage's cosine is above the least that counts. Those not yet embedded by `model` score 0."""
    import numpy as np

    wanted, scores = _unit(query), list[float]()
    for item in items:
        rows = np.frombuffer(base64.b64decode(item["vectors"]), "<f2")
        if item["embedded_by"] == model and rows.size == len(item["passages"]) * len(query):
            scores += (rows.reshape(-1, len(query)) @ wanted - _LEAST_SIMILARITY).tolist()
        else:
            scores += [0.0] * len(item["passages"])
    return scores
