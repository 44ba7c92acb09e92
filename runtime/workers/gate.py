"""The concurrency cap. LangGraph's own is lost when a caller passes no config, and it delays checkpoints."""

import asyncio
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any
from weakref import WeakValueDictionary

from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.config import get_config

from ..errors import FatalError
from .loop import background_loop, run_sync
from .submission import Submission, submission_of

_gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

# Inside a `Gated` subgraph: whether the run came through `invoke`, whose checkpointer may have no async side.
invoked_sync: ContextVar[bool] = ContextVar("invoked_sync", default=False)


def gate(key: Hashable, cap: int) -> asyncio.Semaphore:
    """The semaphore of all workers that name `key`. It lives while one of them holds or awaits it."""
    return _gates.setdefault((asyncio.get_running_loop(), key), asyncio.Semaphore(cap))


class Gated(RunnableLambda[Any, Any]):
    """A subgraph that runs behind the gate that `key_and_cap(input)` names.

    Its place is given up only once its last step is stored, so a crash costs at most `cap` steps.
    """

    def __init__(self, subgraph: Runnable[Any, Any], key_and_cap: Callable[[Any], tuple[Hashable, int]]) -> None:
        async def enter(input: Any) -> asyncio.Semaphore:
            await (semaphore := gate(*key_and_cap(input))).acquire()
            return semaphore

        def run(input: Any) -> Any:
            semaphore = run_sync(enter(input))
            try:
                invoked_sync.set(True)
                return subgraph.invoke(input)
            finally:
                background_loop().call_soon_threadsafe(semaphore.release)

        async def arun(input: Any) -> Any:
            async with gate(*key_and_cap(input)):
                invoked_sync.set(False)
                return await _unless_stopped(subgraph, input)

        super().__init__(run, afunc=arun, name=subgraph.name)
        self._subgraph = subgraph

    @property
    def deps(self) -> list[Runnable[Any, Any]]:  # pyright: ignore[reportIncompatibleVariableOverride]
        """How LangGraph finds the subgraph, to draw it and to read its state."""
        return [self._subgraph]


async def _unless_stopped(subgraph: Runnable[Any, Any], input: Any) -> Any:
    """A place that a FatalError frees would go to the next worker before LangGraph had cancelled it."""
    submission = submission_of(get_config()) or Submission()
    if submission.failure:
        raise submission.failure
    try:
        return await subgraph.ainvoke(input)
    except FatalError as failure:
        submission.failure = failure
        raise
