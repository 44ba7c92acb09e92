"""The run's one budget.

Parallel workers are each handed a share of what is left, and no call starts unless its worst case fits that share.
So the sum holds without any shared counter: across processes, and after a resume.
"""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Generator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple, NotRequired

from typing_extensions import TypedDict

from .errors import BudgetSpent, CallFailed
from .events import Charged, emit
from .settings import Settings
from .usage import Charge, total
from .workers.submission import submitted_at


class Allowance(TypedDict):
    """What one step may spend. None is no limit; `deadline` and the run's `started` are Unix times."""

    tokens: int | None
    dollars: float | None
    deadline: float | None
    started: NotRequired[float]


class Price(NamedTuple):
    """Dollars a token."""

    input: float
    output: float


UNLIMITED = Allowance(tokens=None, dollars=None, deadline=None)

# One search at the default price, and a little to read it with.
_LEAST_WORKER_DOLLARS = 0.01


def budget_left(settings: Settings, started: float, charges: Sequence[Charge], reserve: float = 0) -> Allowance:
    """What remains once `reserve`, a fraction of the whole budget, is set aside for later steps."""
    tokens, dollars, seconds = settings.budget_tokens, settings.budget_dollars, settings.budget_seconds
    usable = 1 - reserve
    whole = Allowance(
        tokens=tokens and int(tokens * usable),
        dollars=dollars and dollars * usable,
        deadline=seconds and started + seconds * usable,
        started=started,
    )
    return minus(whole, charges)


def minus(allowance: Allowance, charges: Sequence[Charge]) -> Allowance:
    tokens, dollars = allowance["tokens"], allowance["dollars"]
    return {
        **allowance,
        "tokens": None if tokens is None else tokens - total(charges)["total_tokens"],
        "dollars": None if dollars is None else dollars - sum(charge["dollars"] or 0 for charge in charges),
    }


def share(allowance: Allowance, fraction: float) -> Allowance:
    """One parallel worker's part. Time is not divided, because the workers spend it together."""
    tokens, dollars = allowance["tokens"], allowance["dollars"]
    return {**allowance, "tokens": tokens and int(tokens * fraction), "dollars": dollars and dollars * fraction}


def shares(theirs: Allowance, whole: Allowance, workers: int) -> list[Allowance]:
    """Parts of `theirs` for workers that search. A reserve is no use with nothing found, so they may dip into it.

    They get at least half of the time that is left in `whole`, and money too short for all goes to the first few.
    """
    theirs, paid = theirs.copy(), workers
    if theirs["deadline"] is not None and whole["deadline"] is not None:
        theirs["deadline"] = max(theirs["deadline"], whole["deadline"] - seconds_left(whole) / 2)
    if theirs["dollars"] is not None and whole["dollars"] is not None:
        theirs["dollars"] = max(theirs["dollars"], min(whole["dollars"], _LEAST_WORKER_DOLLARS))
        paid = min(workers, max(1, int(theirs["dollars"] / _LEAST_WORKER_DOLLARS)))
    return [share(theirs, 1 / paid if place < paid else 0) for place in range(workers)]


def seconds_left(allowance: Allowance) -> float:
    """A resume starts the clock again. Otherwise a run that stopped overnight could never write its answer."""
    if (deadline := allowance["deadline"]) is None:
        return math.inf
    return deadline + max(0, submitted_at() - allowance.get("started", math.inf)) - time.time()


def spent_limit(allowance: Allowance) -> str | None:
    """The name of the setting that has run out, if one has."""
    left = {
        "budget_tokens": allowance["tokens"],
        "budget_dollars": allowance["dollars"],
        "budget_seconds": seconds_left(allowance),
    }
    return next((name for name, amount in left.items() if amount is not None and amount <= 0), None)


class Meter:
    """Counts the calls of one step against its allowance. The step stores `charges` with its result."""

    def __init__(self, allowance: Allowance = UNLIMITED) -> None:
        self._allowance = allowance
        self._held: list[Charge] = []
        self.charges: list[Charge] = []
        # The setting that made a call see less, or say less, than it would have.
        self.limited_by: str | None = None

    @property
    def left(self) -> Allowance:
        return minus(self._allowance, [*self.charges, *self._held])

    def charge(self, charge: Charge) -> None:
        self.charges.append(charge)
        emit(Charged(type="charged", charge=charge))

    @contextmanager
    def holding(self, worst_case: Charge) -> Generator[None]:
        """Set a call's cost aside while it runs, so that calls side by side cannot overdraw together."""
        self._held.append(worst_case)
        try:
            yield
        finally:
            self._held.remove(worst_case)

    @contextmanager
    def searching(self, credits: float, dollars: float) -> Generator[None]:
        """Around one attempt at a search. It is charged however it ends, unless the service turned it away."""
        if not credits:
            yield
            return
        if (left := self.left["dollars"]) is not None and dollars > max(left, 0) + 1e-12:
            raise BudgetSpent("budget_dollars")
        charge = Charge(role="search", input_tokens=0, output_tokens=0, search_credits=credits, dollars=dollars)
        billed = True
        try:
            with self.holding(charge):
                yield
        except CallFailed as error:
            billed = not error.unbilled
            raise
        finally:
            if billed:
                self.charge(charge)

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
        if seconds_left(self._allowance) <= 0:
            raise BudgetSpent("budget_seconds")

    async def sleep(self, seconds: float) -> None:
        """A wait that would end past the deadline is not begun."""
        if seconds >= seconds_left(self._allowance):
            raise BudgetSpent("budget_seconds")
        await asyncio.sleep(seconds)

    @asynccontextmanager
    async def until_deadline(self) -> AsyncGenerator[None]:
        self.check_deadline()
        timer = asyncio.timeout(None if self._allowance["deadline"] is None else seconds_left(self._allowance))
        try:
            async with timer:
                yield
        except TimeoutError:
            if not timer.expired():
                raise
            raise BudgetSpent("budget_seconds") from None
