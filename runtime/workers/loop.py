"""Event-loop plumbing: logic is written once, as async code, and sync callers borrow one background loop."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Hashable
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")

_THREAD = "fanfold"
_starting = threading.Lock()
_background: asyncio.AbstractEventLoop | None = None
_shared: dict[asyncio.AbstractEventLoop, dict[Hashable, Any]] = {}


def background_loop() -> asyncio.AbstractEventLoop:
    global _background
    with _starting:
        if _background is None:
            _background = asyncio.new_event_loop()
            threading.Thread(target=_background.run_forever, name=_THREAD, daemon=True).start()
        return _background


def on_background_loop() -> bool:
    return threading.current_thread().name == _THREAD


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Wait for `work`, which sees the caller's context variables and so its LangGraph run."""
    future = asyncio.run_coroutine_threadsafe(work, background_loop())
    try:
        return future.result()
    finally:
        future.cancel()


async def shared(key: Hashable, build: Callable[[], T], close: Callable[[T], Awaitable[object]] | None = None) -> T:
    """One client for each event loop, because its connections die with the loop. It is built in a thread."""
    loop = asyncio.get_running_loop()
    clients = _shared.setdefault(loop, {})

    async def lifetime() -> AsyncGenerator[T]:
        # A loop finalises its async generators as it shuts down, which is the only such hook it offers.
        client = await asyncio.to_thread(build)
        try:
            yield client
        finally:
            _shared.pop(loop, None)
            if close:
                await close(client)

    if key not in clients:
        owner = lifetime()
        clients[key] = owner, asyncio.ensure_future(anext(owner))
    try:
        return await asyncio.shield(clients[key][1])
    except Exception:
        clients.pop(key, None)
        raise


async def to_the_end(work: Callable[[], T]) -> T:
    """Like asyncio.to_thread, except that cancelling waits for it. For writes: Ctrl-C abandons any other thread."""
    thread = asyncio.get_running_loop().run_in_executor(None, copy_context().run, work)
    try:
        return await asyncio.shield(thread)
    finally:
        while not thread.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([thread])


async def gather(*work: Coroutine[Any, Any, T]) -> list[T]:
    """Like asyncio.gather, except that the first error stops the rest."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
