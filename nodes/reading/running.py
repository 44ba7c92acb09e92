"""Running the calls of one reply side by side."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ...runtime.errors import BudgetSpent
from ...runtime.events import ToolCalled, emit
from ...runtime.settings.research import Allowances
from ...runtime.text import estimate_tokens
from ...runtime.workers.computing import compute
from ...runtime.workers.loop import gather
from ...tools.sources.toolbox import Retrieved, Toolbox
from .choosing import choose
from .results import Request, ToolResult, passages_in


class Batch(NamedTuple):
    """`limit` names the budget that stopped a call, if one did."""

    results: list[ToolResult]
    limit: str | None


async def run_requests(
    requests: Sequence[Request],
    earlier: Sequence[ToolResult],
    *,
    toolbox: Toolbox,
    objective: str,
    reading: Allowances,
    worker: str,
    tokens: float = math.inf,
) -> Batch:
    """No call that has worked is made again, and no passage comes twice, within the batch or from `earlier`.

    The calls share `tokens`: the longest results are shortened until all fit.
    """
    asked = [result["request"] for result in earlier if not result["errors"]]
    limit: str | None = None

    async def run(request: Request) -> Retrieved:
        nonlocal limit
        # Reading a source again gives more of it.
        if request["tool"] != "read" and request in asked:
            return Retrieved()
        asked.append(request)
        emit(ToolCalled(type="tool_called", worker=worker, tool=request["tool"], input=request["label"]))
        try:
            return await toolbox.run(request["tool"], request["arguments"])
        except BudgetSpent as error:
            limit = str(error)
            return Retrieved()

    async def chosen(reading: Allowances) -> list[ToolResult]:
        results: list[ToolResult] = []
        for request, found in zip(requests, retrieved, strict=True):
            seen = passages_in([*earlier, *results])
            result = await compute(choose, request, found, objective, seen, reading, digs=tokens < math.inf)
            results.append({**result, "batch": len(earlier)})
        return results

    retrieved = await gather(*map(run, requests))
    results = await chosen(reading)
    shared = _shared_out(reading, results, tokens)
    return Batch(results if shared == reading else await chosen(shared), limit)


def _shared_out(reading: Allowances, results: Sequence[ToolResult], tokens: float) -> Allowances:
    """The largest allowances under which these results would fit."""
    sizes = [sum(estimate_tokens(passage["text"]) for passage in result["passages"]) for result in results]
    if sum(sizes) <= tokens:
        return reading
    allowed = [reading.part if result["request"]["tool"] == "read" else reading.passages for result in results]

    def total(percent: int) -> float:
        return sum(min(size, most * percent / 100) for size, most in zip(sizes, allowed, strict=True))

    percent = bisect_right(range(1, 101), tokens, key=total)
    return reading._replace(passages=reading.passages * percent // 100, part=reading.part * percent // 100)
