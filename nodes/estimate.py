"""Saying what a wide job will cost before any worker is paid, and asking first if it is very wide."""

import asyncio
from typing import NamedTuple

from langgraph.config import get_config

from ..llm import Gateway
from ..llm.models import model_name
from ..llm.prices import price
from ..runtime.errors import UsageError
from ..runtime.upstream import checkpointer_in
from .review import pause

MOST_UNASKED = 200


class Tokens(NamedTuple):
    read: int
    written: int


async def estimate(items: str, calls: list[Tokens], gateway: Gateway) -> str:
    """One line, such as "300 files: about 410,000 tokens, $0.52". `items` is its first part."""
    read, written = sum(call.read for call in calls), sum(call.written for call in calls)
    name = model_name(await gateway.models.get(gateway.role, gateway.settings))
    rates = await asyncio.to_thread(price, name, gateway.operator)
    dollars = f"${max(read * rates.input + written * rates.output, 0.01):,.2f}" if rates else "at an unknown price"
    return f"{items}: about {int(float(f'{read + written:.2g}')):,} tokens, {dollars}"


def agreed(estimate: str) -> bool:
    """Pauses for a yes or a no. Call it past `MOST_UNASKED` items, unless the run's setting `yes` is on.

    The node runs again from its start after the pause, so it must not be one that calls a model.
    """
    if not checkpointer_in(get_config()):
        raise UsageError(f"{estimate}. To go ahead with so many, turn on the setting `yes` (--yes).")
    request = {"type": "cost_review", "estimate": estimate}
    return pause(request, [estimate], {}, ["approve", "reject"], {"type": "boolean"}, _is_yes)


def _is_yes(reply: object) -> bool:
    return reply is True or reply == {"action": "approve"} or str(reply).strip().lower() in ("y", "yes", "approve")
