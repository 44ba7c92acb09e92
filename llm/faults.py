"""Sorting a provider's errors by what to do next: wait, shrink the prompt, give up on the call, or stop the run."""

import re
from collections.abc import Iterator
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelError
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from ..runtime.errors import CallFailed, FatalError, PassingFault
from ..runtime.text import describe
from ..runtime.workers.retry import LONGEST_WAIT_SECONDS, retry_after
from .models import openai_client


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


_OVERFLOW = _any_of(
    r"context[ _]?(length|window|size|limit)|maximum context|max_seq_len|(prompt|input) is too long",
    r"request (entity )?too large|input (length|token).{0,60}exceed|total (number of )?tokens.{0,80}exceed",
    r"too many (input )?tokens(?!.{0,20}(wait|per ))|range of input length",
)
_QUOTA = _any_of(r"insufficient[ _](quota|balance|credits)|credit balance|billing[ _]hard|in arrears|arrearage")
_BAD_KEY = _any_of(r"api[ _]key (is )?(not valid|invalid|expired)|(invalid|incorrect)[ _]api[ _]key")
_NO_SUCH_MODEL = _any_of(r"model.{0,80}not[ _](exist|found)|not a valid model|(invalid|unknown) model")
_FILTERED = _any_of(r"content[ _](filter|policy|management)|exists risk|data_inspection|moderation|was flagged")
_NO_TOOLS = _any_of(r"\btools?\b|tool[ _-](choice|call|use)|function[ _]call|reasoning_content|thought_signature")
_THROTTLED = _any_of(r"rate[ _]?limit|throttl|too many requests|limit_burst|resource[ _]?exhausted")
_NETWORK_CLASS = _any_of(r"timeout|connect|transport|network|unavailable|overloaded|ServerError")
_WAIT = _any_of(r"(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|[hms])[a-z]*)+)")
_MOST_CHARACTERS = 10_000
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_CORRECTIONS = {"reasoning_effort|reasoning.effort": "--effort", "response_format|json_schema": "--no-constrained"}


class Overflow(CallFailed):
    """The prompt is too long for the model."""


class Filtered(CallFailed):
    """A content filter refused the prompt, and would again."""


class ToolsRefused(CallFailed):
    """The model or its server cannot do native tool calls. Asking for JSON instead will work."""


class Throttled(PassingFault):
    """The endpoint asks all of its callers to slow down."""


class Unreachable(PassingFault):
    """Nothing answered at all, as opposed to a connection that broke."""


def classify(
    error: Exception, caller: str, model: BaseChatModel | None = None, *, with_tools: bool = False
) -> CallFailed | FatalError:
    """`caller` names the role, the model and the endpoint."""
    secrets = [value.get_secret_value() for _, value in model or () if isinstance(value, SecretStr)]
    status, text, cause = status_of(error), wording(error), describe(error, secrets)
    if fatal := _fatal(status, text, cause):
        return FatalError(f"{caller} {fatal}")
    fault: CallFailed
    if status == 413 or isinstance(error, ContextOverflowError) or _OVERFLOW.search(text):
        fault = Overflow(f"{caller} found the prompt too long")
    elif _FILTERED.search(text):
        fault = Filtered(f"{caller} has a content filter, which refused the text: {cause}")
    elif status == 429 or _THROTTLED.search(type(error).__name__ + text):
        wait = _wait_asked(error)
        if wait and wait > LONGEST_WAIT_SECONDS:
            return FatalError(f"{caller} takes no more calls for {wait / 60:.0f} minutes. Resume then.")
        fault = Throttled(f"{caller} is limiting the rate: {cause}", wait)
    elif with_tools and (isinstance(error, NotImplementedError) or _NO_TOOLS.search(text)):
        fault = ToolsRefused(f"{caller} cannot call tools: {cause}")
    elif status and status < 500 and status not in (408, 409):
        fault = CallFailed(f"{caller} refused the request: {cause}")
    elif failure := next((link for link in _chain(error) if re.fullmatch("Connect(Error|Timeout)", _name(link))), None):
        fault = Unreachable(f"{caller} cannot be reached ({describe(failure)})")
    elif status or _may_pass(error, model):
        fault = PassingFault(f"{caller} failed: {cause}", _wait_asked(error))
    else:
        fault = CallFailed(f"{caller} raised {_name(error)}: {cause}")
    # A proxy that gave up waiting does not know what the model behind it went on to do.
    turned_away = status is not None and status not in (408, 502, 504, 524)
    fault.unbilled = turned_away or isinstance(fault, Overflow | Throttled | Unreachable | ToolsRefused)
    return fault


def wording(error: Exception) -> str:
    """The message and the body, since OpenAI's client leaves the error's code out of its message."""
    return f"{error} {getattr(error, 'body', None) or ''}"[:_MOST_CHARACTERS]


def status_of(error: Exception) -> int | None:
    """The HTTP status, or the one that stands inside the body of a 200."""
    first: Any = next(iter(error.args), None)
    body: Any = getattr(error, "body", None) or first
    response = getattr(error, "response", None)
    candidates = (
        getattr(error, "status_code", None),
        getattr(response, "status_code", None),
        _field(_field(response, "ResponseMetadata"), "HTTPStatusCode"),
        getattr(error, "code", None),
        _field(body, "code"),
    )
    return next((int(code) for code in map(str, candidates) if re.fullmatch(r"[45]\d\d", code)), None)


def _fatal(status: int | None, text: str, cause: str) -> str | None:
    refused = status in (400, 422)
    if status == 402 or _QUOTA.search(text):
        return "has no quota left. Add credit with the provider, then resume."
    if status == 401 or (status == 403 and not _FILTERED.search(text)) or _BAD_KEY.search(text):
        detail = f": {cause}" if status == 403 else ""
        return f"refused the key (HTTP {status or 401}{detail}). Check OPENAI_API_KEY and OPENAI_BASE_URL."
    if (status in (404, 405) and not _NO_TOOLS.search(text)) or (refused and _NO_SUCH_MODEL.search(text)):
        return f"was not found ({cause}). Check OPENAI_BASE_URL, or name another with --model."
    for option, flag in _CORRECTIONS.items():
        if refused and re.search(option, text) and not _NO_TOOLS.search(text):
            return f"refused an option ({cause}). Change it with {flag}."
    return None


def _may_pass(error: Exception, model: BaseChatModel | None) -> bool:
    """Of an error with no status. Waiting cures a network or a garbled reply, but never a mistake in code."""
    if isinstance(error, ModelError):
        return error.is_retryable
    if any(_NETWORK_CLASS.search(kind.__name__) for link in _chain(error) for kind in type(link).__mro__):
        return True
    # OpenAI's client meets a garbled reply with whichever built-in error comes first.
    return openai_client(model) is not None and "keyword argument" not in str(error)


def _wait_asked(error: Exception) -> float | None:
    in_headers = retry_after(getattr(getattr(error, "response", None), "headers", {}))
    if in_headers is not None or not (in_words := _WAIT.search(wording(error))):
        return in_headers
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", in_words[1].lower().replace("milli", "m"))
    return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)


def _field(mapping: Any, key: str) -> Any:
    return mapping.get(key) if hasattr(mapping, "keys") else None


def _name(error: BaseException) -> str:
    return type(error).__name__


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
