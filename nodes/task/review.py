"""The user's say on the plan and on its cost, before any worker is paid for."""

import asyncio
import time
from typing import Any

from pydantic import Field, create_model

from ..estimate import MOST_UNASKED, agreed
from ..review import PlanDecision, ask_for_review
from ..steps import Note
from .ledger import reports_of, settings_of, still_to_do
from .plan import announced
from .resources import TaskResources
from .state import Plan, TaskState
from .targets import PlannedSubtask, Targets


def needs_review(state: TaskState) -> bool:
    return state["plan"]["waited"] is None and (settings_of(state["run"]).review_plan or _is_costly(state))


async def review(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    plan = await _as_reviewed(state, resources) if settings_of(state["run"]).review_plan else state["plan"]
    if _is_costly({**state, "plan": plan}) and not agreed(plan.get("estimate", "")):
        plan = _rejected(state)
    return {"plan": {**plan, "waited": time.time() - plan["started"] - plan["seconds"]}}


def _is_costly(state: TaskState) -> bool:
    """A cap that the user raised is a yes to that many."""
    settings = settings_of(state["run"])
    return not settings.yes and len(still_to_do(state)) > max(MOST_UNASKED, settings.max_subtasks)


async def _as_reviewed(state: TaskState, resources: TaskResources) -> Plan:
    run, plan, to_do = state["run"], state["plan"], still_to_do(state)
    shown = [{name: subtask.get(name) for name in PlannedSubtask.model_fields} for subtask in to_do.values()]
    # Patterns are shown file by file, and may be sent back so.
    most = max(settings_of(run).max_subtasks, len(shown))
    capped = (list[PlannedSubtask], Field([], max_length=most, description="For edit: the subtasks to run instead."))
    schema = create_model("PlanDecision", __base__=PlanDecision[PlannedSubtask], subtasks=capped)
    decision = ask_for_review(schema, task=run["task"], subtasks=shown, left_out=plan["left_out"])
    if decision.action == "approve":
        return plan
    if decision.action == "reject":
        return _rejected(state)
    # An address or a name that the reviewer types is one that the user gave. One that is only sent back is not.
    sent_back = {subtask["target"] for subtask in to_do.values() if subtask["kind"] == "file"}
    users_words = "\n".join([run["task"], *(one.target for one in decision.subtasks if one.target not in sent_back)])
    targets = await asyncio.to_thread(Targets, await resources.workspace(), users_words)
    typed, notes = await asyncio.to_thread(targets.expand, decision.subtasks)
    kept = [report["subtask"] for report in reports_of(state)]
    return await announced(state, resources, {**plan, "subtasks": [*kept, *typed], "left_out": [], "notes": notes})


def _rejected(state: TaskState) -> Plan:
    return {**state["plan"], "subtasks": [], "left_out": [], "notes": [Note(kind="rejected")]}
