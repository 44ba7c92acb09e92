"""What the budget lets a model call spend, and what the call is charged."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from langchain_core.messages import AIMessage

from ..runtime.errors import BudgetSpent
from ..runtime.meter import Bill, Meter, Price
from ..runtime.settings import Operator
from ..runtime.text import estimate_tokens, most_tokens
from ..runtime.usage import Charge
from .prices import Offer, cost, price

_SHORTEST_REPLY_TOKENS = 64
_SHORT_REPLY_TOKENS = 300
_AMPLE_REPLY_TOKENS = 2_000
_LONG_REPLY_TOKENS = 8_000
_LEAST_MATERIAL_TOKENS = 100
_MOST_TRIMS = 6
_CHAT_TEMPLATE_TOKENS = 20
# Fractions of what is left. A reply that is lost counts in full, so it leaves something for a second try.
_FOR_A_REPLY = 0.6
_FOR_A_MODEST_REPLY = 0.87
_FOR_A_WHOLE_PROMPT = 0.92
_FOR_A_TRIMMED_PROMPT = 0.8
_FOR_MISCOUNTING = 0.35
_PLAIN_TEXT = re.compile(r""" ?[A-Z]?[a-z]{2,}| a|['"][:,] """)
# Anthropic's client moves its count from the first of these to the second.
_CACHE_WRITES = ("cache_creation", "ephemeral_5m_input_tokens")


@dataclass
class Quote(Bill):
    """A call as the budget allows it. `room` is for its prompt, and `limit` for its reply.

    `budget` names the setting that set the limit, if one did. `is_modest` says that a second try could have more.
    """

    room: int
    limit: int | None
    budget: str | None = None
    is_modest: bool = False


@dataclass(frozen=True)
class Spending:
    role: str
    model: Offer
    operator: Operator
    meter: Meter

    def quote(self, text_for: Callable[[int], str], room: int, longest: int | None, *, modest: bool) -> Quote:
        """Workers that ask for `modest` replies hold less of the budget, so that more of them run at once."""
        if not self.meter.is_capped:
            return Quote(self._charge(0, 0, None), room, longest)
        room, text, read = self._fitted(text_for, room)
        highest, likely = price(self.model, self.operator, read), estimate_tokens(text)
        usual = self._usual(highest, likely)
        affordable, budget = min(
            self.meter.room(usual, prompt_tokens=likely), self.meter.room(highest, prompt_tokens=read, at_worst=True)
        )
        if affordable < _SHORTEST_REPLY_TOKENS:
            raise BudgetSpent(budget)
        left, _ = self.meter.room(usual, prompt_tokens=likely, at_worst=True)
        limit = most = int(min(longest or math.inf, affordable, max(left * _FOR_A_REPLY, _AMPLE_REPLY_TOKENS)))
        if modest and self.meter.is_one_of_several:
            own = self.meter.own_room(usual, likely) * _FOR_A_MODEST_REPLY
            # A reply that is cut off is paid for and asked for again, so the least is a small part of the budget.
            least = min(_AMPLE_REPLY_TOKENS, max(left / 20, _SHORT_REPLY_TOKENS))
            limit = int(min(most, max(least, min(own, _LONG_REPLY_TOKENS), own / 3)))
        worst_case = self._charge(read, limit, _dollars(highest, read, limit))
        return Quote(worst_case, room, limit, None if limit == longest else budget, limit < most)

    def _usual(self, highest: Price | None, tokens: int) -> Price | None:
        """Without what some providers add for putting a prompt into their cache."""
        return highest and highest._replace(input=(cost(self.model, self.operator, tokens, 0) or 0) / tokens)

    def _fitted(self, text_for: Callable[[int], str], room: int) -> tuple[int, str, int]:
        """The room for a prompt that the budget covers, that prompt, and the tokens that are held for it."""
        highest, likely = price(self.model, self.operator), estimate_tokens(whole := text_for(room))
        usual = self._usual(highest, likely)
        (usable, budget), (left, _) = self.meter.room(usual), self.meter.room(highest, at_worst=True)
        # The safest count is about twice the real one. A prompt that is most of a job would never fit by it.
        taken = likely / max(self.meter.room(usual, at_worst=True)[0], 1)
        read = int(min(most_tokens(whole), max(_closer_count(whole), left * (taken + _FOR_MISCOUNTING))))
        if likely <= usable * _FOR_A_WHOLE_PROMPT and read <= left * _FOR_A_WHOLE_PROMPT:
            return room, whole, read
        # A prompt that cannot be whole anyway leaves half for the workers beside it.
        most = usable / 2 if self.meter.is_one_of_several else min(left, usable * 1.5)
        for count in [most_tokens] if self.meter.is_one_of_several else [most_tokens, _closer_count]:
            smaller, text = _trimmed(text_for, room, count, max(most, 0) * _FOR_A_TRIMMED_PROMPT)
            if text == whole:
                return room, whole, read
            # Shown next to nothing, a model would report that nothing was found.
            if estimate_tokens(text) - estimate_tokens(text_for(0)) >= _LEAST_MATERIAL_TOKENS:
                self.meter.limited_by = budget
                return smaller, text, count(text)
        self.meter.limited_by = budget
        raise BudgetSpent(budget)

    def estimated(self, prompt: str, reply: str) -> Charge:
        read, written = estimate_tokens(prompt), estimate_tokens(reply)
        return self._charge(read, written, cost(self.model, self.operator, read, written))

    def of_reply(self, prompt: str, reply: AIMessage, worst_case: Charge | None) -> Charge:
        usage = reply.usage_metadata
        if not (usage and usage["input_tokens"] > 0):
            text = reply.text + str(reply.additional_kwargs or "")
            if not (self.meter.is_capped and worst_case):
                return self.estimated(prompt, text)
            read, written = worst_case["input_tokens"], min(most_tokens(text), worst_case["output_tokens"])
            return self._charge(read, written, _dollars(price(self.model, self.operator, read), read, written))
        read, details = usage["input_tokens"], usage.get("input_token_details", {})
        # Some endpoints count reasoning in the total alone.
        written = max(usage["output_tokens"], usage["total_tokens"] - read, 0)
        cached, stored = details.get("cache_read") or 0, sum(details.get(key) or 0 for key in _CACHE_WRITES)
        return self._charge(read, written, cost(self.model, self.operator, read, written, cached, stored))

    def _charge(self, read: int, written: int, dollars: float | None) -> Charge:
        return Charge(role=self.role, input_tokens=read, output_tokens=written, search_credits=0, dollars=dollars)


def _trimmed(text_for: Callable[[int], str], room: int, count: Callable[[str], int], allowed: float) -> tuple[int, str]:
    text = text_for(room)
    for _ in range(_MOST_TRIMS):
        if (size := count(text)) <= allowed:
            break
        room = int(min(room, estimate_tokens(text)) * allowed / size * 0.95)
        text = text_for(room)
    return room, text


def _dollars(rates: Price | None, read: int, written: int) -> float | None:
    return rates and read * rates.input + written * rates.output


def _closer_count(text: str) -> int:
    """A token for every three and a half characters of plain words and JSON's separators, and for each other byte."""
    rest = _PLAIN_TEXT.sub("", text)
    return int((len(text) - len(rest)) / 3.5) + len(rest.encode(errors="replace")) + _CHAT_TEMPLATE_TOKENS
