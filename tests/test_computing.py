"""The order in which runs get the processor."""

import asyncio
import threading

import pytest

from fanfold.runtime.workers import computing
from fanfold.runtime.workers.computing import compute


@pytest.fixture
def for_run(monkeypatch):
    """Starts work for a run that began at the given time."""
    began = {}
    monkeypatch.setattr(computing, "submitted_at", lambda: began[asyncio.current_task()])
    monkeypatch.setattr(computing, "_LONGEST_TURN_SECONDS", 30)

    async def start(at, work, *args):
        began[task := asyncio.create_task(compute(work, *args))] = at
        await asyncio.sleep(0)
        return task

    return start


async def test_the_oldest_run_goes_next_and_its_own_work_keeps_its_order(for_run):
    may_end, done = threading.Event(), []
    tasks = [await for_run(9, may_end.wait, 10)]
    tasks += [await for_run(at, done.append, name) for at, name in [(3, "d"), (1, "a"), (2, "c"), (1, "b")]]
    assert done == []
    may_end.set()
    await asyncio.gather(*tasks)
    assert done == ["a", "b", "c", "d"]


async def test_long_work_holds_up_nobody(for_run, monkeypatch):
    monkeypatch.setattr(computing, "_LONGEST_TURN_SECONDS", 0.01)
    may_end = threading.Event()
    long = await for_run(1, may_end.wait, 10)
    await (await for_run(2, may_end.set))
    assert await long is True


async def test_work_that_fails_or_is_cancelled_gives_up_its_place(for_run):
    may_end, done = threading.Event(), []
    at_work, waiting = await for_run(1, may_end.wait, 10), await for_run(2, done.append, "cancelled")
    failing, last = await for_run(3, int, "x"), await for_run(4, done.append, "last")
    waiting.cancel()
    at_work.cancel()
    await asyncio.wait_for(last, 5)
    may_end.set()
    assert (done, type(failing.exception())) == (["last"], ValueError)
