"""Sorting a provider's errors by what to do next: wait, shrink the prompt, give up on the call, or stop the run."""

import re
from collections.abc import Iterator

from langchain_core.exceptions import ContextOverflowError, ModelError

from ..runtime.errors import CallFailed, FatalError, PassingFault
from ..runtime.retry import retry_after
from ..runtime.text import describe

_OVERFLOW = re.compile(
    r"context[ _]?(length|window|size)|maximum context|max_seq_len|(prompt|input) is too long|request too large"
    r"|input (length|tokens).{0,40}exceed|total (number of )?tokens.{0,60}exceed",
    re.IGNORECASE,
)
_QUOTA = re.compile(r"insufficient[ _](quota|balance|credits)|credit balance|billing[ _]hard", re.IGNORECASE)


class Overflow(CallFailed):
    """The prompt is too long for the model."""


def classify(error: Exception, caller: str) -> CallFailed | FatalError:
    """`caller` names the role, the model and the endpoint."""
    status: int | None = getattr(error, "status_code", None)
    text = str(error)
    cause = describe(error)
    if status in (401, 403):
        return FatalError(f"{caller} refused the key (HTTP {status}). Check OPENAI_API_KEY and OPENAI_BASE_URL.")
    if status == 402 or _QUOTA.search(text):
        return FatalError(f"{caller} has no quota left. Add credit with the provider, then resume.")
    if status == 404:
        return FatalError(f"{caller} was not found ({cause}). Check the model name and OPENAI_BASE_URL.")
    if isinstance(error, ContextOverflowError) or _OVERFLOW.search(text):
        return Overflow(f"{caller} found the prompt too long")
    if status is not None and status < 500 and status not in (408, 409, 429):
        return CallFailed(f"{caller} refused the request: {cause}")
    if status is None and isinstance(error, ModelError) and not error.is_retryable:
        return CallFailed(f"{caller} failed: {cause}")
    headers = getattr(getattr(error, "response", None), "headers", {})
    return PassingFault(f"{caller} failed: {cause}", retry_after(headers))


def is_unreachable(error: BaseException) -> bool:
    """Nothing answered at all, as opposed to a connection that broke."""
    return any(type(cause).__name__ == "ConnectError" for cause in _causes(error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
