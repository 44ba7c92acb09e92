"""Where the command line keeps runs: SQLite with no set-up, or PostgreSQL."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, cast

import aiosqlite
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.base import BaseStore
from langgraph.store.sqlite.aio import AsyncSqliteStore
from typing_extensions import TypedDict

from .errors import UsageError
from .settings import Operator

_RUNS = ("fanfold", "runs")


class RunRecord(TypedDict):
    """Enough to build a run's graph again and submit it again. Its thread has the run's id."""

    run_id: str
    graph: str
    title: str
    created: str
    status: str
    input: dict[str, Any]
    settings: dict[str, Any]
    options: dict[str, Any]


@dataclass(frozen=True)
class Storage:
    checkpointer: BaseCheckpointSaver[Any]
    store: BaseStore

    async def save(self, run: RunRecord) -> None:
        await self.store.aput(_RUNS, run["run_id"], dict(run), index=False)

    async def runs(self) -> list[RunRecord]:
        items = await self.store.asearch(_RUNS, limit=1_000_000)
        return sorted((cast("RunRecord", item.value) for item in items), key=lambda run: run["created"], reverse=True)

    async def find(self, run_id: str) -> RunRecord:
        if item := await self.store.aget(_RUNS, run_id):
            return cast("RunRecord", item.value)
        raise UsageError(f"There is no run {run_id!r}. `fanfold runs` lists them.")


@asynccontextmanager
async def open_storage(operator: Operator) -> AsyncGenerator[Storage]:
    await asyncio.to_thread(operator.home.mkdir, mode=0o700, parents=True, exist_ok=True)
    path = operator.home / "fanfold.sqlite"
    async with AsyncExitStack() as stack:
        checkpointer = AsyncSqliteSaver(await stack.enter_async_context(aiosqlite.connect(path, timeout=60)))
        store = AsyncSqliteStore(
            await stack.enter_async_context(aiosqlite.connect(path, timeout=60, isolation_level=None))
        )
        await checkpointer.setup()
        await store.setup()
        yield Storage(checkpointer, store)
