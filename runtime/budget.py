"""The run's one budget.

Parallel workers are each handed a share of what is left, and no call starts unless its worst case fits that share.
So the sum holds without any shared counter: across processes, and after a resume.
"""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from typing_extensions import TypedDict

from .errors import BudgetSpent
from .events import Charged, emit
from .settings import Settings
from .usage import Charge, total


class Allowance(TypedDict):
    """What one step may spend. None is no limit; `deadline` is a Unix time."""

    tokens: int | None
    dollars: float | None
    deadline: float | None


class Price(NamedTuple):
    """Dollars a token."""

    input: float
    output: float


UNLIMITED = Allowance(tokens=None, dollars=None, deadline=None)


def budget_left(settings: Settings, started: float, charges: Sequence[Charge], reserve: float = 0) -> Allowance:
    """What remains once `reserve`, a fraction of the whole budget, is set aside for later steps."""
    tokens, dollars, seconds = settings.budget_tokens, settings.budget_dollars, settings.budget_seconds
    usable = 1 - reserve
    whole = Allowance(
        tokens=tokens and int(tokens * usable),
        dollars=dollars and dollars * usable,
        deadline=seconds and started + seconds * usable,
    )
    return minus(whole, charges)


def minus(allowance: Allowance, charges: Sequence[Charge]) -> Allowance:
    tokens, dollars = allowance["tokens"], allowance["dollars"]
    return Allowance(
        tokens=None if tokens is None else tokens - total(charges)["total_tokens"],
        dollars=None if dollars is None else dollars - sum(charge["dollars"] or 0 for charge in charges),
        deadline=allowance["deadline"],
    )


def share(allowance: Allowance, fraction: float) -> Allowance:
    """One parallel worker's part. Time is not divided, because the workers spend it together."""
    tokens, dollars = allowance["tokens"], allowance["dollars"]
    return Allowance(
        tokens=tokens and int(tokens * fraction),
        dollars=dollars and dollars * fraction,
        deadline=allowance["deadline"],
    )


def spent_limit(allowance: Allowance) -> str | None:
    """The name of the setting that has run out, if one has."""
    deadline = allowance["deadline"]
    left = {
        "budget_tokens": allowance["tokens"],
        "budget_dollars": allowance["dollars"],
        "budget_seconds": None if deadline is None else deadline - time.time(),
    }
    return next((name for name, amount in left.items() if amount is not None and amount <= 0), None)


class Meter:
    """Counts the calls of one step against its allowance. The step stores `charges` with its result."""

    def __init__(self, allowance: Allowance = UNLIMITED) -> None:
        self._allowance = allowance
        self.charges: list[Charge] = []

    @property
    def left(self) -> Allowance:
        return minus(self._allowance, self.charges)

    def charge(self, charge: Charge) -> None:
        self.charges.append(charge)
        emit(Charged(type="charged", charge=charge))

    def charge_search(self, credits: float, dollars: float) -> None:
        """Charged before the call, so that searches running side by side cannot overdraw together."""
        if (left := self.left["dollars"]) is not None and dollars > max(left, 0):
            raise BudgetSpent("budget_dollars")
        self.charge(Charge(role="search", input_tokens=0, output_tokens=0, search_credits=credits, dollars=dollars))

    def room(self, price: Price | None, *, prompt_tokens: int | None = None) -> tuple[float, str]:
        """How many more tokens are affordable, and the setting that says so.

        They are prompt tokens, or with `prompt_tokens` the reply tokens that can follow such a prompt.
        """
        left, read = self.left, prompt_tokens or 0
        limits = [(math.inf, "")]
        if left["tokens"] is not None:
            limits.append((left["tokens"] - read, "budget_tokens"))
        if left["dollars"] is not None and price and (rate := price.input if prompt_tokens is None else price.output):
            limits.append(((left["dollars"] - read * price.input) / rate, "budget_dollars"))
        return min(limits)

    def check_deadline(self) -> None:
        if (deadline := self._allowance["deadline"]) is not None and time.time() >= deadline:
            raise BudgetSpent("budget_seconds")

    @asynccontextmanager
    async def until_deadline(self) -> AsyncGenerator[None]:
        self.check_deadline()
        deadline = self._allowance["deadline"]
        try:
            async with asyncio.timeout(None if deadline is None else deadline - time.time()) as timer:
                yield
        except TimeoutError:
            if not timer.expired():  # pyright: ignore[reportPossiblyUnboundVariable]
                raise
            raise BudgetSpent("budget_seconds") from None
