"""LangGraph's SQLite checkpointer, with each call made in one trip to a thread of its own.

AsyncSqliteSaver goes to its thread and back for every statement, and holds its lock while it waits for the event loop.
On a busy loop, parallel workers then queue for that lock.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from .database import CheckedSerializer

T = TypeVar("T")


class ThreadedSqliteSaver(SqliteSaver):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, serde=CheckedSerializer())
        # Not the loop's own threads, where a checkpoint would wait behind the reading of large documents.
        self._thread = ThreadPoolExecutor(1, "checkpoints")

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> Any:
        return await self.in_turn(self.get_tuple, *args, **kwargs)

    async def aget_delta_channel_history(self, *args: Any, **kwargs: Any) -> Any:
        return await self.in_turn(self.get_delta_channel_history, *args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await self.in_turn(lambda: list(self.list(*args, **kwargs))):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await self.in_turn(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await self.in_turn(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await self.in_turn(self.delete_thread, thread_id)

    async def in_turn(self, work: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        return await asyncio.wrap_future(self._thread.submit(work, *args, **kwargs))

    async def aclose(self) -> None:
        """A write that is under way ends first, even if its caller was cancelled."""
        await self.in_turn(self.conn.close)
        self._thread.shutdown(wait=False)
