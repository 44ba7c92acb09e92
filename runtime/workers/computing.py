"""Heavy Python work, kept off the event loop and done in the order in which the runs began.

Python computes one thing at a time. If runs that began together took equal turns, all of them would be late at every
step. Served in order, the first is soon waiting for its model again, and the next computes meanwhile.
"""

import asyncio
from bisect import insort
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from .submission import submitted_at

P = ParamSpec("P")
T = TypeVar("T")

# Longer work goes on beside the next in line, so that one large document holds up nobody.
_LONGEST_TURN_SECONDS = 0.25


class _Place(NamedTuple):
    run_began: float
    reached: asyncio.Event


_lines: WeakKeyDictionary[asyncio.AbstractEventLoop, list[_Place]] = WeakKeyDictionary()


async def compute(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like asyncio.to_thread, for work that waits for nothing but the processor."""
    async with _turn():
        job = asyncio.ensure_future(asyncio.to_thread(work, *args, **kwargs))
        try:
            await asyncio.wait([job], timeout=_LONGEST_TURN_SECONDS)
        except asyncio.CancelledError:
            job.cancel()
            raise
    return await job


@asynccontextmanager
async def _turn() -> AsyncGenerator[None]:
    line, mine = _lines.setdefault(asyncio.get_running_loop(), []), _Place(submitted_at(), asyncio.Event())
    insort(line, mine, lo=1, key=lambda place: place.run_began)  # The first in line is already at work.
    line[0].reached.set()
    try:
        await mine.reached.wait()
        yield
    finally:
        line.remove(mine)
        if line:
            line[0].reached.set()
