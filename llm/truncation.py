"""Noticing that a server cut a prompt to fit its context and said nothing, as Ollama and some gateways do.

The sign is a count of tokens that is too low for the text, or as round as a context's size. The proof is that the count
stays the same when the prompt is sent again with a line more.
"""

import asyncio
import re
from dataclasses import dataclass
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from ..runtime.text import estimate_tokens
from .dialect import dialect_of
from .models import offer_of, openai_client
from .prices import listed_context
from .providers import provider_of

_ADDED_TOKENS = 24
_ADDED_LINE = f"(Ignore this line: {' '.join(map(str, range(_ADDED_TOKENS)))})\n"
# Tokenizers split at least this finely.
_PIECE = re.compile(r"\d{1,3}|[^\W\d_]{1,12}")
# No context is smaller, so a lower count is a stand-in, or leaves out what was cached.
_LEAST_BELIEVED = 500
_LEAST_ROUND = 2_000
_OFF_A_ROUND_NUMBER = 2


@dataclass
class Recount:
    """Follows the attempts of one call."""

    model: BaseChatModel
    _doubted: tuple[str, int] | None = None

    def as_sent(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """The line goes where servers start to cut, which is after the system's messages."""
        if not self._doubted:
            return messages
        place = next((place for place, message in enumerate(messages) if message.type != "system"), 0)
        longer = messages[place].model_copy(update={"content": _ADDED_LINE + messages[place].text})
        return [*messages[:place], longer, *messages[place + 1 :]]

    async def of(self, sent: str, counted: int) -> Literal["whole", "in doubt", "cut"]:
        """A prompt that is in doubt is to be sent again."""
        dialect, doubted, self._doubted = dialect_of(self.model), self._doubted, None
        text = sent.replace(_ADDED_LINE, "", 1) if doubted else sent
        if doubted and doubted[0] == text:
            if abs(counted - doubted[1]) < _ADDED_TOKENS / 2:
                dialect.longest_prompt = counted
                return "cut"
            dialect.counts_low |= _is_too_low(doubted[1], text)
        elif await self._is_suspect(counted, text):
            self._doubted = text, counted
            return "in doubt"
        return "whole"

    async def _is_suspect(self, counted: int, text: str) -> bool:
        model = self.model
        if counted < _LEAST_BELIEVED or not (openai_client(model) or provider_of(model).name == "ollama"):
            return False
        is_round = any(min(counted % step, -counted % step) <= _OFF_A_ROUND_NUMBER for step in (1000, 1024))
        if is_round and counted >= _LEAST_ROUND - _OFF_A_ROUND_NUMBER and not await _has_known_context(model):
            return True
        return not dialect_of(model).counts_low and _is_too_low(counted, text)


async def _has_known_context(model: BaseChatModel) -> bool:
    """Then its prompts were fitted to it, and a round count is chance."""
    return bool(model.profile or await asyncio.to_thread(listed_context, offer_of(model)))


def _is_too_low(counted: int, text: str) -> bool:
    """Contexts this small are rarer than servers that count roughly, so a small count must be far off."""
    share = 0.9 if counted >= _LEAST_ROUND - _OFF_A_ROUND_NUMBER else 1 / 3
    return counted < share * estimate_tokens(text) and counted < len(_PIECE.findall(text))
