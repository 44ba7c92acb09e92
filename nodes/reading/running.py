"""Running the calls of one reply side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from ...runtime.errors import BudgetSpent
from ...runtime.events import ToolCalled, emit
from ...runtime.settings.research import Allowances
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
) -> Batch:
    """No call that has worked is made again, and no passage comes twice, within the batch or from `earlier`."""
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

    results: list[ToolResult] = []
    for request, found in zip(requests, await gather(*map(run, requests)), strict=True):
        result = await compute(choose, request, found, objective, passages_in([*earlier, *results]), reading)
        results.append({**result, "batch": len(earlier)})
    return Batch(results, limit)
