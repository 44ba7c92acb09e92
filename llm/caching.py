"""Asking for prompt caching, at providers that cache only up to the places that a request marks.

Writing to such a cache costs more than a plain prompt, and reading costs a tenth. So only a prompt that a later one
will start with is written, while any prompt may read.
"""

import re
import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from ..runtime.text import estimate_tokens
from .models import address, host_of
from .providers import provider_of

# The content blocks for a piece of text that ends at a marked place.
Mark = Callable[[str], list[dict[str, Any]]]

_CONTINUED_ROLES = ("lead", "subagent", "primary")
_LEAST_TOKENS = 1024
_MOST_MARKS = 4
_CLOSING_TAG = re.compile(r"^</\w+>", re.MULTILINE)


class _Written(NamedTuple):
    """The start of an earlier prompt. It is read back only if it is cut into the same blocks again."""

    key: int
    cuts: tuple[int, ...]


_written: deque[_Written] = deque(maxlen=1024)
_lock = threading.Lock()


def writes_unasked(model: BaseChatModel) -> bool:
    """OpenAI's newer models write every long prompt to the cache, for a fee, unless told to keep to the marks."""
    own_options = getattr(model, "prompt_cache_options", None)
    return host_of(model) == "api.openai.com" and _takes_marks(model) and not own_options


def with_cache_marks(messages: list[BaseMessage], model: BaseChatModel, role: str) -> list[BaseMessage]:
    """The same text, in marked blocks if this model needs them."""
    if not (mark := _mark_of(model)):
        return messages
    if len(messages) > 1:
        return _marked_conversation(messages, mark) if role in _CONTINUED_ROLES else messages
    text = messages[0].text
    cuts, marked = _places(text, address(model), write=role in _CONTINUED_ROLES)
    return [_in_blocks(messages[0], cuts, marked, mark)] if cuts else messages


def _mark_of(model: BaseChatModel) -> Mark | None:
    provider, claude = provider_of(model).name, address(model)[1].startswith("anthropic/")
    if provider == "anthropic" or (claude and host_of(model) == "openrouter.ai"):
        return lambda text: [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]
    if provider == "bedrock_converse" and _takes_marks(model):
        return lambda text: [{"type": "text", "text": text}, {"cachePoint": {"type": "default"}}]
    if writes_unasked(model):
        return lambda text: [{"type": "text", "text": text, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    return None


def _takes_marks(model: BaseChatModel) -> bool:
    cache: Any = (model.profile or {}).get("cache")
    return isinstance(cache, dict) and "explicit" in cache


def _places(text: str, model: tuple[str, str], *, write: bool) -> tuple[list[int], list[int]]:
    """Where to cut the prompt into blocks, and which of those places to mark."""

    def is_place(after: int, at: int) -> bool:
        # A block of white space alone is refused.
        return bool(text[after:at].strip()) and not text[at:].isspace()

    with _lock:
        earlier = sorted((one for one in _written if one.cuts[-1] <= len(text)), key=lambda one: -one.cuts[-1])
    read = next((one for one in earlier if one.key == hash((model, text[: one.cuts[-1]]))), None)
    cuts = list(read.cuts) if read and is_place(0, read.cuts[-1]) else []
    marked = cuts[-1:]
    if write:
        # The next prompt starts with all of this one, or goes another way where one of its lists ends.
        ends = [*(tag.start() for tag in _CLOSING_TAG.finditer(text)), len(text)]
        for end in ends[1 - _MOST_MARKS :]:
            if is_place(cuts[-1] if cuts else 0, end) and estimate_tokens(text[:end]) >= _LEAST_TOKENS:
                cuts.append(end)
                marked.append(end)
                with _lock:
                    _written.append(_Written(hash((model, text[:end])), tuple(cuts)))
    return cuts, marked


def _marked_conversation(messages: list[BaseMessage], mark: Mark) -> list[BaseMessage]:
    """The last message carries notes for this turn alone, so the marks go on the latest ones before it."""
    if sum(estimate_tokens(message.text) for message in messages[:-1]) < _LEAST_TOKENS:
        return messages
    places = [place for place, message in enumerate(messages[:-1]) if message.type != "ai" and message.text.strip()]
    return [
        message.model_copy(update={"content": mark(message.text)}) if place in places[-_MOST_MARKS:] else message
        for place, message in enumerate(messages)
    ]


def _in_blocks(message: BaseMessage, cuts: Sequence[int], marked: Collection[int], mark: Mark) -> BaseMessage:
    text = message.text
    blocks: list[dict[str, Any]] = []
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        blocks += mark(text[start:end]) if end in marked else [{"type": "text", "text": text[start:end]}]
    return message.model_copy(update={"content": blocks})
