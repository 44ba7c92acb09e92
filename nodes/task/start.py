"""The first node: check the task, the settings, the models and the folder before anything is spent."""

import asyncio
from typing import Any

from langgraph.types import Overwrite

from ...runtime.errors import UsageError
from ...runtime.settings.task import TaskSettings
from ...tools.files import recover
from ..request import read_request, unless_stale
from ..runs import new_run
from .own_worker import keeps_a_budget
from .resources import TaskResources
from .retry import carried_over
from .state import Run, TaskOutput, TaskState


async def start(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    roles = ("planner", "synthesis") if resources.worker else TaskSettings.roles()
    new = await new_run(resources, TaskSettings, roles)
    settings = new.settings
    if settings.retry and not state.get("status"):
        raise UsageError("There is no finished task to retry. Name its run with --run, or use its thread.")
    given = unless_stale(state.get("task"), state["messages"])
    task = state["run"]["task"] if settings.retry else read_request("task", given, state["messages"])
    if workspace := await resources.workspace():
        await asyncio.to_thread(recover, workspace.root)
    elif resources.apply:
        raise UsageError("There is no folder to apply changes to. Give one with --files.")
    if (
        resources.worker
        and not keeps_a_budget(resources.worker)
        and (settings.budget_tokens or settings.budget_dollars)
    ):
        raise UsageError("Only fanfold's own workers can be held to a budget in tokens or dollars. Use budget_seconds.")

    earlier = await asyncio.to_thread(carried_over, state, workspace) if settings.retry else {}
    new.announce(task)
    run = Run(run_id=new.run_id, task=task, settings=settings.stored(), started=new.started)
    return {**new.blank(TaskOutput), "task": None, "run": run, "reports": Overwrite([]), **earlier}
