"""Where the plan sends the run."""

from collections.abc import Hashable
from typing import Literal

from langgraph.types import Send

from ...runtime.budget import shares_of_team
from .ledger import RESERVE_FOR_THE_ANSWER, budget, settings_of, still_to_do
from .review import needs_review
from .state import Assignment, TaskState, WorkerInput

# What a worker's own prompt and a short reply come to, counted like the size of its target.
_OVERHEAD_BYTES = 4000


def next_step(state: TaskState) -> Literal["review", "synthesis"] | list[Send]:
    run, to_do = state["run"], still_to_do(state)
    if not to_do:
        return "synthesis"
    if needs_review(state):
        return "review"
    sizes = [subtask["size"] + _OVERHEAD_BYTES for subtask in to_do.values()]
    allowances = shares_of_team(budget(state, RESERVE_FOR_THE_ANSWER), sizes)
    assignments = (
        Assignment(run_id=run["run_id"], settings=run["settings"], position=position, subtask=subtask, allowance=part)
        for (position, subtask), part in zip(to_do.items(), allowances, strict=True)
    )
    return [Send("worker", {"assignment": assignment}) for assignment in assignments]


def workers_gate(state: WorkerInput) -> tuple[Hashable, int]:
    return state["assignment"]["run_id"], settings_of(state["assignment"]).max_workers
