"""Paying for calls out of a step's allowance.

All of a run's workers draw on one account. No call starts unless its worst case fits beside those of the calls in
flight, and one that does not fit yet waits for them to end.
"""

import asyncio
import math
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from .account import Account, Amount
from .budget import UNLIMITED, Allowance, minus, seconds_left
from .errors import BudgetSpent, CallFailed
from .events import Charged, emit
from .usage import Charge


class Price(NamedTuple):
    """Dollars a token."""

    input: float
    output: float


@dataclass
class Bill:
    """What a call is charged when it ends: its worst case, unless the caller learns better. None is no charge."""

    charge: Charge | None


B = TypeVar("B", bound=Bill)


def _room(left: Amount, price: Price | None, prompt_tokens: float | None) -> tuple[float, str]:
    read = prompt_tokens or 0
    limits = [(left.tokens - read, "budget_tokens")]
    if price and (rate := price.input if prompt_tokens is None else price.output):
        limits.append(((left.dollars - read * price.input) / rate, "budget_dollars"))
    return min(limits)


def _limit(tokens: float | None, dollars: float | None) -> Amount:
    return Amount(math.inf if tokens is None else tokens, math.inf if dollars is None else dollars)


class Meter:
    """Counts the calls of one step against its allowance. The step stores `charges` with its result."""

    def __init__(self, allowance: Allowance = UNLIMITED) -> None:
        self._allowance, self._pooled = allowance, (pooled := allowance.get("pooled"))
        own = allowance["tokens"], allowance["dollars"]
        self._account = Account.of_run(pooled["started"]) if pooled else Account()
        self._whole, self._for_all = (_limit(*(pooled[key] if pooled else own)) for key in ("whole", "ceiling"))
        self._claim = pooled and pooled.get("claim")
        self.is_one_of_several = bool(pooled and pooled["is_shared"])
        self.is_capped = own != (None, None) or "most_tokens" in allowance
        self.charges: list[Charge] = []
        # The setting that made a call see less, or say less, than it would have.
        self.limited_by: str | None = None

    @property
    def left(self) -> Allowance:
        """Of the step's own part."""
        return minus(self._allowance, self.charges)

    @property
    def _ceiling(self) -> Amount:
        if not (claim := self._claim):
            return self._for_all
        begun = self._account.begun[claim["team"]]
        others = claim["size"] - len(begun) - (claim["member"] not in begun)
        return self._for_all.less(Amount(*(others * part for part in claim["kept"])))

    @property
    def is_late(self) -> bool:
        """The deadline ended a reply."""
        return self.limited_by == "budget_seconds"

    def charge(self, charge: Charge) -> None:
        self.charges.append(charge)
        emit(Charged(type="charged", charge=charge))

    @asynccontextmanager
    async def paying(self, quote: Callable[[], B]) -> AsyncGenerator[B]:
        """Around one call. `quote` fits the call to `room`, and is asked again whenever the call has had to wait."""
        account = self._account
        if pooled := self._pooled:
            for charge in await account.open(pooled["started"], Amount(*pooled["known_spent"])):
                self.charge(charge)
        async with self.until_deadline(), account.turn:
            while (worst_case := (bill := quote()).charge) and account.held:
                if not Amount.of([worst_case, *account.held.values()]).over(self._ceiling.less(account.spent)):
                    break
                await account.freed()
            assert worst_case
            member = (claim["team"], claim["member"]) if (claim := self._claim) else None
            call, bill.charge = account.hold(worst_case, member), None
        try:
            await account.record(call, member)
            bill.charge = worst_case
            yield bill
        finally:
            if bill.charge:
                self.charge(bill.charge)
            await account.settle(call, bill.charge)

    @asynccontextmanager
    async def paying_at_most(self, worst_case: Charge) -> AsyncGenerator[Bill]:
        """Around a call that cannot be made smaller. It is charged however it ends, unless it was turned away."""

        def quote() -> Bill:
            if limit := Amount.of([worst_case]).over(self._left_under(self._ceiling)):
                raise BudgetSpent(limit)
            return Bill(worst_case)

        async with self.paying(quote) as bill:
            try:
                yield bill
            except CallFailed as error:
                bill.charge = None if error.unbilled else bill.charge
                raise

    def searching(self, credits: float, dollars: float) -> AbstractAsyncContextManager[object]:
        """Around one attempt at a search."""
        charge = Charge(role="search", input_tokens=0, output_tokens=0, search_credits=credits, dollars=dollars)
        return self.paying_at_most(charge) if credits else nullcontext()

    def room(
        self, price: Price | None, *, prompt_tokens: float | None = None, at_worst: bool = False
    ) -> tuple[float, str]:
        """How many more tokens are affordable once the calls in flight have ended, and the setting that says so.

        They are prompt tokens, or with `prompt_tokens` the reply tokens that can follow such a prompt. A count that
        is taken `at_worst` may reach into the reserve for later steps.
        """
        return _room(self._left_under(self._whole if at_worst else self._ceiling), price, prompt_tokens)

    def own_room(self, price: Price | None, prompt_tokens: int) -> float:
        """The reply tokens that the step's own part would buy after such a prompt."""
        left = self.left
        return _room(_limit(left["tokens"], left["dollars"]), price, prompt_tokens)[0]

    def _left_under(self, limit: Amount) -> Amount:
        left = limit.less(self._account.spent)
        if (most := self._allowance.get("most_tokens")) is None:
            return left
        return Amount(min(left.tokens, most - Amount.of(self.charges).tokens), left.dollars)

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
