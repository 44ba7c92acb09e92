"""Looking into stored checkpoints, and editing them, which LangGraph's checkpointers have no methods for."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.checkpoint.serde.base import SerializerProtocol

_SOUGHT_AT_ONCE = 200


@dataclass(frozen=True)
class Contents:
    """`execute` takes SQL with a ? for each parameter. `columns` names each table's column of serialized values.

    `row_id` and `contains` are the database's own SQL for a row's identity and for a search within a `{column}`.
    """

    execute: Callable[[str, Sequence[object]], Awaitable[list[Sequence[Any]]]]
    serializer: SerializerProtocol
    columns: Mapping[str, str]
    row_id: str
    contains: str
    is_own_file: bool

    async def own_threads(self) -> set[str]:
        """Empty for a database that other programs may be using too."""
        rows = await self.execute("SELECT DISTINCT thread_id FROM checkpoints", ()) if self.is_own_file else []
        return {thread_id for (thread_id,) in rows}

    async def threads_holding_any(self, texts: Collection[str]) -> set[str]:
        found: set[str] = set()
        for table in self.columns:
            found |= {thread_id for _, thread_id in await self._rows_holding(table, list(texts))}
        return found

    async def edit(self, threads: Collection[str], text: str, change: Callable[[Any], bool]) -> None:
        """Gives `change` each value of these threads that holds `text`, and stores those that it says it altered."""
        for table, column in self.columns.items():
            for row, thread_id in await self._rows_holding(table, [text]):
                if thread_id not in threads:
                    continue
                here = f"WHERE {self.row_id} = ?"
                for kind, old in await self.execute(f"SELECT type, {column} FROM {table} {here}", [row]):
                    if change(value := self.serializer.loads_typed((kind, old))):
                        update = f"UPDATE {table} SET type = ?, {column} = ? {here} AND {column} = ?"
                        await self.execute(update, [*self.serializer.dumps_typed(value), row, old])

    async def leave_no_trace(self) -> None:
        """Deleted text stays in SQLite's free pages and in its log until the file is written anew."""
        if self.is_own_file:
            await self.execute("VACUUM", ())
            await self.execute("PRAGMA wal_checkpoint(TRUNCATE)", ())

    async def _rows_holding(self, table: str, texts: Sequence[str]) -> list[Sequence[Any]]:
        rows: list[Sequence[Any]] = []
        for start in range(0, len(texts), _SOUGHT_AT_ONCE):
            # With the length that goes before it, a string is not found inside a longer one.
            sought = [self.serializer.dumps_typed(text)[1] for text in texts[start : start + _SOUGHT_AT_ONCE]]
            condition = " OR ".join([self.contains.format(column=self.columns[table])] * len(sought))
            rows += await self.execute(f"SELECT {self.row_id}, thread_id FROM {table} WHERE {condition}", sought)
        return rows
