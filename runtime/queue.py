"""A bounded queue of async work, run by priority on the event loop that submits it."""

import asyncio
import contextvars
import time
from collections import deque
from collections.abc import Awaitable, Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar
from uuid import uuid4

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential
from typing_extensions import TypedDict

from .bus import EventBus
from .errors import FatalError, UsageError
from .telemetry import queue_depth, queue_task_ms
from .text import describe

T = TypeVar("T")
QueueStatus = Literal["queued", "running", "retrying", "done", "failed", "timed_out", "cancelled"]


class QueueFull(RuntimeError):
    """The task was not accepted."""


class TaskTimedOut(TimeoutError):
    """An attempt was stopped at the task's timeout."""


class TaskStatusChanged(TypedDict):
    type: Literal["task_status"]
    task_id: str
    correlation_id: str | None
    status: QueueStatus
    attempts: int
    error: str | None


@dataclass(eq=False)
class QueuedTask(Generic[T]):
    """`future` gives the result or raises the last error. Cancelling it cancels the task."""

    id: str
    work: Callable[[], Awaitable[T]] = field(repr=False)
    priority: int
    timeout: float | None
    retries: int
    correlation_id: str | None
    future: asyncio.Future[T] = field(repr=False)
    status: QueueStatus = "queued"
    attempts: int = 0
    error: str | None = None


class TaskQueue:
    """Runs `concurrency` tasks at once and lets `max_size` wait. `history` keeps the last that ended."""

    def __init__(
        self,
        concurrency: int = 4,
        max_size: int = 100,
        *,
        backoff_seconds: float = 1,
        history_size: int = 100,
        bus: EventBus | None = None,
    ) -> None:
        if concurrency < 1:
            raise UsageError("A queue with a concurrency below 1 could run nothing. Give 1 or more.")
        self._concurrency, self._max_size, self._backoff_seconds = concurrency, max_size, backoff_seconds
        self.bus = bus or EventBus()
        self.history: deque[QueuedTask[Any]] = deque(maxlen=history_size)
        self._waiting: list[QueuedTask[Any]] = []
        self._running: dict[QueuedTask[Any], asyncio.Task[Any]] = {}

    @property
    def depth(self) -> int:
        return len(self._waiting)

    def submit(
        self,
        work: Callable[[], Awaitable[T]],
        *,
        task_id: str | None = None,
        priority: int = 0,
        timeout: float | None = None,
        retries: int = 0,
        correlation_id: str | None = None,
    ) -> QueuedTask[T]:
        """A higher `priority` runs sooner; equals run in order. `timeout` is in seconds, for each attempt."""
        if self.depth >= self._max_size and len(self._running) >= self._concurrency:
            raise QueueFull(f"The queue is full, with {self.depth} tasks waiting. Wait for one to end, or cancel one.")
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        task = QueuedTask(task_id or uuid4().hex[:8], work, priority, timeout, retries, correlation_id, future)
        future.add_done_callback(lambda _: self._stop(task))
        self._waiting.append(task)
        self._report(task, "queued")
        self._fill_slots()
        return task

    async def cancel(self, task_id: str) -> bool:
        """Returns once the task has stopped; False if it was not waiting or running."""
        task = next((task for task in (*self._waiting, *self._running) if task.id == task_id), None)
        if task:
            self._stop(task)
            if run := self._running.get(task):
                await asyncio.wait([run])
        return task is not None

    async def aclose(self) -> None:
        while tasks := [*self._waiting, *self._running]:
            await self.cancel(tasks[0].id)

    def _stop(self, task: QueuedTask[Any]) -> None:
        task.future.cancel()
        if task in self._waiting:
            self._waiting.remove(task)
            self.history.append(task)
            self._report(task, "cancelled")
            queue_depth.set(self.depth)
        elif (run := self._running.get(task)) and not run.cancelling():
            run.cancel()

    def _fill_slots(self) -> None:
        while self._waiting and len(self._running) < self._concurrency:
            task = max(self._waiting, key=lambda task: task.priority)
            self._waiting.remove(task)
            # An empty context, or the task would pass for part of the graph run that submitted it.
            self._running[task] = asyncio.create_task(self._run(task), context=contextvars.Context())
            self._running[task].add_done_callback(lambda _, task=task: self._ended(task))
        queue_depth.set(self.depth)

    async def _run(self, task: QueuedTask[T]) -> T:
        async def attempt() -> T:
            task.attempts += 1
            self._report(task, "running")
            return await timed_attempt(task.work, task.timeout)

        return await AsyncRetrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_attempt(task.retries + 1),
            wait=wait_exponential(multiplier=self._backoff_seconds, max=60),
            before_sleep=lambda state: self._report(task, "retrying", state.outcome and state.outcome.exception()),
            reraise=True,
        )(attempt)

    def _ended(self, task: QueuedTask[Any]) -> None:
        run = self._running.pop(task)
        error = None if run.cancelled() else run.exception()
        if task.future.cancelled():
            self._report(task, "cancelled")
        elif run.cancelled():
            task.future.cancel()
            self._report(task, "cancelled")
            if run.cancelling():  # Not by us, so the loop is closing and nothing more may start on it.
                for waiting in list(self._waiting):
                    self._stop(waiting)
        elif error:
            task.future.set_exception(error)
            task.future.exception()  # The status event tells of it, so asyncio need not warn that nobody looked.
            self._report(task, "timed_out" if isinstance(error, TaskTimedOut) else "failed", error)
        else:
            task.future.set_result(run.result())
            self._report(task, "done")
        self.history.append(task)
        self._fill_slots()

    def _report(self, task: QueuedTask[Any], status: QueueStatus, error: BaseException | None = None) -> None:
        task.status, task.error = status, describe(error) if error else None
        self.bus.publish(
            TaskStatusChanged(
                type="task_status",
                task_id=task.id,
                correlation_id=task.correlation_id,
                status=status,
                attempts=task.attempts,
                error=task.error,
            )
        )


async def timed_attempt(work: Callable[[], Awaitable[T]], seconds: float | None) -> T:
    """Runs `work` within its timeout, and records how long it took."""
    timer = asyncio.timeout(seconds)
    with _recording():
        try:
            async with timer:
                return await work()
        except TimeoutError:
            if not timer.expired():
                raise
            raise TaskTimedOut(f"It took over {seconds:g} s.") from None


@contextmanager
def _recording() -> Generator[None]:
    started, succeeded = time.perf_counter(), False
    try:
        yield
        succeeded = True
    finally:
        queue_task_ms.record((time.perf_counter() - started) * 1000, {"succeeded": succeeded})


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, UsageError | FatalError | TaskTimedOut)
