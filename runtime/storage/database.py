"""What storage needs of a database, whichever it is."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Generator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore

from ..errors import FatalError
from ..text import describe
from .contents import Contents

SET_UP_SECONDS = 60


class Locks(ABC):
    """Named locks among processes. One ends with the process that holds it, however that process dies."""

    def __init__(self) -> None:
        self._mine: set[str] = set()

    @asynccontextmanager
    async def held(self, name: str, seconds: float) -> AsyncGenerator[bool]:
        """Yields whether the lock was had within that time."""
        # Polling, because a session that waits inside PostgreSQL would deadlock the holder's CREATE INDEX.
        give_up = time.monotonic() + seconds
        while name in self._mine or not await self._try(name):
            if time.monotonic() >= give_up:
                yield False
                return
            await asyncio.sleep(0.05)
        self._mine.add(name)
        try:
            yield True
        finally:
            self._mine.discard(name)
            await self._release(name)

    @abstractmethod
    async def _try(self, name: str) -> bool: ...

    @abstractmethod
    async def _release(self, name: str) -> None: ...


@dataclass(frozen=True)
class Database:
    checkpointer: BaseCheckpointSaver[Any]
    store: BaseStore
    locks: Locks
    contents: Contents


class CheckedSerializer(JsonPlusSerializer):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        try:
            return super().loads_typed(data)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise FatalError(f"That run is damaged in the store ({describe(error)}). Start it again.") from None


@contextmanager
def reported(kinds: tuple[type[Exception], ...], place: str, remedy: str) -> Generator[None]:
    """A database's errors as one line, wherever in a command they come up."""
    try:
        yield
    except kinds as error:
        failure = FatalError(f"The store {place} cannot be used ({describe(error)}). {remedy}")
        for note in getattr(error, "__notes__", ()):
            failure.add_note(note)
        raise failure from None
