"""Sorting a provider's errors by what to do next: wait, shrink the prompt, give up on the call, or stop the run."""

import re
from collections.abc import Iterator
from typing import Any, cast

from langchain_core.exceptions import ContextOverflowError, ModelError
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from ..runtime.errors import CallFailed, FatalError, PassingFault
from ..runtime.text import describe
from ..runtime.workers.retry import Unavailable, retry_after, throttled
from .models import openai_client
from .providers import OPENAI, Provider, provider_of


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


_OVERFLOW = _any_of(
    r"context[ _]?(length|window|size|limit)|maximum context|max_seq_len|(prompt|input) is too long",
    r"request (entity )?too large|input (length|token).{0,60}exceed|total (number of )?tokens.{0,80}exceed",
    r"too many (input )?tokens(?!.{0,20}(wait|per ))|range of input length",
)
_QUOTA = _any_of(r"insufficient[ _](quota|balance|credits)|credit balance|billing[ _]hard|in arrears|arrearage")
# Alibaba gives its limit by the minute the code that elsewhere means an empty account.
_QUOTA_BY_THE_MINUTE = _any_of(r"(?<!free )allocated quota exceeded|#token-limit")
_LONG_PERIOD = _any_of(r"per[ _-]?(day|month)|daily|monthly")
_SPENDING_LIMIT = _any_of(r"(reached|exceeded).{0,40}(usage|spend(ing)?) (limit|cap)|spend_limit")
_BAD_KEY = _any_of(r"api[ _]key (is )?(not valid|invalid|expired)|(invalid|incorrect|pass a valid)[ _]api[ _]key")
_NO_CREDENTIALS = _any_of(r"Credentials?Error|TokenError")
_NO_SUCH_MODEL = _any_of(
    r"model.{0,80}(not[ _](exist|found)|identifier is invalid)|(not a valid|invalid|unknown) model"
)
_FILTERED = _any_of(r"content[ _](filter|policy|management)|exists risk|data_inspection|moderation|was flagged")
_NO_TOOLS = _any_of(r"\btools?\b|tool[ _-](choice|call|use)|function[ _]call|reasoning_content|thought_signature")
_THROTTLED = _any_of(r"rate[ _]?limit|throttl|too many requests|limit_burst|resource[ _]?exhausted")
_NETWORK_CLASS = _any_of(r"timeout|connect|transport|network|unavailable|overloaded|ServerError")
_NOT_CONNECTED = re.compile(r"Connect(Error|Timeout)|ClientConnector\w*Error|EndpointConnectionError")
_AFFORDABLE = _any_of(r"can only afford (\d+)")
_WAIT = _any_of(r"(?:try again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|[hms])[a-z]*)+)")
_MOST_CHARACTERS = 10_000
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_CORRECTIONS = {
    "(reasoning|output_config).effort|effort parameter|thinking.?level|support thinking": "--effort",
    "response_format|json_schema": "--no-constrained",
}


class Overflow(CallFailed):
    """The prompt is too long for the model."""


class Filtered(CallFailed):
    """A content filter refused the prompt, and would again."""


class ToolsRefused(CallFailed):
    """The model or its server cannot do native tool calls. Asking for JSON instead will work."""


class Unreachable(PassingFault):
    """Nothing answered at all, as opposed to a connection that broke."""


def classify(
    error: Exception, caller: str, model: BaseChatModel | None = None, *, with_tools: bool = False
) -> CallFailed | FatalError:
    """`caller` names the role, the model and the endpoint."""
    provider = provider_of(model) if model else OPENAI
    secrets = [value.get_secret_value() for _, value in model or () if isinstance(value, SecretStr)]
    status, text, cause = status_of(error), wording(error), describe(_cause(error), secrets)
    lasts = _SPENDING_LIMIT.search(text) or (status == 429 and _LONG_PERIOD.search(text))
    # A service that names a time in a header has a rolling limit, whatever it calls it.
    if lasts and retry_after(_headers(error)) is None:
        return Unavailable(f"{caller} has reached a usage limit ({cause}). Raise it or wait.")
    if status == 402 or (_QUOTA.search(text) and not _QUOTA_BY_THE_MINUTE.search(text)):
        return Unavailable(f"{caller} has no quota left ({cause}). Add credit with the provider.")
    if mistake := _mistake_in_set_up(error, cause, provider):
        return FatalError(f"{caller} {mistake}")
    fault: CallFailed
    if status == 413 or _OVERFLOW.search(text) or (isinstance(error, ContextOverflowError) and status != 429):
        fault = Overflow(f"{caller} found the prompt too long")
    elif _FILTERED.search(text):
        fault = Filtered(f"{caller} has a content filter, which refused the text: {cause}")
    elif status == 429 or _THROTTLED.search(type(error).__name__ + text):
        return throttled(caller, cause, _wait_asked(error))
    elif with_tools and (isinstance(error, NotImplementedError) or _NO_TOOLS.search(text)):
        fault = ToolsRefused(f"{caller} cannot call tools: {cause}")
    elif status and status < 500 and status not in (408, 409):
        fault = CallFailed(f"{caller} refused the request: {cause}")
    elif failure := next((link for link in _chain(error) if _NOT_CONNECTED.fullmatch(_name(link))), None):
        fault = Unreachable(f"{caller} cannot be reached ({describe(failure)})")
    elif status or _may_pass(error, model):
        fault = PassingFault(f"{caller} failed: {cause}", _wait_asked(error))
    else:
        fault = CallFailed(f"{caller} raised {_name(error)}: {cause}")
    # A proxy that gave up waiting does not know what the model behind it went on to do.
    turned_away = status is not None and status not in (408, 502, 504, 524)
    fault.unbilled = turned_away or isinstance(fault, Overflow | Unreachable | ToolsRefused)
    return fault


def wording(error: Exception) -> str:
    """The message and the body, since OpenAI's client leaves the error's code out of its message."""
    return f"{error} {getattr(error, 'body', None) or ''}"[:_MOST_CHARACTERS]


def status_of(error: Exception) -> int | None:
    """The HTTP status, or the one that stands inside the body of a 200. A wrapper leaves it on the error's cause."""
    codes = (str(code) for link in _chain(error) for code in _codes(link))
    return next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), None)


def affordable_reply(error: Exception) -> int | None:
    """OpenRouter refuses a call whose longest possible reply would cost more than the account holds."""
    stated = _AFFORDABLE.search(wording(error)) if status_of(error) == 402 else None
    return int(stated[1]) if stated else None


def _codes(error: BaseException) -> tuple[object, ...]:
    body: Any = getattr(error, "body", None) or next(iter(error.args), None)
    response = getattr(error, "response", None)
    return (
        getattr(error, "status_code", None),
        getattr(response, "status_code", None),
        _field(_field(response, "ResponseMetadata"), "HTTPStatusCode"),
        getattr(error, "code", None),
        _field(body, "code"),
    )


def _cause(error: Exception) -> str:
    """The service's own words. Clients show them only when the body has the shape that their maker sends."""
    bodies = (getattr(link, name, None) for link in _chain(error) for name in ("body", "details"))
    body = next(filter(None, bodies), None)
    if body is None:
        return str(error) or _name(error)
    words = "; ".join(_messages(body)) or str(body)
    return f"HTTP {status}: {words}" if (status := status_of(error)) else words


def _messages(body: Any) -> Iterator[str]:
    if isinstance(body, str):
        yield body
    elif isinstance(body, list):
        for item in cast("list[Any]", body):
            yield from _messages(item)
    elif isinstance(body, dict):
        # OpenRouter passes on its upstream provider's words as metadata.raw.
        for key in ("message", "error", "detail", "metadata", "raw"):
            yield from _messages(_field(body, key))


def _mistake_in_set_up(error: Exception, cause: str, provider: Provider) -> str | None:
    status, text = status_of(error), wording(error)
    refused = status in (400, 422)
    if _NO_CREDENTIALS.search(_name(error)):
        return f"has no credentials ({cause})."
    if status == 401 or (status == 403 and not _FILTERED.search(text)) or _BAD_KEY.search(text):
        variables = [provider.key_variable, provider.url_variable if provider.url or provider is OPENAI else None]
        return f"refused the key ({cause}). Check {' and '.join(filter(None, variables)) or 'its credentials'}."
    if (status in (404, 405) and not _NO_TOOLS.search(text)) or (refused and _NO_SUCH_MODEL.search(text)):
        first = "Fetch it with `ollama pull`" if provider.name == "ollama" else how_to_reach(provider)
        return f"was not found ({cause}). {first}, or name another with --model."
    for option, flag in _CORRECTIONS.items():
        if refused and re.search(option, text, re.IGNORECASE) and not _NO_TOOLS.search(text):
            return f"refused an option ({cause}). Change it with {flag}."
    return None


def how_to_reach(provider: Provider) -> str:
    return f"Check {provider.url_variable or 'its address'}"


def _may_pass(error: Exception, model: BaseChatModel | None) -> bool:
    """Of an error with no status. Waiting cures a network or a garbled reply, but never a mistake in code."""
    # A client's error with no failing status arrived inside a reply that had begun well, as an overload can.
    if hasattr(error, "status_code"):
        return True
    if isinstance(error, ModelError):
        return error.is_retryable
    if any(_NETWORK_CLASS.search(kind.__name__) for link in _chain(error) for kind in type(link).__mro__):
        return True
    # OpenAI's client meets a garbled reply with whichever built-in error comes first.
    return openai_client(model) is not None and "keyword argument" not in str(error)


def _wait_asked(error: Exception) -> float | None:
    in_headers = retry_after(_headers(error))
    if in_headers is not None or not (in_words := _WAIT.search(wording(error))):
        return in_headers
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", in_words[1].lower().replace("milli", "m"))
    return sum(float(amount) * _SECONDS[unit] for amount, unit in parts)


def _headers(error: Exception) -> Any:
    found = (getattr(getattr(link, "response", None), "headers", None) for link in _chain(error))
    return next(filter(None, found), dict[str, str]())


def _field(mapping: Any, key: str) -> Any:
    return mapping.get(key) if hasattr(mapping, "keys") else None


def _name(error: BaseException) -> str:
    return type(error).__name__


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
