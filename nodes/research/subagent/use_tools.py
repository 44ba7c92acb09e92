"""Run the tool calls that a subagent asked for, side by side, and keep the best passages of each."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, Literal

from ....evidence.passages import Passage, cut
from ....evidence.ranking import rank_passages
from ....runtime.budget import Meter
from ....runtime.errors import BudgetSpent
from ....runtime.events import ToolCalled, WorkerStarted, emit
from ....runtime.settings.research import Allowances
from ....runtime.text import estimate_tokens, one_line
from ....runtime.workers.loop import gather
from ....tools.sources.toolbox import Retrieved
from ...resources import Resources
from ...steps import Note
from ..sources import toolbox_of
from .state import (
    Outcome,
    Request,
    SubagentState,
    ToolResult,
    allowance_left,
    passages_read,
    search_request,
    settings_of,
    worker_name,
)

_LONGEST_QUERY = 400


async def use_tools(state: SubagentState, resources: Resources) -> dict[str, Any]:
    assignment, settings, started = state["assignment"], settings_of(state), state.get("started") or time.time()
    objective, worker = assignment["subtask"]["objective"], worker_name(state)
    if "started" not in state:
        emit(WorkerStarted(type="worker_started", worker=worker, round=assignment["round"], label=objective))
    requests = state.get("requests") or _first_requests(state)
    meter = Meter(allowance_left(state))
    toolbox = toolbox_of(assignment["run_id"], settings, resources, meter)
    asked = [result["request"] for result in state["results"] if not result["errors"]]
    outcome: Outcome | None = None

    async def run(request: Request) -> Retrieved:
        nonlocal outcome
        if request["tool"] != "read" and request in asked:
            return Retrieved()
        asked.append(request)
        emit(ToolCalled(type="tool_called", worker=worker, tool=request["tool"], input=request["label"]))
        try:
            return await toolbox.run(request["tool"], request["arguments"])
        except BudgetSpent as limit:
            outcome = Outcome(findings=None, note=Note(kind="subagent_budget", detail=str(limit)))
            return Retrieved()

    requests = requests[: settings.max_tool_calls - len(state["results"])]
    seen = {passage["text"] for passage in passages_read(state)}
    results: list[ToolResult] = []
    for request, found in zip(requests, await gather(*map(run, requests)), strict=True):
        results.append(await asyncio.to_thread(keep_best, request, found, objective, seen, settings.reading))
        seen.update(passage["text"] for passage in results[-1]["passages"])
    return {"started": started, "results": results, "charges": meter.charges, "outcome": outcome}


def after_tools(state: SubagentState) -> Literal["think", "hand_in"]:
    return "hand_in" if state["outcome"] else "think"


def _first_requests(state: SubagentState) -> list[Request]:
    """Searching before the first model call saves that call, and leaves no room to answer from memory."""
    subtask = state["assignment"]["subtask"]
    return [search_request(query) for query in subtask["queries"] or [one_line(subtask["objective"], _LONGEST_QUERY)]]


def keep_best(request: Request, found: Retrieved, objective: str, seen: set[str], reading: Allowances) -> ToolResult:
    """A search whose best passages stand out is read less far than one whose passages match alike."""
    query = objective if request["tool"] == "read" else request["label"]
    ranked = rank_passages([cut(page) for page in found.pages], _places(found), query, objective)
    new = [(score, passage) for score, passage in ranked if passage["text"] not in seen]
    weak = new[0][0] * reading.weak if new and request["tool"] == "search" else 0
    kept: dict[str, Passage] = {}
    titled, spent = set[str](), 0
    for score, passage in new:
        if score < weak and spent >= reading.least_passages:
            break
        size = estimate_tokens(passage["text"] + passage["title"] * (passage["url"] not in titled))
        if passage["text"] not in kept and spent + size <= reading.passages:
            kept[passage["text"]] = passage
            titled.add(passage["url"])
            spent += size
    excerpted = {passage["url"] for _, passage in new if passage["text"] not in kept}
    excerpted |= {page.url for page in found.pages if page.partial}
    return ToolResult(
        request=request,
        passages=list(kept.values()),
        excerpted=sorted(excerpted),
        origins=found.origins,
        errors=found.errors,
    )


def _places(found: Retrieved) -> list[int]:
    """Each source ranks its own results. What a tool returns is not ranked at all."""
    counters: defaultdict[object, Iterator[int]] = defaultdict(count)
    return [next(counters[found.origins.get(page.url, page.url)]) for page in found.pages]
