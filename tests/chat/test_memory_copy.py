"""Recall works from a copy in the process, which must follow whatever else writes to the store."""

import asyncio

import pytest

from fanfold.evidence.passages import Page, cut
from fanfold.runtime.server.users import user_namespace
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage
from fanfold.tools.memory import cached_store as memory_shelf
from fanfold.tools.memory.memory import Memory, digest


@pytest.fixture
async def store():
    async with open_storage(Operator.load()) as storage:
        yield storage.store


async def tell(store, name):
    await Memory(store, "ann").add(name, "turn", name, cut(Page("", "The user said", f"puppy {name}")))


async def recalled(store):
    return sorted(passage["text"].split()[1] for passage in await Memory(store, "ann").recall("puppy"))


async def test_a_turn_does_not_load_memory_again(store, monkeypatch):
    await tell(store, "Rex")
    assert await recalled(store) == ["Rex"]
    monkeypatch.delattr(memory_shelf.CachedStore, "stored")
    await tell(store, "Fido")
    await Memory(store, "ann").forget([digest("Rex")])
    assert await recalled(store) == ["Fido"]


@pytest.mark.parametrize("writes_next", [False, True])
async def test_another_process_adds_and_forgets(store, monkeypatch, writes_next):
    await tell(store, "Rex")
    await recalled(store)
    with monkeypatch.context() as other_process:
        other_process.setattr(memory_shelf, "_copies", {})
        await tell(store, "Fido")
        await Memory(store, "ann").forget([digest("Rex")])
    if writes_next:
        await tell(store, "Spot")
    assert await recalled(store) == ["Fido", *["Spot"] * writes_next]


async def test_writers_at_once_do_not_hide_each_other(store):
    await tell(store, "Rex")
    await recalled(store)
    await asyncio.gather(tell(store, "Fido"), recalled(store), tell(store, "Spot"))
    assert await recalled(store) == ["Fido", "Rex", "Spot"]


async def test_what_is_deleted_from_the_store_directly_is_not_recalled(store):
    await tell(store, "Rex")
    await recalled(store)
    await store.adelete((*user_namespace("ann"), "memory"), digest("Rex"))
    assert await recalled(store) == []
