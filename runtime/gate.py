"""The concurrency cap. LangGraph's own is lost when a caller passes no config, and it delays checkpoints."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary

_gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()


def gate(key: Hashable, cap: int) -> asyncio.Semaphore:
    """The semaphore of all workers that name `key`. It lives while one of them holds or awaits it."""
    return _gates.setdefault((asyncio.get_running_loop(), key), asyncio.Semaphore(cap))
