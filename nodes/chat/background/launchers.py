"""Where a background task runs: on this process's queue, or as a run of the LangGraph server."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol
from uuid import NAMESPACE_URL, uuid5

from langgraph_sdk import get_client
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.errors import ConflictError, NotFoundError
from langgraph_sdk.schema import Run

from ....runtime.queue import TaskQueue
from ....runtime.workers.loop import shared
from ..conversation import Conversation
from .tasks import Task

_RETRIES = 2
_ALIVE = ("pending", "running")

# For the whole process, so that two graphs on one store never both pick up a task.
_watchers: dict[str, tuple[TaskQueue, asyncio.Task[None]]] = {}


class Launcher(Protocol):
    async def keep_running(self, task: Task) -> str | None:
        """Starts the task unless it is under way. If its run has ended without a word, returns how."""

    async def stop(self, task: Task) -> None: ...

    async def announce(self) -> None:
        """Has a finished task brought into the conversation, where that is safe while a turn may be running."""


class QueueLauncher:
    """`ended` hears how a task came out. One that is stopped with its process has not ended, and is picked up later."""

    def __init__(
        self,
        conversation: Conversation,
        execute: Callable[[str], Awaitable[None]],
        ended: Callable[[str, Exception | None], Coroutine[Any, Any, None]],
    ) -> None:
        self._queue, self._execute, self._ended = conversation.assistant.queue, execute, ended
        self._conversation = conversation

    async def keep_running(self, task: Task) -> None:
        if (task_id := task["id"]) in _watchers:
            return
        queued = self._queue.submit(
            lambda: self._execute(task_id),
            task_id=task_id,
            priority=int(task["status"] == "running"),  # Work already paid for in part goes first.
            timeout=self._conversation.with_settings(task["settings"]).settings.task_timeout,
            retries=_RETRIES,
            correlation_id=task["correlation_id"],
        )
        watcher = asyncio.create_task(self._watch(task_id, queued.future), context=contextvars.Context())
        _watchers[task_id] = self._queue, watcher
        watcher.add_done_callback(lambda _: _watchers.pop(task_id))

    async def stop(self, task: Task) -> None:
        if task["id"] in _watchers:
            queue, watcher = _watchers[task["id"]]
            await queue.cancel(task["id"])
            await asyncio.wait([watcher])

    async def announce(self) -> None:
        """Only the caller knows whether a turn is running, so it is told on the bus, and collects."""

    async def _watch(self, task_id: str, outcome: asyncio.Future[None]) -> None:
        failure = None
        try:
            await outcome
        except Exception as error:  # noqa: BLE001 (whatever it is, the user must hear that the task failed)
            failure = error
        await self._ended(task_id, failure)


class ServerLauncher:
    """The server's in-process client acts as the user of the run that calls it, so they own what it creates."""

    def __init__(self, conversation: Conversation, assistant_id: str) -> None:
        self._conversation, self._assistant_id = conversation, assistant_id

    async def keep_running(self, task: Task) -> str | None:
        client, thread_id = await _client(), self._thread_of(task)
        labels = {"fanfold_task": task["id"], "conversation": self._conversation.thread_id}
        await client.threads.create(thread_id=thread_id, metadata=labels, if_exists="do_nothing")
        earlier = await client.runs.list(thread_id)
        if runs := [run for run in earlier if _attempt_of(run) == task["attempt"]]:
            return None if any(run["status"] in _ALIVE for run in runs) else runs[0]["status"]
        resumes = earlier and (await client.threads.get_state(thread_id))["next"] == ["research"]
        # Chat windows list every thread by its first message, so this one reads as a question and its report.
        asked = {"type": "human", "id": task["id"], "content": task["question"]}
        order: dict[str, Any] = {
            "task": {"id": task["id"], "thread_id": self._conversation.thread_id},
            "messages": [asked],
        }
        await client.runs.create(
            thread_id,
            self._assistant_id,
            input=None if resumes else order,
            context={**task["settings"], "user_id": self._conversation.named_user},
            metadata={**labels, "task_attempt": task["attempt"]},
            multitask_strategy="enqueue",
        )
        return None

    async def stop(self, task: Task) -> None:
        client, thread_id = await _client(), self._thread_of(task)
        with suppress(NotFoundError, ConflictError):
            for run in await client.runs.list(thread_id):
                if run["status"] in _ALIVE:
                    await client.runs.cancel(thread_id, run["run_id"], wait=True)

    async def announce(self) -> None:
        with suppress(NotFoundError):  # The conversation's thread was deleted meanwhile.
            await (await _client()).runs.create(
                self._conversation.thread_id,
                self._assistant_id,
                input={"collect": True},
                stream_mode=["values", "messages-tuple", "custom"],  # For clients that have joined the thread's stream.
                context={"user_id": self._conversation.named_user},
                multitask_strategy="enqueue",
            )

    def _thread_of(self, task: Task) -> str:
        return str(uuid5(NAMESPACE_URL, f"fanfold:{self._conversation.thread_id}/{task['id']}"))


def watcher_of(task: Task) -> asyncio.Task[None] | None:
    """Set while this process has the task."""
    return _watchers[task["id"]][1] if task["id"] in _watchers else None


async def stop_all(queue: TaskQueue) -> None:
    """A task that is just ending starts the next, so this goes on until nothing is left."""
    while watchers := [watcher for owner, watcher in _watchers.values() if owner is queue]:
        await queue.aclose()
        await asyncio.wait(watchers, return_when=asyncio.FIRST_COMPLETED)


def _attempt_of(run: Run) -> object:
    return (run["metadata"] or {}).get("task_attempt")


async def _client() -> LangGraphClient:
    return await shared("this server", lambda: get_client(api_key=None))
