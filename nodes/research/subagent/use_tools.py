"""Run the tool calls that a subagent asked for, side by side, and keep the best passages of each."""

import time
from typing import Any, Literal

from ....runtime.events import WorkerStarted, emit
from ....runtime.meter import Meter
from ...reading.requests import search_for, search_request
from ...reading.results import Request
from ...reading.running import run_requests
from ...resources import Resources
from ...steps import Note
from ..sources import toolbox_of
from .state import Outcome, SubagentState, allowance_left, settings_of, worker_name


async def use_tools(state: SubagentState, resources: Resources) -> dict[str, Any]:
    assignment, settings, started = state["assignment"], settings_of(state), state.get("started") or time.time()
    objective, worker = assignment["subtask"]["objective"], worker_name(state)
    if "started" not in state:
        emit(WorkerStarted(type="worker_started", worker=worker, round=assignment["round"], label=objective))
    requests = state.get("requests") or _first_requests(state)
    meter = Meter(allowance_left(state))
    results, limit = await run_requests(
        requests[: settings.max_tool_calls - len(state["results"])],
        state["results"],
        toolbox=toolbox_of(assignment["run_id"], settings, resources, meter, assignment.get("attachments", ())),
        objective=objective,
        reading=settings.reading,
        worker=worker,
    )
    outcome = Outcome(findings=None, note=Note(kind="subagent_budget", detail=limit)) if limit else None
    return {"started": started, "results": results, "charges": meter.charges, "outcome": outcome}


def after_tools(state: SubagentState) -> Literal["think", "hand_in"]:
    return "hand_in" if state["outcome"] else "think"


def _first_requests(state: SubagentState) -> list[Request]:
    """Searching before the first model call saves that call, and leaves no room to answer from memory."""
    subtask = state["assignment"]["subtask"]
    return [*map(search_request, subtask["queries"])] or [search_for(subtask["objective"])]
