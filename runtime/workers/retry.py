"""The one retry policy, for models, searches and pages."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from ..errors import FatalError, PassingFault
from ..events import notice
from ..settings import Settings

T = TypeVar("T")
LONGEST_WAIT_SECONDS = 120
# With the default settings the four waits add up to 75 s, which outlasts a limit by the minute.
_THROTTLED_FACTOR = 5


class Throttled(PassingFault):
    """A service asks all of its callers to slow down."""


class Unavailable(FatalError):
    """A service cannot be used for a long time, through no mistake in the run's settings."""


def throttled(service: str, cause: str, wait: float | None) -> Throttled | Unavailable:
    """A limit that lasts would fail every worker in turn and use the run up, so it stops the run instead."""
    if wait and wait > LONGEST_WAIT_SECONDS:
        return Unavailable(f"{service} takes no more calls for {wait / 60:.0f} minutes ({cause}). Wait until then.")
    fault = Throttled(f"{service} is limiting the rate: {cause}", wait)
    fault.unbilled = True
    return fault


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
        asked = getattr(fault := _fault(attempt), "retry_after", None)
        if asked is None and isinstance(fault, Throttled):
            asked = settings.retry_seconds * _THROTTLED_FACTOR * 2 ** (attempt.attempt_number - 1)
        return min(asked or 0, LONGEST_WAIT_SECONDS) + jitter(attempt)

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
