"""One user's long-term memory, on any LangGraph store.

Vectors are kept in the items, not in the store's own index. So no store needs setting up, text is saved even while
the embedding endpoint is down, and a change of embedding model loses nothing.
"""

import asyncio
import base64
import hashlib
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from langgraph.store.base import BaseStore

from ...evidence.passages import Passage
from ...evidence.text.rarity import rarity
from ...evidence.text.words import content_terms
from ...llm.embeddings import Embedder
from ...runtime.text import one_line
from .cached_store import CachedStore, Entry, Item, Kind, texts_of

DEFAULT_USER = "default"
_LEAST_SIMILARITY = 0.15
_MOST_RECALLED = 12
_EMBEDDED_AT_ONCE = 128
_QUERY_CHARACTERS = 2_000


def digest(text: str, length: int = 12) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def new_item(key: str, kind: Kind, title: str, passages: Sequence[Passage]) -> Item:
    return Item(
        id=digest(key),
        kind=kind,
        title=one_line(title, 200),
        created=datetime.now(UTC).isoformat(),
        passages=list(passages),
        embedded_by=None,
        vectors="",
    )


class Memory:
    """With no `embedder` it recalls by words, not by meaning.

    One that is there `by_default` is sent only what its provider has had in a conversation anyway.
    All that is added to a `local` one is marked so, which lets `recall` leave it out for hosted models.
    """

    def __init__(
        self,
        store: BaseStore,
        user: str,
        embedder: Embedder | None = None,
        *,
        by_default: bool = False,
        local: bool = False,
    ) -> None:
        self._stored, self._embedder, self._by_default = CachedStore(store, user), embedder, by_default
        self.local = local

    async def items(self) -> list[Item]:
        """Newest first."""
        return sorted(await self._stored.stored(), key=lambda item: item["created"], reverse=True)

    async def add(self, key: str, kind: Kind, title: str, passages: Sequence[Passage], *, said_in: str = "") -> None:
        """Replaces whatever was added under the same `key`."""
        if passages:
            item = new_item(key, kind, title, passages)
            if said_in:
                item["said_in"] = said_in
            if self._embedder and self._by_default:
                item["meant_for"] = self._embedder.name
            await self.add_all([item])

    async def add_all(self, items: list[Item]) -> None:
        """If embedding fails, the rest are saved without vectors, which later turns make."""
        if self.local:
            items = [{**item, "local": True} for item in items]
        saved, items = {item["id"]: item for item in items}, self._to_embed(items)
        try:
            while items:
                batch, items = _first_batch(items)
                saved |= {item["id"]: item for item in await self._embedded(batch)}
        finally:
            await self._stored.write(saved)

    async def load(self) -> None:
        """Does ahead of time what the first recall would have to."""
        entries = await self._stored.entries()
        if not self._embedder:
            await asyncio.to_thread(_word_scores, "", list(entries))

    async def forget(self, ids: Collection[str]) -> None:
        await self._stored.write(dict.fromkeys(ids))

    async def recall(
        self,
        query: str,
        admits: Callable[[str], bool] | None = None,
        without: Collection[str] = (),
        *,
        with_local: bool = True,
    ) -> list[Passage]:
        """The best passages first, leaving out URLs that `admits` refuses and the items whose ids are in `without`."""
        entries = [entry for entry in await self._stored.entries() if entry.item["id"] not in without]
        entries = [entry for entry in entries if with_local or not entry.item.get("local")]
        if not entries:
            return []
        entries.sort(key=lambda entry: entry.item["created"], reverse=True)
        scores = await self._scores(query[:_QUERY_CHARACTERS], entries)
        best: dict[tuple[str, str], tuple[Item, Passage]] = {}
        for item, passage in _best_first(entries, scores):
            if len(best) == _MOST_RECALLED:
                break
            if not (admits and passage["url"]) or admits(passage["url"]):
                best.setdefault((passage["url"], passage["text"]), (item, passage))
        held = await self._stored.confirm(list({item["id"]: item for item, _ in best.values()}.values()))
        return [passage for item, passage in best.values() if item["id"] in held]

    async def _scores(self, query: str, entries: list[Entry]) -> list[float]:
        if not (embedder := self._embedder):
            return await asyncio.to_thread(_word_scores, query, entries)
        name = embedder.name
        renewed = await self._catch_up(self._to_embed([entry.item for entry in entries]))
        entries = [renewed.get(entry.item["id"], entry) for entry in entries]
        by_meaning = await asyncio.to_thread(_similarities, await embedder.query(query), entries, name)
        waiting = [entry.item["embedded_by"] != name for entry in entries for _ in entry.item["passages"]]
        if not any(waiting):
            return by_meaning
        # What is not embedded yet goes by its words, with the best match level with the best by meaning.
        by_words = await asyncio.to_thread(_word_scores, query, entries)
        scale = max(*by_meaning, _LEAST_SIMILARITY) / (max(by_words) or 1)
        scores = zip(waiting, by_words, by_meaning, strict=True)
        return [words * scale if waits else meaning for waits, words, meaning in scores]

    def _to_embed(self, items: list[Item]) -> list[Item]:
        name = self._embedder.name if self._embedder else None
        stale = (item for item in items if item["embedded_by"] != name)
        return [item for item in stale if not self._by_default or item.get("meant_for") == name]

    async def _catch_up(self, stale: list[Item]) -> dict[str, Entry]:
        """Embeds some of what another model embedded, or none did, so that no one turn waits for all of it."""
        batch = await self._embedded(_first_batch(stale)[0])
        held = await self._stored.confirm(batch)  # one may have been forgotten meanwhile
        await self._stored.write({item["id"]: item for item in batch if item["id"] in held})
        return {item["id"]: Entry(item) for item in batch}

    async def _embedded(self, items: list[Item]) -> list[Item]:
        if not (self._embedder and items):
            return items
        vectors = iter(await self._embedder.documents([text for item in items for text in texts_of(item)]))
        packed = await asyncio.to_thread(lambda: [_packed([next(vectors) for _ in item["passages"]]) for item in items])
        name = self._embedder.name
        return [{**item, "vectors": own, "embedded_by": name} for item, own in zip(items, packed, strict=True)]


def _first_batch(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """As many as one request to the embedding model should take, and the rest."""
    counts = accumulate(len(item["passages"]) for item in items)
    end = next((place for place, count in enumerate(counts, 1) if count >= _EMBEDDED_AT_ONCE), len(items))
    return items[:end], items[end:]


def _best_first(entries: Sequence[Entry], scores: list[float]) -> Iterator[tuple[Item, Passage]]:
    """`scores` has one for each passage of each entry. Those that score nothing are left out."""
    starts = list(accumulate((len(entry.item["passages"]) for entry in entries), initial=0))
    scoring = (place for place, score in enumerate(scores) if score > 0)
    for place in sorted(scoring, key=scores.__getitem__, reverse=True):
        item = entries[number := bisect_right(starts, place) - 1].item
        yield item, item["passages"][place - starts[number]]


def _word_scores(query: str, entries: Sequence[Entry]) -> list[float]:
    """The rarer a word that a text shares with the query, the more it counts."""
    wanted, own = content_terms(query), [words for entry in entries for words in entry.words]
    shared = {place: wanted & words for place, words in enumerate(own) if not wanted.isdisjoint(words)}
    holding = Counter(term for words in shared.values() for term in words)
    weights = {term: rarity(count, len(own)) for term, count in holding.items()}
    scores = [0.0] * len(own)
    for place, found in shared.items():
        scores[place] = sum(map(weights.__getitem__, found)) / math.log(3 + len(own[place]))
    return scores


def _unit(vectors: Any) -> Any:
    import numpy as np

    rows = np.array(vectors, np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def _packed(vectors: list[list[float]]) -> str:
    return base64.b64encode(_unit(vectors).astype("<f2").tobytes()).decode()


def _similarities(query: list[float], entries: Sequence[Entry], model: str) -> list[float]:
    """How far each passage's cosine is above the least that counts. Those not yet embedded by `model` fall short."""
    import numpy as np

    wanted = _unit(query)
    cosines = [
        entry.rows @ wanted
        if entry.item["embedded_by"] == model and entry.rows.shape[1] == len(query)
        else np.zeros(len(entry.item["passages"]))
        for entry in entries
    ]
    return (np.concatenate(cosines) - _LEAST_SIMILARITY).tolist()
