"""The run's one budget.

All of a run's workers draw on one account. No call starts unless its worst case fits beside those of the calls in
flight, and one that does not fit yet waits for them to end.
"""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple, NotRequired, TypeVar
from uuid import uuid4

from typing_extensions import TypedDict

from .account import Account, Amount
from .errors import BudgetSpent, CallFailed
from .events import Charged, emit
from .settings import Settings
from .usage import Charge
from .workers.submission import submitted_at


class Claim(TypedDict):
    """One of a `team` of `size` workers. For each that has made no call yet, `kept` is out of the others' reach."""

    team: str
    member: int
    size: int
    kept: tuple[float, float]


class Pooled(TypedDict):
    """A step's claim on the run's account, which is found by when the run `started`. Pairs are tokens and dollars.

    The step may start a call while the run's total, with that call's likely cost, stays under `ceiling`. The call's
    worst case must stay under `whole`, the run's full budget.
    """

    started: float
    whole: tuple[int | None, float | None]
    ceiling: tuple[int | None, float | None]
    known_spent: tuple[float, float]
    is_shared: bool
    claim: NotRequired[Claim]


class Allowance(TypedDict):
    """One step's part of what the run's state shows as left. None is no limit. Times are Unix times.

    With `pooled`, the step may also spend what the steps beside it leave, up to `most_tokens` of its own.
    """

    tokens: int | None
    dollars: float | None
    deadline: float | None
    started: NotRequired[float]
    pooled: NotRequired[Pooled]
    most_tokens: NotRequired[int]


class Price(NamedTuple):
    """Dollars a token."""

    input: float
    output: float


@dataclass
class Bill:
    """What a call is charged when it ends: its worst case, unless the caller learns better. None is no charge."""

    charge: Charge | None


B = TypeVar("B", bound=Bill)
UNLIMITED = Allowance(tokens=None, dollars=None, deadline=None)

# One search at the default price, and a little to read it with.
_LEAST_WORKER_DOLLARS = 0.01
# Of a team's budget. It is small, so that one worker can still do most of a job.
_KEPT_FOR_FIRST_CALLS = 1 / 7
_lender: ContextVar[Allowance | None] = ContextVar("lender", default=None)


def budget_left(
    settings: Settings, started: float, charges: Sequence[Charge], reserve: float = 0, *, waited: float = 0
) -> Allowance:
    """What remains once `reserve`, a fraction of the whole budget, is set aside for later steps.

    Every step must give the same `started`, the run's own, as that finds its account. The seconds `waited` for the user
    do not count.
    """
    tokens, dollars, seconds = settings.budget_tokens, settings.budget_dollars, settings.budget_seconds
    usable = 1 - reserve
    left = Allowance(
        tokens=tokens and int(tokens * usable),
        dollars=dollars and dollars * usable,
        deadline=seconds and started + waited + seconds * usable,
        started=started + waited,
    )
    if tokens or dollars:
        whole, ceiling = (tokens, dollars), (left["tokens"], left["dollars"])
        own = Pooled(started=started, whole=whole, ceiling=ceiling, known_spent=(0, 0), is_shared=False)
        left["pooled"] = _borrowed(reserve) or own
    return minus(left, charges)


@contextmanager
def lending(allowance: Allowance) -> Generator[None]:
    """A graph that runs in here, as a worker, draws on the account of the run that it works for."""
    token = _lender.set(allowance)
    try:
        yield
    finally:
        _lender.reset(token)


def _borrowed(reserve: float) -> Pooled | None:
    """The worker's reserve is a fraction of its own part, and not of the whole budget."""
    if not ((lender := _lender.get()) and (pooled := lender.get("pooled"))):
        return None
    tokens, dollars = pooled["ceiling"]
    tokens = tokens and tokens - int((lender["tokens"] or 0) * reserve)
    dollars = dollars and dollars - (lender["dollars"] or 0) * reserve
    return {**pooled, "ceiling": (tokens, dollars)}


def minus(allowance: Allowance, charges: Sequence[Charge]) -> Allowance:
    tokens, dollars, spent, left = allowance["tokens"], allowance["dollars"], Amount.of(charges), allowance.copy()
    left["tokens"] = None if tokens is None else tokens - int(spent.tokens)
    left["dollars"] = None if dollars is None else dollars - spent.dollars
    if pooled := allowance.get("pooled"):
        known = spent.plus(Amount(*pooled["known_spent"]))
        left["pooled"] = {**pooled, "known_spent": (known.tokens, known.dollars)}
    return left


def share(allowance: Allowance, fraction: float) -> Allowance:
    """For a worker that is expected to need this fraction. Time is not divided, as the workers spend it together."""
    tokens, dollars = allowance["tokens"], allowance["dollars"]
    part: Allowance = {
        **allowance,
        "tokens": tokens and int(tokens * fraction),
        "dollars": dollars and dollars * fraction,
    }
    if pooled := allowance.get("pooled"):
        part["pooled"] = {**pooled, "is_shared": fraction < 1}
    return part


def shares_of_team(allowance: Allowance, weights: Sequence[float]) -> list[Allowance]:
    """Shares for workers that start in turn. One whose model runs on and on leaves the later ones a first call."""
    team, size, whole = uuid4().hex, len(weights), sum(weights)
    tokens, dollars = (max(allowance[unit] or 0, 0) * _KEPT_FOR_FIRST_CALLS / size for unit in ("tokens", "dollars"))
    parts = [share(allowance, weight / whole) for weight in weights]
    for member, part in enumerate(parts):
        if pooled := part.get("pooled"):
            pooled["claim"] = Claim(team=team, member=member, size=size, kept=(tokens, dollars))
    return parts


def shares_for_searching(theirs: Allowance, whole: Allowance, workers: int) -> list[Allowance]:
    """Equal shares of `theirs`, which is `whole` less what is kept back for writing the answer.

    If nothing is found, there is no answer to write. So the workers always get half of the time that is left, and the
    price of one search, even if that comes out of what was kept back.
    """
    theirs = theirs.copy()
    if theirs["deadline"] is not None and whole["deadline"] is not None:
        theirs["deadline"] = max(theirs["deadline"], whole["deadline"] - seconds_left(whole) / 2)
    if (pooled := theirs.get("pooled")) and theirs["dollars"] is not None and whole["dollars"] is not None:
        dip = max(0, min(whole["dollars"], _LEAST_WORKER_DOLLARS) - theirs["dollars"])
        tokens, dollars = pooled["ceiling"]
        theirs["pooled"] = {**pooled, "ceiling": (tokens, dollars and dollars + dip)}
    return [share(theirs, 1 / workers)] * workers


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
