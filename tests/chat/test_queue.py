import asyncio

import pytest

from fanfold.runtime.errors import FatalError
from fanfold.runtime.queue import QueueFull, TaskQueue, TaskTimedOut


def forever():
    return asyncio.Event().wait()


def failing(*errors):
    left = list(errors)

    async def work():
        if left:
            raise left.pop(0)
        return "at last"

    return work


async def test_tasks_run_by_priority_then_in_order_and_within_the_concurrency():
    queue, order = TaskQueue(1), []

    async def work(name):
        order.append(name)
        await asyncio.sleep(0)
        order.append(name)
        return name

    priorities = {"first": 0, "low": -1, "plain": 0, "high": 5, "later": 0}
    tasks = [queue.submit(lambda name=name: work(name), priority=priority) for name, priority in priorities.items()]
    assert await asyncio.gather(*(task.future for task in tasks)) == list(priorities)
    assert order[::2] == order[1::2] == ["first", "high", "plain", "later", "low"]


async def test_a_full_queue_refuses_until_there_is_room():
    queue = TaskQueue(1, max_size=1)
    _, waiting = queue.submit(forever), queue.submit(forever)
    with pytest.raises(QueueFull, match="full, with 1 tasks waiting"):
        queue.submit(forever)
    await queue.cancel(waiting.id)
    assert queue.submit(forever).status == "queued"
    await queue.aclose()


async def test_retries_back_off_exponentially_and_are_reported(monkeypatch):
    queue, events, waits, sleep = TaskQueue(backoff_seconds=2), [], [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    queue.bus.subscribe(events.append)
    task = queue.submit(failing(*[OSError("down")] * 3), retries=3, correlation_id="turn")
    assert (await task.future, waits, task.attempts) == ("at last", [2, 4, 8], 4)
    assert [event["status"] for event in events] == ["queued", *["running", "retrying"] * 3, "running", "done"]
    assert (events[2]["error"], events[2]["correlation_id"]) == ("down", "turn")


@pytest.mark.parametrize(("error", "attempts"), [(OSError("down"), 2), (FatalError("down"), 1)])
async def test_the_future_raises_the_last_error_and_a_fatal_one_is_not_retried(error, attempts):
    task = TaskQueue(backoff_seconds=0).submit(failing(error, error), retries=1)
    with pytest.raises(type(error), match="down"):
        await task.future
    assert (task.status, task.attempts) == ("failed", attempts)


async def test_a_task_is_stopped_at_its_timeout():
    task = TaskQueue().submit(forever, timeout=0.01, retries=2)
    with pytest.raises(TaskTimedOut):
        await task.future
    assert (task.status, task.attempts) == ("timed_out", 1)


async def test_waiting_and_running_tasks_can_be_cancelled_by_id_or_by_future():
    queue = TaskQueue(1)
    running, waiting, dropped, last = map(queue.submit, [forever, forever, forever, failing()])
    await asyncio.sleep(0)
    dropped.future.cancel()
    assert [await queue.cancel(task.id) for task in (waiting, running, running)] == [True, True, False]
    assert await last.future == "at last"
    assert [(task.status, task.future.cancelled()) for task in (running, waiting, dropped)] == [("cancelled", True)] * 3


async def test_history_is_bounded():
    queue = TaskQueue(1, history_size=3)
    await asyncio.gather(*(queue.submit(failing(), task_id=str(number)).future for number in range(10)))
    assert [task.id for task in queue.history] == ["7", "8", "9"]


def test_the_queue_can_be_used_again_after_its_loop_has_closed():
    queue = TaskQueue(1)

    async def abandon():
        return [queue.submit(forever), queue.submit(forever)]

    async def finish():
        return await queue.submit(failing()).future

    assert [task.status for task in asyncio.run(abandon())] == ["cancelled", "cancelled"]
    assert asyncio.run(finish()) == "at last"
