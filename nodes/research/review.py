"""The user's say on the first plan, before any search is paid for."""

from typing import Any, Literal, Self

from langgraph.types import interrupt
from pydantic import BaseModel, Field, ValidationError, model_validator

from ...runtime.text import describe
from ..steps import Note, step_since
from .journal import Journal
from .lead import plan_entry
from .lead_prompt import PlannedSubtask
from .state import DraftEntry, ResearchState


class PlanDecision(BaseModel):
    action: Literal["approve", "edit", "reject"]
    subtasks: list[PlannedSubtask] = Field([], description="For edit: the subtasks to run in place of the plan's.")

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_action(cls, value: object) -> object:
        return {"action": value.strip().lower()} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _edit_has_subtasks(self) -> Self:
        if self.action == "edit" and not self.subtasks:
            raise ValueError("edit needs at least one subtask")
        if self.action == "approve" and self.subtasks:
            raise ValueError("approve takes no subtasks; to change them, use edit")
        return self


async def review(state: ResearchState) -> dict[str, Any]:
    journal = Journal(state["journal"])
    plan = journal.plans[-1]
    request = {"type": "plan_review", "question": journal.run["question"], "subtasks": plan["subtasks"]}
    decision = _ask(request)
    waited = step_since(plan["started"] + plan["seconds"])
    if decision.action == "reject":
        return {"journal": [DraftEntry(type="draft", text=None, stops=[Note(kind="rejected")], **waited)]}
    subtasks = [subtask.stored() for subtask in decision.subtasks] if decision.action == "edit" else plan["subtasks"]
    reviewed = plan_entry(journal, subtasks, waited, reviewed=True)
    return {"journal": [{**reviewed, "stop": plan["stop"] or reviewed["stop"]}]}


def _ask(request: dict[str, Any]) -> PlanDecision:
    """An invalid reply pauses the run again, with the reason. To raise would show on a server as a failed run."""
    while True:
        reply = interrupt(request, response_schema=PlanDecision.model_json_schema())
        try:
            return PlanDecision.model_validate(reply)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            request = {**request, "error": describe(reason)}
