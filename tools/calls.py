"""Calling a source or a tool: with a timeout and retries, and with any error as a CallFailed."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from langgraph.errors import GraphBubbleUp

from ..runtime.errors import CallFailed, FatalError, PassingFault, UsageError
from ..runtime.retry import with_retries
from ..runtime.settings import Settings
from ..runtime.text import describe

T = TypeVar("T")


async def call_tool(name: str, call: Callable[[], Awaitable[T]], settings: Settings) -> T:
    async def attempt() -> T:
        try:
            async with asyncio.timeout(settings.tool_timeout):
                return await call()
        except TimeoutError:
            raise PassingFault(f"{name} took over {settings.tool_timeout:g} s") from None
        except (CallFailed, FatalError, UsageError, GraphBubbleUp):
            raise
        except Exception as error:  # a user's source or tool may raise anything
            raise CallFailed(f"{name} failed: {describe(error)}") from error

    return await with_retries(attempt, settings)
