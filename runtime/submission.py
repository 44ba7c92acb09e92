"""One call of a graph from outside: the start of a run, or a resume of it. Its subgraphs share it."""

import asyncio
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from .errors import FatalError

T = TypeVar("T")
SUBMISSION = "__fanfold_submission"


@dataclass
class Submission:
    at: float = field(default_factory=lambda: time.time())
    failure: FatalError | None = None
    running: set[asyncio.Task[Any]] = field(default_factory=set[asyncio.Task[Any]])


def submission_of(*configs: RunnableConfig | None) -> Submission | None:
    found = ((config or {}).get("configurable", {}).get(SUBMISSION) for config in configs)
    # A server's caller can put anything under that key, but not one of these.
    return next((value for value in found if isinstance(value, Submission)), None)


def submitted_at() -> float:
    submission = submission_of(var_child_runnable_config.get())
    return submission.at if submission else 0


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
        submission.failure = failure
        for sibling in submission.running:
            sibling.cancel()
        raise
    except asyncio.CancelledError as cancelled:
        raise submission.failure or cancelled from None
    finally:
        submission.running.discard(task)
