"""The first node: check the task, the settings, the models and the folder before anything is spent."""

from typing import Any

from langgraph.types import Overwrite

from ...runtime.errors import UsageError
from ...runtime.settings.task import TaskSettings
from ..request import read_request
from ..runs import new_run
from .own_worker import keeps_a_budget
from .resources import TaskResources
from .state import Run, TaskOutput, TaskState


async def start(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    task = read_request("task", state.get("task"), state["messages"])
    roles = ("planner", "synthesis") if resources.worker else TaskSettings.roles()
    new = await new_run(resources, TaskSettings, roles)
    settings = new.settings
    if not await resources.workspace() and resources.apply:
        raise UsageError("There is no folder to apply changes to. Give one with --files.")
    if (
        resources.worker
        and not keeps_a_budget(resources.worker)
        and (settings.budget_tokens or settings.budget_dollars)
    ):
        raise UsageError("Only fanfold's own workers can be held to a budget in tokens or dollars. Use budget_seconds.")

    new.announce(task)
    run = Run(run_id=new.run_id, task=task, settings=settings.stored(), started=new.started)
    return {**new.blank(TaskOutput), "task": None, "run": run, "reports": Overwrite([])}
