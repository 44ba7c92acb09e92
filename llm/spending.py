"""What the budget lets a model call spend, and what the call is charged."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from langchain_core.messages import AIMessage

from ..runtime.budget import Meter
from ..runtime.errors import BudgetSpent
from ..runtime.settings import Operator
from ..runtime.text import estimate_tokens, most_tokens
from ..runtime.usage import Charge
from .prices import Offer, cost, price

_SHORTEST_REPLY_TOKENS = 64
_AMPLE_REPLY_TOKENS = 2_000
_PROMPT_FRACTION = 0.8
_LEAST_MATERIAL_TOKENS = 100
_MOST_TRIMS = 6
# Anthropic's client moves its count from the first of these to the second.
_CACHE_WRITES = ("cache_creation", "ephemeral_5m_input_tokens")


class ReplyLimit(NamedTuple):
    """`budget` names the setting that set the limit, if a budget did."""

    tokens: int | None
    budget: str | None = None


@dataclass(frozen=True)
class Spending:
    role: str
    model: Offer
    operator: Operator
    meter: Meter

    @property
    def is_capped(self) -> bool:
        left = self.meter.left
        return left["tokens"] is not None or left["dollars"] is not None

    def prompt_room(self, text_for: Callable[[int], str], room: int) -> int:
        """The room for a prompt that the budget covers at its worst, with something left for the reply."""
        if not self.is_capped:
            return room
        affordable, budget = self.meter.room(price(self.model, self.operator))
        allowed, whole = max(affordable, 0) * _PROMPT_FRACTION, text_for(room)
        text = whole
        for _ in range(_MOST_TRIMS):
            if (worst := most_tokens(text)) <= allowed:
                break
            room = int(min(room, estimate_tokens(text)) * allowed / worst * 0.95)
            text = text_for(room)
        if text != whole:
            self.meter.limited_by = budget
            # Shown next to nothing, a model would report that nothing was found.
            if estimate_tokens(text) - estimate_tokens(text_for(0)) < _LEAST_MATERIAL_TOKENS:
                raise BudgetSpent(budget)
        return room

    def reply_limit(self, prompt: str, longest: int) -> ReplyLimit:
        size = most_tokens(prompt)
        affordable, budget = self.meter.room(price(self.model, self.operator, size), prompt_tokens=size)
        if affordable < _SHORTEST_REPLY_TOKENS:
            raise BudgetSpent(budget)
        # A reply that is lost counts in full, so where there is plenty, half is kept for a second try.
        allowed = max(affordable / 2, min(affordable, _AMPLE_REPLY_TOKENS))
        return ReplyLimit(longest) if allowed >= longest else ReplyLimit(int(allowed), budget)

    def worst_case(self, prompt: str, limit: int | None) -> Charge:
        read, written = (most_tokens(prompt), limit or 0) if self.is_capped else (0, 0)
        rates = price(self.model, self.operator, read) if self.is_capped else None
        return self._charge(read, written, rates and read * rates.input + written * rates.output)

    def estimated(self, prompt: str, reply: str) -> Charge:
        read, written = estimate_tokens(prompt), estimate_tokens(reply)
        return self._charge(read, written, cost(self.model, self.operator, read, written))

    def of_reply(self, prompt: str, reply: AIMessage, limit: int | None) -> Charge:
        usage = reply.usage_metadata
        if not (usage and usage["input_tokens"] > 0):
            text = reply.text + str(reply.additional_kwargs or "")
            if not self.is_capped:
                return self.estimated(prompt, text)
            return self.worst_case(prompt, int(min(most_tokens(text), limit or math.inf)))
        read, details = usage["input_tokens"], usage.get("input_token_details", {})
        # Some endpoints count reasoning in the total alone.
        written = max(usage["output_tokens"], usage["total_tokens"] - read, 0)
        cached, stored = details.get("cache_read") or 0, sum(details.get(key) or 0 for key in _CACHE_WRITES)
        return self._charge(read, written, cost(self.model, self.operator, read, written, cached, stored))

    def _charge(self, read: int, written: int, dollars: float | None) -> Charge:
        return Charge(role=self.role, input_tokens=read, output_tokens=written, search_credits=0, dollars=dollars)
