"""The user's say on the plan, before any worker is paid for."""

import asyncio
import time
from typing import Any

from ..review import PlanDecision, ask_for_review
from ..steps import Note
from .ledger import settings_of
from .plan import announced, under_the_cap
from .resources import TaskResources
from .state import TaskState
from .targets import PlannedSubtask, Targets


async def review(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    run, plan = state["run"], state["plan"].copy()
    shown = [{name: subtask.get(name) for name in PlannedSubtask.model_fields} for subtask in plan["subtasks"]]
    decision = ask_for_review(PlanDecision[PlannedSubtask], task=run["task"], subtasks=shown, left_out=plan["left_out"])
    plan["waited"] = time.time() - plan["started"] - plan["seconds"]
    if decision.action == "approve":
        return {"plan": plan}
    if decision.action == "reject":
        return {"plan": {**plan, "subtasks": [], "left_out": [], "notes": [Note(kind="rejected")]}}
    # An address that the reviewer types is one that the user gave.
    users_words = "\n".join([run["task"], *(subtask.target for subtask in decision.subtasks)])
    targets = await asyncio.to_thread(Targets, await resources.workspace(), users_words)
    cap = settings_of(run).max_subtasks
    subtasks, left_out = await asyncio.to_thread(under_the_cap, decision.subtasks, [], targets, cap)
    return announced(run, {**plan, "subtasks": subtasks, "left_out": left_out, "notes": []})
