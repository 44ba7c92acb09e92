"""Background tasks on Aegra, whose instances share a store but let no graph start a run."""

import asyncio
import contextvars
import time

from .launchers import QueueLauncher, watcher_of
from .tasks import Task

_LEASE_SECONDS = 30
_RENEWAL_SECONDS = 3

_keepers: set[asyncio.Task[None]] = set()


class LeasingLauncher(QueueLauncher):
    """A turn may land on any instance. It takes a task up only once the one that had it has stopped renewing."""

    async def keep_running(self, task: Task) -> None:
        tasks = self._conversation.tasks
        if watcher_of(task) or await tasks.leased_until(task) > time.time():
            return
        await super().keep_running(task)
        await tasks.lease(task, time.time() + _LEASE_SECONDS)
        keeper = asyncio.create_task(self._renew(task), context=contextvars.Context())
        _keepers.add(keeper)
        keeper.add_done_callback(_keepers.discard)

    async def _renew(self, task: Task) -> None:
        tasks, watcher = self._conversation.tasks, watcher_of(task)
        while watcher and not watcher.done():
            await tasks.lease(task, time.time() + _LEASE_SECONDS)
            if (await tasks.find(task["id"]))["status"] == "cancelled":  # by a turn on another instance
                await self.stop(task)
            await asyncio.wait([watcher], timeout=_RENEWAL_SECONDS)
        await tasks.lease(task, 0)
