"""Spelling a request so that this model takes it. Nothing is sent that was not asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from ..runtime.upstream import uses_responses_api
from .caching import writes_unasked
from .faults import status_of, wording
from .models import address, openai_client
from .providers import provider_of

_OLD_NAME, _NEW_NAME = "max_tokens", "max_completion_tokens"
# What LangChain's integrations call the limit on a reply. As a keyword, an unknown one would be a TypeError.
_LIMIT_FIELDS = (_OLD_NAME, "max_output_tokens", "num_predict", "max_new_tokens", _NEW_NAME)
_UNKNOWN_OPTION = re.compile(r"unsupported|not supported|unrecogni|unknown|extra|not (permitted|allowed)", re.I)
_STREAMS_ONLY = re.compile(r"only supports? stream|for non-streaming|stream\W* must be (set to )?true", re.I)
_OUT_OF_RANGE = re.compile(r"too large|valid range|range of|less than|at most|maximum (allowed|value)|<=", re.I)


@dataclass
class Dialect:
    """What an OpenAI-style endpoint has shown that it takes."""

    limit_name: str
    longest_reply: int | None = None
    streams: Literal["if asked", "only", "never"] = "if asked"
    stream_usage: bool = True
    # Its own count of a prompt that it cut short, and whether its counts are low even for whole ones.
    longest_prompt: int | None = None
    counts_low: bool = False

    def learn(self, error: Exception, limit: int | None) -> bool:
        """Whether the error refused something that fanfold chose to send, and will now send differently."""
        text = wording(error)
        if status_of(error) not in (400, 422):
            return False
        if "stream_options" in text:
            self.stream_usage = False
        elif _STREAMS_ONLY.search(text):
            self.streams = "only"
        elif re.search(r"""['"]stream['"]|to stream|streaming is not""", text, re.I):
            self.streams = "never"
        elif not (limit and (named := re.search(f"{_OLD_NAME}|{_NEW_NAME}", text))) or "context" in text:
            return False
        elif _OUT_OF_RANGE.search(text):
            stated = [number for number in map(int, re.findall(r"\b\d{4,7}\b", text)) if number < limit]
            self.longest_reply = max(stated, default=limit // 2 + 1)
        elif _UNKNOWN_OPTION.search(text):
            self.limit_name = _NEW_NAME if named[0] == _OLD_NAME else _OLD_NAME
        else:
            return False
        return True


_dialects: dict[tuple[str, str], Dialect] = {}


def dialect_of(model: BaseChatModel) -> Dialect:
    # Elsewhere the old name goes first: where it is wrong the endpoint says so, while the new one may be ignored.
    is_openai = re.match(r"https://[\w.-]*\b(openai|azure)\.com\b", address(model)[0])
    return _dialects.setdefault(address(model), Dialect(_NEW_NAME if is_openai else _OLD_NAME))


def limit_field(model: BaseChatModel) -> str | None:
    return next((name for name in _LIMIT_FIELDS if name in type(model).model_fields), None)


def own_limit(model: BaseChatModel) -> int | None:
    """The limit that the user gave the model. Anthropic's class fills in the most that the model can write."""
    limit = getattr(model, limit_field(model) or "", None)
    is_chosen = isinstance(limit, int) and limit > 0 and limit != (model.profile or {}).get("max_output_tokens")
    return limit if is_chosen else None


def effort_field(model: BaseChatModel) -> str | None:
    name = "reasoning" if provider_of(model).name == "ollama" else "reasoning_effort"
    return name if name in type(model).model_fields else None


@dataclass(frozen=True)
class Wishes:
    """What one call asks of its model, beside the prompt."""

    context: int
    limit: int | None
    effort: str | None
    schema: type[BaseModel] | None
    stream: bool
    tools: Sequence[dict[str, Any]]


def configured(model: BaseChatModel, wishes: Wishes) -> BaseChatModel:
    """A copy of the model, set up for one call."""
    changes: dict[str, Any] = {}
    if wishes.effort and (name := effort_field(model)):
        changes[name] = wishes.effort
    if wishes.limit and (name := limit_field(model)):
        changes[name] = wishes.limit
    provider = provider_of(model).name
    if openai_client(model) or provider in ("anthropic", "google_genai"):
        changes["require_finish_signal"] = True
    if openai_client(model):
        changes |= _openai_changes(model, wishes)
    elif provider == "ollama":
        changes |= _ollama_changes(model, wishes)
    return model.model_copy(update=changes) if changes else model


def _ollama_changes(model: Any, wishes: Wishes) -> dict[str, Any]:
    # Its default context is small, and it drops the start of a longer prompt without an error.
    changes: dict[str, Any] = {"num_ctx": model.num_ctx or wishes.context}
    if wishes.schema:
        changes["format"] = wishes.schema.model_json_schema()
    if wishes.effort == "none":
        changes["reasoning"] = False
    return changes


def _openai_changes(model: Any, wishes: Wishes) -> dict[str, Any]:
    dialect, body = dialect_of(model), dict(model.extra_body or {})
    to_responses = uses_responses_api(model, wishes.tools)
    changes: dict[str, Any] = {}
    if model.stream_usage is not False or not dialect.stream_usage:
        changes["stream_usage"] = dialect.stream_usage
    if dialect.streams == "only":
        changes |= {"streaming": True, "disable_streaming": False}
    elif dialect.streams == "never" or not wishes.stream:
        changes["disable_streaming"] = True
    if wishes.limit and dialect.limit_name == _OLD_NAME and not to_responses:
        # Given as a field, it would be renamed.
        changes[_OLD_NAME], body[_OLD_NAME] = None, wishes.limit
    if schema := wishes.schema:
        # In the body as it is, or the client would parse the reply itself and raise on a flawed one.
        named = {"name": schema.__name__, "schema": schema.model_json_schema()}
        if to_responses:
            body["text"] = {"format": {"type": "json_schema", "strict": False, **named}}
        else:
            body["response_format"] = {"type": "json_schema", "json_schema": named}
    if to_responses and model.store is None and not model.use_previous_response_id:
        # Unlike chat completions, that API keeps each conversation unless told not to.
        changes["store"] = False
    if writes_unasked(model):
        changes["prompt_cache_options"] = {"mode": "explicit"}
    if model.root_async_client.max_retries:
        # The client's own retries would multiply ours, unseen by the budget and the limiter.
        client = model.root_async_client.with_options(max_retries=0)
        changes |= {"root_async_client": client, "async_client": client.chat.completions}
    return {**changes, "extra_body": body or None}
