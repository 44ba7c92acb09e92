import asyncio
from collections import Counter

import pytest

from fanfold.runtime.bus import EventBus
from fanfold.runtime.pool import WorkerConfig, WorkerPool, WorkerType

PLANNER, REASONER = WorkerConfig(WorkerType.PLANNER, "one"), WorkerConfig(WorkerType.REASONER, "two")


async def forever(_):
    await asyncio.Event().wait()


async def test_concurrency_is_bounded_in_all_and_by_type():
    pool, active, peaks = WorkerPool(3, {WorkerType.PLANNER: 1}), Counter(), Counter()

    def work(kind):
        async def counted(_):
            active.update([kind, "all"])
            peaks.update(active - peaks)
            await asyncio.sleep(0.005)
            active.subtract([kind, "all"])
            return {}

        return counted

    results = await asyncio.gather(
        *(pool.delegate(each, work(each.worker_type)) for each in [PLANNER] * 4 + [REASONER] * 4)
    )
    assert (peaks["all"], peaks["planner"], {result["status"] for result in results}) == (3, 1, {"done"})


async def test_spawn_and_complete_events_carry_the_correlation_id():
    pool, events = WorkerPool(), []
    pool.bus.subscribe(events.append)

    async def broken(_):
        raise KeyError("oops")

    result = await pool.delegate(PLANNER, broken)
    assert (result["status"], result["error"], result["output"]) == ("failed", "'oops'", {})
    assert [(event["type"], event["correlation_id"], event.get("status")) for event in events] == [
        ("worker_spawned", "one", None),
        ("worker_completed", "one", "failed"),
    ]


async def test_a_timeout_frees_the_slot():
    pool, hurried = WorkerPool(1), WorkerConfig(WorkerType.PLANNER, "one", timeout=0.01)
    assert (await pool.delegate(hurried, forever))["status"] == "timed_out"
    assert (await pool.delegate(PLANNER, lambda _: asyncio.sleep(0, {"a": 1})))["output"] == {"a": 1}


async def test_cancel_stops_one_turns_workers_and_a_cancelled_caller_stops_its_own():
    pool, ended = WorkerPool(), []
    pool.bus.subscribe(ended.append, "worker_completed")
    first, second = (asyncio.create_task(pool.delegate(config, forever)) for config in (PLANNER, REASONER))
    await asyncio.sleep(0)
    assert pool.cancel("one") == 1
    assert ((await first)["status"], second.done()) == ("cancelled", False)
    second.cancel()
    with pytest.raises(asyncio.CancelledError):
        await second
    assert [event["status"] for event in ended] == ["cancelled", "cancelled"]
    assert pool.cancel("two") == 0


def test_the_bus_filters_by_type_and_survives_a_broken_listener():
    bus, heard = EventBus(), []
    bus.subscribe(lambda event: event["missing"])
    with bus.listening(heard.append, "wanted"):
        bus.publish({"type": "wanted"})
        bus.publish({"type": "other"})
    bus.publish({"type": "wanted"})
    assert heard == [{"type": "wanted"}]
