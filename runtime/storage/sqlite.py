"""The default store: one SQLite file."""

import asyncio
import sqlite3
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock, Timeout
from langgraph.store.base import GetOp, Op, PutOp, Result
from langgraph.store.sqlite.aio import AsyncSqliteStore
from pydantic_core import from_json

from ..errors import FatalError
from ..upstream import SQLITE_VALUES, stop_batching
from .contents import Contents
from .database import SET_UP_SECONDS, Database, Locks, reported
from .sqlite_saver import ThreadedSqliteSaver

_BUSY_SECONDS = 60
_REMEDY = "Check the disk, or move the file away to start a new store."


class _Store(AsyncSqliteStore):
    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads and writes never share a transaction, which would fail at once if another command wrote between."""
        ops = list(ops)
        transactions = [ops] if set(map(type, ops)) in ({GetOp}, {PutOp}) else [[op] for op in ops]
        try:
            return [result for batch in transactions for result in await AsyncSqliteStore.abatch(self, batch)]
        except ValueError as wrapper:
            raise wrapper.__context__ or wrapper from None

    async def aclose(self) -> None:
        await stop_batching(self)


class _FileLocks(Locks):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder, self._files = folder, dict[str, FileLock]()

    async def _try(self, name: str) -> bool:
        lock = FileLock(self._folder / name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._files[name] = lock
        return True

    async def _release(self, name: str) -> None:
        self._files.pop(name).release()


@asynccontextmanager
async def open_sqlite(home: Path) -> AsyncGenerator[Database]:
    path, locks = home / "fanfold.sqlite", _FileLocks(home / "locks")
    with reported((OSError,), f"in {home}", "Set FANFOLD_HOME to a folder that you can write to."):
        await asyncio.to_thread(home.mkdir, mode=0o700, parents=True, exist_ok=True)
        await asyncio.to_thread((home / "locks").mkdir, exist_ok=True)
    with reported((sqlite3.Error,), str(path), _REMEDY):
        async with locks.held("set-up", SET_UP_SECONDS) as held:
            if not held:
                raise FatalError(f"Another command is still setting up {path}. End it, or try again later.")
            if not await asyncio.to_thread(path.exists):
                await _create(path, locks)
        async with _connect(path, locks) as database:
            yield database


async def _create(path: Path, locks: Locks) -> None:
    """Under another name until it is whole, because a migration that was killed halfway cannot be run again."""
    draft = path.with_suffix(".new")
    await asyncio.to_thread(lambda: [leftover.unlink() for leftover in path.parent.glob(f"{draft.name}*")])
    await asyncio.to_thread(draft.touch, 0o600)
    async with _connect(draft, locks):
        pass
    await asyncio.to_thread(draft.replace, path)


@asynccontextmanager
async def _connect(path: Path, locks: Locks) -> AsyncGenerator[Database]:
    for_checkpoints = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False)
    async with (
        aclosing(ThreadedSqliteSaver(for_checkpoints)) as checkpointer,
        aiosqlite.connect(path, timeout=_BUSY_SECONDS, isolation_level=None) as for_records,
        aclosing(_Store(for_records, deserializer=_record)) as store,
    ):
        await checkpointer.in_turn(checkpointer.setup)
        await store.setup()
        # Every search is sorted, and a large memory would be sorted through a temporary file.
        await for_records.execute("PRAGMA temp_store = MEMORY")

        async def execute(sql: str, parameters: Sequence[object]) -> list[Sequence[Any]]:
            return list(await for_records.execute_fetchall(sql, parameters))

        contents = Contents(execute, checkpointer.serde, SQLITE_VALUES, "rowid", "instr({column}, ?)", is_own_file=True)
        yield Database(checkpointer, store, locks, contents)


def _record(stored: Any) -> dict[str, Any]:
    try:
        return from_json(stored)
    except ValueError:
        raise sqlite3.DataError("a record is damaged") from None
