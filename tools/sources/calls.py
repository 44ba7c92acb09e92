"""Calling a source or a tool: with a timeout and retries, and with any error as a CallFailed."""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from contextlib import contextmanager
from typing import TypeVar, cast

from langgraph.errors import GraphBubbleUp

from ...runtime.errors import CallFailed, FatalError, PassingFault, UsageError
from ...runtime.settings import Settings
from ...runtime.text import describe
from ...runtime.workers.retry import with_retries
from ...runtime.workers.submission import keeping_paid_work
from .source import Coverage, Source

T = TypeVar("T")


async def call_tool(name: str, call: Callable[[], Awaitable[T]], settings: Settings, *, timed: bool = True) -> T:
    async def attempt() -> T:
        with as_failed_call(name):
            try:
                async with asyncio.timeout(settings.tool_timeout if timed else None):
                    return await call()
            except TimeoutError:
                raise PassingFault(f"{name} took over {settings.tool_timeout:g} s") from None

    with keeping_paid_work():
        return await with_retries(attempt, settings)


async def prepare(source: Source) -> Coverage:
    """With no timeout, because indexing a large folder takes as long as it takes."""
    with as_failed_call(source.name):
        coverage = cast("object", await source.prepare())
    return coverage if isinstance(coverage, Coverage) else Coverage(source.name)


@contextmanager
def as_failed_call(name: str) -> Generator[None]:
    try:
        yield
    except (CallFailed, FatalError, UsageError, GraphBubbleUp):
        raise
    except Exception as error:  # a user's source or tool may raise anything
        raise CallFailed(f"{name} failed: {describe(root_cause(error))}") from error


def root_cause(error: BaseException) -> BaseException:
    """A task group's own message only counts its errors."""
    while isinstance(error, BaseExceptionGroup):
        error = cast("BaseExceptionGroup[BaseException]", error).exceptions[0]
    return error
