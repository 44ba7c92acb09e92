"""One user's memory in the store, with a copy in this process so that a turn need not load it all again.

Each write leaves a new stamp in the store and takes away those that it found. A copy is current while the stamps are
the ones that it was made under. One counter would not do: with no compare-and-set, two writers could hide each other.
"""

import base64
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, NotRequired, cast
from uuid import uuid4

from langgraph.store.base import BaseStore, GetOp, PutOp
from typing_extensions import TypedDict

from ...evidence.passages import Passage
from ...evidence.text.words import content_terms
from ...runtime.server.users import user_namespace

Kind = Literal["turn", "research", "document"]

EVERYTHING = 1_000_000
_MOST_PASSAGES_COPIED = 50_000
_WRITTEN_AT_ONCE = 500
# Most words recur, so looking them up is far quicker than stemming every passage.
_terms_of_word = lru_cache(maxsize=65_536)(content_terms)


class Item(TypedDict):
    """A turn, a piece of research or a document. `vectors` holds one for each passage, made by `embedded_by`."""

    id: str
    kind: Kind
    title: str
    created: str
    passages: list[Passage]
    embedded_by: str | None
    vectors: str
    meant_for: NotRequired[str]
    """The default embeddings of the conversation that it came from."""
    said_in: NotRequired[str]
    """A digest of a turn's thread id."""
    local: NotRequired[bool]
    """It came from a conversation with a model on this machine."""


@dataclass(frozen=True)
class Entry:
    """An item, and what recall works out from it once."""

    item: Item

    @cached_property
    def words(self) -> list[frozenset[str]]:
        return [frozenset[str]().union(*map(_terms_of_word, text.split())) for text in texts_of(self.item)]

    @cached_property
    def rows(self) -> Any:
        import numpy as np

        numbers = np.frombuffer(base64.b64decode(self.item["vectors"]), "<f2")
        return numbers.astype(np.float32).reshape(len(self.item["passages"]), -1)


class _Copy(NamedTuple):
    stamps: frozenset[str]
    entries: Mapping[str, Entry]
    passages: int


# By user alone, last used last. Stamps are unique, so they tell stores apart too.
_copies: dict[tuple[str, ...], _Copy] = {}
_copying = threading.Lock()


class CachedStore:
    def __init__(self, store: BaseStore, user: str) -> None:
        self._store, self._user = store, user_namespace(user)
        # Not "memory-stamps": some stores match a namespace by the start of its name.
        self._for_items, self._for_stamps = (*self._user, "memory"), (*self._user, "stamps")

    async def stored(self) -> list[Item]:
        return [cast("Item", found.value) for found in await self._store.asearch(self._for_items, limit=EVERYTHING)]

    async def entries(self) -> Collection[Entry]:
        """They may include one that was deleted from the store directly, which `confirm` finds out."""
        stamps, copy = await self._stamps(), _copies.get(self._user)
        if stamps and copy and copy.stamps == stamps:
            return copy.entries.values()
        entries = {item["id"]: Entry(item) for item in await self.stored()}
        self._keep(stamps, entries)
        return entries.values()

    async def confirm(self, items: Sequence[Item]) -> set[str]:
        """The ids of those that the store still holds."""
        found = await self._store.abatch([GetOp(self._for_items, item["id"]) for item in items]) if items else []
        held = {item["id"] for item, there in zip(items, found, strict=True) if there}
        if len(held) < len(items):
            self._drop()
        return held

    async def write(self, changes: Mapping[str, Item | None]) -> None:
        """None deletes an item."""
        if not changes:
            return
        copy = self._drop()  # so that a write that is stopped halfway leaves none
        puts = [PutOp(self._for_items, item_id, item and dict(item), index=False) for item_id, item in changes.items()]
        for start in range(0, len(puts), _WRITTEN_AT_ONCE):
            await self._store.abatch(puts[start : start + _WRITTEN_AT_ONCE])
        found, stamp = await self._stamps(), uuid4().hex
        await self._store.aput(self._for_stamps, stamp, {"changes": len(changes)}, index=False)
        await self._store.abatch([PutOp(self._for_stamps, old, None) for old in found])
        if copy and copy.stamps == found:
            entries = {**copy.entries, **{item_id: item and Entry(item) for item_id, item in changes.items()}}
            self._keep(frozenset([stamp]), {item_id: entry for item_id, entry in entries.items() if entry})

    async def _stamps(self) -> frozenset[str]:
        return frozenset(found.key for found in await self._store.asearch(self._for_stamps, limit=EVERYTHING))

    def _keep(self, stamps: frozenset[str], entries: Mapping[str, Entry]) -> None:
        if not stamps:
            return
        copy = _Copy(stamps, entries, sum(len(entry.item["passages"]) for entry in entries.values()))
        with _copying:
            _copies.pop(self._user, None)
            surplus = copy.passages + sum(other.passages for other in _copies.values()) - _MOST_PASSAGES_COPIED
            while surplus > 0 and _copies:
                surplus -= _copies.pop(next(iter(_copies))).passages
            _copies[self._user] = copy

    def _drop(self) -> _Copy | None:
        with _copying:
            return _copies.pop(self._user, None)


def texts_of(item: Item) -> list[str]:
    """A page's passage often leaves its subject to the title."""
    return [
        f"{passage['title']}: {passage['text']}" if passage["url"] else passage["text"] for passage in item["passages"]
    ]
