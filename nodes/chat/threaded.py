"""Async access to a store that has only sync methods, as one used with `invoke` may."""

import asyncio
from collections.abc import Iterable

from langgraph.store.base import BaseStore, Op, Result


class ThreadedStore(BaseStore):
    def __init__(self, store: BaseStore) -> None:
        self._store = store

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._store.batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self._store.batch, ops)
