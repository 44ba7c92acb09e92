"""Noticing that a server cut a prompt to fit its context and said nothing, as Ollama and some gateways do.

The sign is a count of tokens that is too low for the text, or as round as a context's size. Where whole messages can be
dropped, it is one that stops just short of such a size, or has not grown with the conversation. The proof is that the
count stays the same when the prompt is sent again with a line more.
"""

import asyncio
import re
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from ..runtime.text import estimate_tokens
from .dialect import dialect_of
from .models import address, offer_of, openai_client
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
# By endpoint and model, the largest conversation that seemed to be read whole: our estimate, and the server's count.
_largest: dict[tuple[str, str], tuple[int, int]] = {}


def room_that_is_read(model: BaseChatModel, room: int) -> int:
    longest = dialect_of(model).longest_prompt
    return min(room, longest * 7 // 10) if longest else room


@dataclass(frozen=True)
class Count:
    """The `tokens` that a server says it read of `messages`, whose `text` includes any tools."""

    model: BaseChatModel
    messages: list[BaseMessage]
    text: str
    tokens: int

    async def is_in_doubt(self) -> bool:
        model = self.model
        if self.tokens < _LEAST_BELIEVED or not (openai_client(model) or provider_of(model).name == "ollama"):
            return False
        if self.is_too_low or ((self._is_round or self._may_lack_messages) and not await _has_known_context(model)):
            return True
        self._note_as_whole()
        return False

    def with_a_line_more(self) -> list[BaseMessage]:
        """The line goes where servers start to cut, which is after the system's messages."""
        messages = self.messages
        place = next((place for place, message in enumerate(messages) if message.type != "system"), 0)
        longer = messages[place].model_copy(update={"content": _ADDED_LINE + messages[place].text})
        return [*messages[:place], longer, *messages[place + 1 :]]

    def is_shown_cut_by(self, recount: int) -> bool:
        dialect = dialect_of(self.model)
        if is_cut := abs(recount - self.tokens) < _ADDED_TOKENS / 2:
            # What is left when a long message is dropped may be far less than the server can read.
            _, most = _largest.get(address(self.model), (0, 0))
            dialect.longest_prompt = self.tokens if self._is_round else max(self.tokens, most)
        else:
            dialect.counts_low |= self.is_too_low
            self._note_as_whole()
        return is_cut

    @property
    def is_too_low(self) -> bool:
        """Contexts this small are rarer than servers that count roughly, so a small count must be far off."""
        share = 0.9 if self.tokens >= _LEAST_ROUND - _OFF_A_ROUND_NUMBER else 1 / 3
        if dialect_of(self.model).counts_low or self.tokens >= share * estimate_tokens(self.text):
            return False
        return self.tokens < len(_PIECE.findall(self.text))

    @property
    def _is_round(self) -> bool:
        off = min(min(self.tokens % step, -self.tokens % step) for step in (1000, 1024))
        return off <= _OFF_A_ROUND_NUMBER and self.tokens >= _LEAST_ROUND - _OFF_A_ROUND_NUMBER

    @property
    def _droppable(self) -> list[BaseMessage]:
        return [message for message in self.messages[:-1] if message.type != "system"]

    @property
    def _may_lack_messages(self) -> bool:
        size, (known_size, known_tokens) = estimate_tokens(self.text), _largest.get(address(self.model), (0, 0))
        if not self._droppable or (size <= known_size and self.tokens <= known_tokens):
            return False
        if known_size and self.tokens - known_tokens < (size - known_size) / 2:
            return True
        # Most contexts are a power of two, and the last message to be dropped did not fit in what is left of it.
        context = 1 << (max(self.tokens, _LEAST_ROUND) - 1).bit_length()
        longest = max(estimate_tokens(message.text) for message in self._droppable)
        return context - self.tokens < longest * 1.5 + _ADDED_TOKENS and context < size * 2

    def _note_as_whole(self) -> None:
        if self._droppable:
            key = address(self.model)
            _largest[key] = max(_largest.get(key, (0, 0)), (estimate_tokens(self.text), self.tokens))


async def _has_known_context(model: BaseChatModel) -> bool:
    """Then its prompts were fitted to it, and a round count is chance."""
    return bool(model.profile or await asyncio.to_thread(listed_context, offer_of(model)))
