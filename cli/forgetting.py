"""Removing stored text: runs, conversations, and memories with the copies that recalling them left."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple, cast

from langchain_core.messages import HumanMessage

from ..nodes.chat.background.tasks import Tasks
from ..nodes.chat.history import turn_key
from ..runtime.errors import FatalError
from ..runtime.pool import WorkerType
from ..runtime.storage.runs import RunRecord, Storage
from ..tools.memory.cached_store import Item
from ..tools.memory.memory import DEFAULT_USER, Memory, digest


class Deleted(NamedTuple):
    """`quoting` lists the remaining runs that were built on a deleted one, and so hold some of its text."""

    runs: int
    memories: int
    quoting: list[str]


class _Conversation(NamedTuple):
    run_id: str
    user: str
    tasks: Tasks
    task_ids: set[str]


async def delete_runs(storage: Storage, run_ids: Collection[str]) -> Deleted:
    """With a conversation go its background tasks. Nothing is deleted if another command is working on any of them."""
    conversations, doomed = await _conversations(storage), set(run_ids)
    doomed |= {task_id for talk in conversations if talk.run_id in doomed for task_id in talk.task_ids}
    touched = [talk for talk in conversations if doomed & {talk.run_id, *talk.task_ids}]
    listed, forgotten = {run["run_id"] for run in await storage.runs()}, 0
    for run_id in doomed | {talk.run_id for talk in touched}:
        async with storage.claim(run_id):
            pass
    # Each record goes last, so that a command which is stopped halfway can be given again.
    for user in {talk.user for talk in touched}:
        ids = set(map(digest, doomed))
        for talk in touched:
            ids |= await _turn_ids(storage, talk.run_id) if talk.user == user and talk.run_id in doomed else set()
        items = [item for item in await Memory(storage.store, user).items() if item["id"] in ids]
        await _forget(storage, user, items, [talk for talk in conversations if talk.run_id not in doomed])
        forgotten += len(items)
    for talk in touched:
        for task_id in talk.task_ids & doomed:
            await storage.delete(task_id)
            await talk.tasks.discard(task_id)
    kept = listed.union(*(talk.task_ids for talk in conversations)) - doomed
    for run_id in doomed:
        await storage.delete(run_id)
    # A run that was killed in its first moments left its input, but no record to delete it by.
    for stray in filter(_is_a_run_id, await storage.contents.own_threads() - kept):
        with suppress(FatalError):
            await storage.delete(stray, patience=0)
    await storage.contents.leave_no_trace()
    quoting = await storage.contents.threads_holding_any(doomed & listed) if kept else set[str]()
    return Deleted(len(doomed & listed), forgotten, sorted(quoting & listed - doomed))


async def forget(storage: Storage, user: str, items: Sequence[Item], *, from_any: bool) -> list[str]:
    """Returns the conversations that these memories were taken from, or with `from_any` all of the user's."""
    conversations, ids = await _conversations(storage), {item["id"] for item in items}
    await _forget(storage, user, items, conversations)
    await storage.contents.leave_no_trace()
    theirs = [talk for talk in conversations if talk.user == user]
    return [
        talk.run_id
        for talk in theirs
        if from_any or ids & {*map(digest, talk.task_ids), *await _turn_ids(storage, talk.run_id)}
    ]


async def last_used(storage: Storage, run: RunRecord) -> datetime:
    latest = await storage.checkpointer.aget_tuple({"configurable": {"thread_id": run["run_id"], "checkpoint_ns": ""}})
    return datetime.fromisoformat(latest.checkpoint["ts"] if latest else run["created"])


async def _conversations(storage: Storage) -> list[_Conversation]:
    found: list[_Conversation] = []
    for run in await storage.runs():
        if run["graph"] == "chat":
            tasks = Tasks(storage.store, user := run["settings"].get("user_id") or DEFAULT_USER, run["run_id"])
            found.append(_Conversation(run["run_id"], user, tasks, {task["id"] for task in await tasks.all()}))
    return found


async def _turn_ids(storage: Storage, thread_id: str) -> set[str]:
    """The ids in memory of a conversation's turns. Those that were summarized are only in its earlier checkpoints."""
    history = storage.checkpointer.alist({"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}})
    return {
        digest(turn_key(message))
        async for stored in history
        for _, channel, written in stored.pending_writes or ()
        if channel == "messages"
        for message in _all_within(written)
        if isinstance(message, HumanMessage)
    }


async def _forget(storage: Storage, user: str, items: Sequence[Item], conversations: Sequence[_Conversation]) -> None:
    """A turn that recalled a passage stored it among its helpers' results, so it is taken out of those too."""
    gone = {(passage["url"], passage["text"]) for item in items for passage in item["passages"]}

    def take_out(stored: object) -> bool:
        has_changed = False
        for result in (cast("dict[str, Any]", part) for part in _all_within(stored) if isinstance(part, dict)):
            if result.get("worker_type") == WorkerType.RETRIEVER and (recalled := result.get("output", {})):
                kept = [passage for passage in recalled["passages"] if (passage["url"], passage["text"]) not in gone]
                has_changed |= kept != recalled["passages"]
                recalled["passages"] = kept
        return has_changed

    if gone:
        theirs = {talk.run_id for talk in conversations if talk.user == user}
        await storage.contents.edit(theirs, WorkerType.RETRIEVER.value, take_out)
    await Memory(storage.store, user).forget([item["id"] for item in items])


def _all_within(value: object) -> Iterator[object]:
    yield value
    parts = cast("dict[object, object]", value).values() if isinstance(value, dict) else value
    if isinstance(value, dict | list):
        for part in cast("Collection[object]", parts):
            yield from _all_within(part)


def _is_a_run_id(thread_id: str) -> bool:
    return re.fullmatch("[0-9a-f]{8}", thread_id) is not None
