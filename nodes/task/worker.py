"""One attempt at one subtask. Each attempt is a step of the worker's subgraph, and so is stored on its own."""

import time
from typing import Any, Literal

from ...llm.faults import Filtered, Overflow
from ...runtime.budget import minus
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import WorkerFinished, WorkerStarted, emit, notice
from ...runtime.text import describe, one_line
from ...tools.documents import Unreadable
from ..steps import step_since
from .ledger import log, seconds_of, settings_of
from .material import gather_material
from .model_worker import ModelWorker
from .own_worker import delegate
from .plan import label
from .resources import TaskResources
from .state import Attempt, Report, WorkerState
from .vetting import shortening

_MOST_ATTEMPTS = 2
_SAME_NEXT_TIME = (BudgetSpent, Filtered, Overflow, Unreadable)


async def work(state: WorkerState, resources: TaskResources) -> dict[str, Any]:
    assignment, earlier, started = state["assignment"], state.get("attempts", []), time.time()
    subtask, position, settings = assignment["subtask"], assignment["position"], settings_of(assignment)
    if not earlier:
        emit(WorkerStarted(type="worker_started", worker=str(position), round=1, label=label(subtask)))
    allowance = minus(assignment["allowance"], [charge for attempt in earlier for charge in attempt["charges"]])
    gateway = resources.gateway("worker", settings, allowance, verbatim=True)
    worker, done, failure = None, None, None
    try:
        material = await gather_material(assignment, resources, gateway.meter)
        if resources.worker:
            done = await delegate(resources.worker, material, settings, resources.operator, gateway.meter)
        else:
            last = earlier[-1] if earlier else None
            worker = ModelWorker(material, gateway, resources.prompts["worker"], last, settings.allow_removal)
            done = await worker.work()
        if material.unread:
            done["unread"] = list(material.unread)
        if subtask["save_as"] and done["edit"] and (sizes := shortening(material.content or "", done["edit"])):
            done["shortened"] = sizes
    except CallFailed as error:
        failure = error

    limit = str(failure) if isinstance(failure, BudgetSpent) else None
    attempt = Attempt(
        error=failure and (f"stopped at the {limit} limit" if limit else describe(failure)),
        limit=limit or (gateway.meter.limited_by if done and done["percent_read"] < 100 else None),
        reply=worker.reply if worker and failure else None,
        **step_since(started, gateway.meter.charges),
    )
    sent, received = (worker.prompt, worker.reply) if worker else (None, done and done["result"])
    outcome = {"output": received, "error": attempt["error"], "seconds": attempt["seconds"]}
    log(assignment["run_id"], "worker", position=position, subtask=subtask, input=sent, **outcome)
    attempts = [*earlier, attempt]
    if failure and len(attempts) < _MOST_ATTEMPTS and not isinstance(failure, _SAME_NEXT_TIME):
        notice(f"{subtask['target']}: {attempt['error']}; trying once more")
        return {"attempts": attempts}
    return _handed_in(Report(position=position, subtask=subtask, attempts=attempts, work=done))


def after_work(state: WorkerState) -> Literal["work", "__end__"]:
    return "__end__" if state.get("reports") else "work"


def _handed_in(report: Report) -> dict[str, Any]:
    done = report["work"]
    if not done:
        summary = f"failed: {report['attempts'][-1]['error']}"
    else:
        summary = f"edited {done['edit']['path']}" if done["edit"] else one_line(done["result"] or done["note"], 80)
    worker, seconds = str(report["position"]), seconds_of(report)
    emit(WorkerFinished(type="worker_finished", worker=worker, summary=summary, failed=not done, seconds=seconds))
    return {"reports": [report]}
