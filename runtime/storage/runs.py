"""Where the command line keeps runs: SQLite with no set-up, or PostgreSQL."""

from collections.abc import AsyncGenerator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from ..errors import FatalError, UsageError
from ..settings import Operator
from ..text import clean
from .database import Database

# Raised when an older release could no longer read what this one writes.
FORMAT = 1

_ABOUT = ("fanfold", "about")
_RUNS = ("fanfold", "runs")
# Long enough to outwait a command that is only looking at the lock.
_CLAIM_SECONDS = 1


class RunRecord(TypedDict):
    """Enough to build a run's graph again and submit it again. Its thread has the run's id.

    `variables` names, and only names, the keys and endpoints that were set when it started.
    """

    run_id: str
    graph: str
    title: str
    created: str
    status: str
    input: dict[str, Any]
    settings: dict[str, Any]
    options: dict[str, Any]
    variables: NotRequired[list[str]]


class Storage:
    def __init__(self, database: Database) -> None:
        self.checkpointer, self.store, self._locks = database.checkpointer, database.store, database.locks
        self.contents = database.contents

    async def save(self, run: RunRecord) -> None:
        await self.store.aput(_RUNS, run["run_id"], dict(run), index=False)

    async def runs(self) -> list[RunRecord]:
        items = await self.store.asearch(_RUNS, limit=1_000_000)
        runs = [await self._as_it_stands(cast("RunRecord", item.value)) for item in items]
        return sorted(runs, key=lambda run: run["created"], reverse=True)

    async def find(self, run_id: str, graph: str | None = None) -> RunRecord:
        run = await self._stored(run_id)
        if graph and run["graph"] != graph:
            raise UsageError(f"{run_id} is a {run['graph']} run, not a {graph} run. `fanfold runs` lists them.")
        return await self._as_it_stands(run)

    async def delete(self, run_id: str, patience: float = _CLAIM_SECONDS) -> None:
        async with self.claim(run_id, patience):
            await self.checkpointer.adelete_thread(run_id)
            await self.store.adelete(_RUNS, run_id)

    @asynccontextmanager
    async def claim(self, run_id: str, patience: float = _CLAIM_SECONDS) -> AsyncGenerator[None]:
        """One command at a time works on a run. A second would pay for the same steps again."""
        async with self._locks.held(run_id, patience) as held:
            if not held:
                raise FatalError(
                    f"Run {run_id} is still running in another command. See it with: fanfold show {run_id}"
                )
            yield

    async def _stored(self, run_id: str) -> RunRecord:
        if item := await self.store.aget(_RUNS, clean(run_id)):
            return cast("RunRecord", item.value)
        raise UsageError(f"There is no run {run_id!r}. `fanfold runs` lists them.")

    async def _as_it_stands(self, run: RunRecord) -> RunRecord:
        """A command that was killed could not say so, but its claim has ended."""
        if run["status"] == "running":
            async with self._locks.held(run["run_id"], 0) as unclaimed:
                if unclaimed and (run := await self._stored(run["run_id"]))["status"] == "running":
                    run["status"] = "interrupted"
        return run


@asynccontextmanager
async def open_storage(operator: Operator) -> AsyncGenerator[Storage]:
    async with _database(operator) as database:
        about = await database.store.aget(_ABOUT, "format")
        if about and (found := about.value["version"]) > FORMAT:
            raise FatalError(f"The store has format {found}, and this fanfold reads up to {FORMAT}. Upgrade fanfold.")
        if not about:
            await database.store.aput(_ABOUT, "format", {"version": FORMAT}, index=False)
        yield Storage(database)


def _database(operator: Operator) -> AbstractAsyncContextManager[Database]:
    if not operator.database_url:
        from .sqlite import open_sqlite

        return open_sqlite(operator.home.expanduser())
    try:
        from .postgres import open_postgres
    except ImportError:
        raise UsageError("FANFOLD_DATABASE_URL needs the postgres extra: pip install 'fanfold[postgres]'") from None
    return open_postgres(operator.database_url)
