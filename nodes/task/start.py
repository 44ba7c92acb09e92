"""The first node: check the task, the settings, the models and the folder before anything is spent."""

import time
from typing import Any

from langgraph.types import Overwrite

from ...runtime.errors import UsageError
from ...runtime.events import RunStarted, emit
from ...runtime.graph import new_run_id
from ...runtime.settings.task import TaskSettings
from ...runtime.usage import summarize
from ..request import read_request
from .own_worker import keeps_a_budget
from .resources import TaskResources
from .state import Run, TaskState


async def start(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    started, run_id = time.time(), new_run_id()
    task = read_request("task", state.get("task"), state["messages"])
    settings = resources.settings_for_new_run(TaskSettings)
    if not await resources.workspace() and resources.apply:
        raise UsageError("There is no folder to apply changes to. Give one with --files.")
    if (
        resources.worker
        and not keeps_a_budget(resources.worker)
        and (settings.budget_tokens or settings.budget_dollars)
    ):
        raise UsageError("Only fanfold's own workers can be held to a budget in tokens or dollars. Use budget_seconds.")
    for role in ("planner", "synthesis") if resources.worker else ("planner", "worker", "synthesis"):
        await resources.gateway(role, settings).check()

    emit(RunStarted(type="run_started", run_id=run_id, title=task))
    # A thread keeps its state, so the last task and its answer are cleared.
    cleared = {key: list[Any]() for key in ("failed", "conflicts", "left_out", "changes")}
    cleared |= {"task": None, "answer": "", "status": None, "results": dict[str, Any](), "diff": ""}
    run = Run(run_id=run_id, task=task, settings=settings.stored(), started=started)
    return {**cleared, "usage": summarize([]), "run_id": run_id, "run": run, "reports": Overwrite([])}
