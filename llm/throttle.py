"""The limiter that all callers of one model share. It does nothing until the endpoint answers with a 429."""

import asyncio
import math
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ..runtime.workers.retry import Throttled

_GROWTH_A_SUCCESS = 0.25


class Throttle:
    def __init__(self) -> None:
        self._running, self._cap, self._opens = 0, math.inf, 0.0
        self._freed = asyncio.Event()

    async def wait_for_turn(self, sleep: Callable[[float], Awaitable[None]]) -> None:
        while (pause := self._opens - time.monotonic()) > 0 or self._running + 1 > self._cap:
            # The jitter keeps those who waited from all coming back in one burst.
            await (sleep(pause * random.uniform(1, 1.2)) if pause > 0 else self._freed.wait())

    @asynccontextmanager
    async def calling(self) -> AsyncGenerator[None]:
        self._running += 1
        try:
            yield
            self._cap += _GROWTH_A_SUCCESS
        except Throttled as fault:
            self._opens = max(self._opens, time.monotonic() + (fault.retry_after or 0))
            # Kept alive for the length of the pause, even if every caller gives up.
            asyncio.get_running_loop().call_later(fault.retry_after or 0, lambda: self)
            if self._running > 1:
                self._cap = min(self._cap, self._running - 1)
            raise
        finally:
            self._running -= 1
            self._freed.set()
            self._freed.clear()


_throttles: WeakValueDictionary[Hashable, Throttle] = WeakValueDictionary()


def throttle(key: Hashable) -> Throttle:
    """It lives while a call holds it, so a model that was left alone starts at full speed again."""
    return _throttles.setdefault((asyncio.get_running_loop(), key), Throttle())
