"""The store on PostgreSQL. This module needs the `postgres` extra."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, LiteralString

import psycopg
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres.aio import AsyncPostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row, tuple_row

from ..errors import FatalError, UsageError
from ..upstream import POSTGRES_VALUES
from .contents import Contents
from .database import SET_UP_SECONDS, CheckedSerializer, Database, Locks, reported

_CONNECT_SECONDS = 10


class _AdvisoryLocks(Locks):
    """Held by the checkpointer's own connection, so a command that has lost its lock cannot write either."""

    def __init__(self, checkpointer: AsyncPostgresSaver, connection: psycopg.AsyncConnection[DictRow]) -> None:
        super().__init__()
        self._turn, self._connection = checkpointer.lock, connection

    async def _try(self, name: str) -> bool:
        return await self._ask("SELECT pg_try_advisory_lock(hashtextextended(%s, 0)) AS done", name)

    async def _release(self, name: str) -> None:
        with suppress(psycopg.OperationalError):  # it ended with the connection
            await self._ask("SELECT pg_advisory_unlock(hashtextextended(%s, 0)) AS done", name)

    async def _ask(self, query: LiteralString, name: str) -> bool:
        async with self._turn:
            row = await (await self._connection.execute(query, [f"fanfold {name}"])).fetchone()
        return bool(row and row["done"])


@asynccontextmanager
async def open_postgres(url: str) -> AsyncGenerator[Database]:
    with reported((psycopg.Error,), "in PostgreSQL", "Check the server and FANFOLD_DATABASE_URL."):
        async with await _connect(url) as for_checkpoints, await _connect(url) as for_records:
            # The locks of a machine that vanished end after a minute, and not after the system's two hours.
            await for_checkpoints.execute("SET tcp_keepalives_idle = 30")
            await for_checkpoints.execute("SET tcp_keepalives_interval = 3")
            checkpointer = AsyncPostgresSaver(for_checkpoints, serde=CheckedSerializer())
            store, locks = AsyncPostgresStore(for_records), _AdvisoryLocks(checkpointer, for_checkpoints)
            async with locks.held("set-up", SET_UP_SECONDS) as held:
                if not held:
                    raise FatalError("Another command is still setting up the database. End it, or try again later.")
                await checkpointer.setup()
                await store.setup()
            yield Database(checkpointer, store, locks, _contents(for_records, checkpointer))


def _contents(connection: psycopg.AsyncConnection[DictRow], checkpointer: AsyncPostgresSaver) -> Contents:
    async def execute(sql: str, parameters: Sequence[object]) -> list[Sequence[Any]]:
        async with connection.cursor(row_factory=tuple_row) as cursor:
            await cursor.execute(sql.replace("?", "%s").encode(), parameters)
            return list(await cursor.fetchall()) if cursor.description else []

    contains = "position(? IN {column}) > 0"
    return Contents(execute, checkpointer.serde, POSTGRES_VALUES, "ctid", contains, is_own_file=False)


async def _connect(url: str) -> psycopg.AsyncConnection[DictRow]:
    try:
        timeout = int(conninfo_to_dict(url).get("connect_timeout") or _CONNECT_SECONDS)
    except (psycopg.ProgrammingError, ValueError):
        # The parser's own message quotes the address, password and all.
        raise UsageError("FANFOLD_DATABASE_URL is not valid. Write it like postgresql://user@host/database.") from None
    return await psycopg.AsyncConnection[DictRow].connect(
        url, autocommit=True, row_factory=dict_row, connect_timeout=timeout
    )
