"""One call of a graph from outside: the start of a run, or a resume of it. Its subgraphs share it."""

import asyncio
import time
from collections.abc import Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from ..errors import CallFailed, FatalError
from ..upstream import checkpointer_in
from .loop import background_loop

T = TypeVar("T")
SUBMISSION = "__fanfold_submission"
_END = object()


@dataclass
class Submission:
    at: float = field(default_factory=lambda: time.time())
    failure: FatalError | None = None
    answered_calls: int = 0
    running: set[asyncio.Task[Any]] = field(default_factory=set[asyncio.Task[Any]])
    # The `Account` of each run that has a budget, by the run's start.
    accounts: dict[float, Any] = field(default_factory=dict[float, Any])

    def stop(self, failure: FatalError) -> None:
        """Ends the nodes that `invoke` is running, and any that start later. Call it on their loop."""
        self.failure = failure
        for task in self.running:
            task.cancel()


def submission_of(*configs: RunnableConfig | None) -> Submission | None:
    found = ((config or {}).get("configurable", {}).get(SUBMISSION) for config in configs)
    # A server's caller can put anything under that key, but not one of these.
    return next((value for value in found if isinstance(value, Submission)), None)


def submitted_at() -> float:
    submission = submission_of(var_child_runnable_config.get())
    return submission.at if submission else 0


def count_answered_call() -> None:
    if submission := submission_of(var_child_runnable_config.get()):
        submission.answered_calls += 1


@contextmanager
def keeping_paid_work() -> Generator[None]:
    """With no checkpointer, stopping would lose the run's work. Past its plan, it goes on to deliver what it has."""
    try:
        yield
    except FatalError as failure:
        config = var_child_runnable_config.get() or {}
        submission = submission_of(config)
        if checkpointer_in(config) or not submission or submission.answered_calls <= 1:
            raise
        raise CallFailed(str(failure)) from None


async def stopping_together(node: Coroutine[Any, Any, T]) -> T:
    """Under `invoke`, LangGraph waits for its threads. This makes one node's FatalError end the others at once."""
    submission = submission_of(var_child_runnable_config.get()) or Submission()
    task = asyncio.ensure_future(node)
    submission.running.add(task)
    if submission.failure:
        task.cancel()
    try:
        return await task
    except FatalError as failure:
        submission.stop(failure)
        raise
    except asyncio.CancelledError as cancelled:
        raise submission.failure or cancelled from None
    finally:
        submission.running.discard(task)


def stopping_with_the_caller(parts: Generator[T], submission: Submission) -> Generator[T]:
    """Ends the nodes at Ctrl-C, or when the caller leaves the stream.

    LangGraph would first wait for its threads to finish their work, so it runs in a thread where no Ctrl-C arrives.
    """
    context, thread = copy_context(), ThreadPoolExecutor(1, "fanfold")
    try:
        while (part := thread.submit(context.run, next, parts, _END).result()) is not _END:
            yield cast("T", part)
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        background_loop().call_soon_threadsafe(submission.stop, FatalError("The run was interrupted."))
        raise
    finally:
        thread.shutdown()
        context.run(parts.close)
