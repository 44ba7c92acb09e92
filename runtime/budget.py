"""The run's one budget, and the part of it that each step is allowed."""

import math
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NotRequired
from uuid import uuid4

from typing_extensions import TypedDict

from .account import Amount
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
