"""The one retry policy, for models, searches and pages."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from ..errors import PassingFault
from ..events import notice
from ..settings import Settings

T = TypeVar("T")
LONGEST_WAIT_SECONDS = 120


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, int(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


async def with_retries(
    call: Callable[[], Awaitable[T]],
    settings: Settings,
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
) -> T:
    jitter = wait_random_exponential(multiplier=settings.retry_seconds, max=30)

    def wait(attempt: RetryCallState) -> float:
        asked = getattr(_fault(attempt), "retry_after", None) or 0
        return min(asked, LONGEST_WAIT_SECONDS) + jitter(attempt)

    async def attempt() -> T:
        return await call()

    return await AsyncRetrying(
        retry=retry_if_exception_type(PassingFault),
        stop=stop_after_attempt(settings.max_retries + 1),
        wait=wait,
        sleep=sleep,
        before_sleep=lambda state: notice(f"{_fault(state)}; trying again in {state.upcoming_sleep:.1f} s"),
        reraise=True,
    )(attempt)


def _fault(attempt: RetryCallState) -> BaseException | None:
    return attempt.outcome and attempt.outcome.exception()
