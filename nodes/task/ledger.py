"""What a run has done and spent so far, and its log."""

import json
import logging

from ...runtime.budget import Allowance, budget_left
from ...runtime.settings.task import TaskSettings
from ...runtime.usage import Charge
from .state import Assignment, Report, Run, Subtask, TaskState

RESERVE_FOR_THE_ANSWER = 0.3

_logger = logging.getLogger("fanfold.task")


def log(run_id: str, step: str, **details: object) -> None:
    if _logger.isEnabledFor(logging.INFO):
        _logger.info("%s %s %s", run_id, step, json.dumps(details, ensure_ascii=False), extra={"run_id": run_id})


def settings_of(holder: Run | Assignment) -> TaskSettings:
    return TaskSettings.model_validate(holder["settings"])


def reports_of(state: TaskState) -> list[Report]:
    """In the plan's order, whichever finished first."""
    return sorted(state["reports"], key=lambda report: report["position"])


def still_to_do(state: TaskState) -> dict[int, Subtask]:
    """By position in the plan. Only a retry starts with reports."""
    reported = {report["position"] for report in state["reports"]}
    return {place: subtask for place, subtask in enumerate(state["plan"]["subtasks"], 1) if place not in reported}


def is_done(report: Report) -> bool:
    work = report["work"]
    return bool(work and work["finished"] and work["percent_read"] == 100)


def left_unchanged(report: Report) -> bool:
    """Its worker was free to edit its file and did not, whatever its words say."""
    subtask, work = report["subtask"], report["work"]
    return bool(work and not work["edit"] and subtask["kind"] == "file" and subtask["edit"] is not False)


def seconds_of(report: Report) -> float:
    return round(sum(attempt["seconds"] for attempt in report["attempts"]), 3)


def charges_before_synthesis(state: TaskState) -> list[Charge]:
    steps = [state["plan"], *(attempt for report in reports_of(state) for attempt in report["attempts"])]
    return [charge for step in steps for charge in step["charges"]]


def budget(state: TaskState, reserve: float = 0) -> Allowance:
    run, waited = state["run"], state["plan"]["waited"] or 0
    return budget_left(settings_of(run), run["started"], charges_before_synthesis(state), reserve, waited=waited)
