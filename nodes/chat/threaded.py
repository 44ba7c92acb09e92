"""Async faces for the stores and checkpointers that `invoke` is used with, which may have only sync methods."""

import asyncio
import copy
from collections.abc import Iterable
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore, Op, Result


class ThreadedStore(BaseStore):
    def __init__(self, store: BaseStore) -> None:
        self._store = store

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._store.batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self._store.batch, ops)


def threaded_saver(saver: BaseCheckpointSaver[Any]) -> BaseCheckpointSaver[Any]:
    face = copy.copy(saver)
    for name in ("get_tuple", "put", "put_writes", "get_delta_channel_history"):
        setattr(face, f"a{name}", partial(asyncio.to_thread, getattr(saver, name)))
    return face
