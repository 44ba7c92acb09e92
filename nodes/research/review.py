"""The user's say on the first plan, before any search is paid for."""

from typing import Any, Literal, Self

from langgraph.types import interrupt
from pydantic import BaseModel, Field, model_validator

from .journal import Journal, step_since
from .lead import plan_entry
from .lead_prompt import PlannedSubtask
from .state import DraftEntry, Note, ResearchState


class PlanDecision(BaseModel):
    action: Literal["approve", "edit", "reject"]
    subtasks: list[PlannedSubtask] = Field([], description="For edit: the subtasks to run in place of the plan's.")

    @model_validator(mode="after")
    def _edit_has_subtasks(self) -> Self:
        if self.action == "edit" and not self.subtasks:
            raise ValueError("edit needs at least one subtask")
        return self


async def review(state: ResearchState) -> dict[str, Any]:
    journal = Journal(state["journal"])
    plan = journal.plans[-1]
    request = {"type": "plan_review", "question": journal.run["question"], "subtasks": plan["subtasks"]}
    decision = interrupt(request, response_schema=PlanDecision)
    waited = step_since(plan["started"] + plan["seconds"])
    if decision.action == "reject":
        return {"journal": [DraftEntry(type="draft", text=None, stops=[Note(kind="rejected")], **waited)]}
    subtasks = [subtask.stored() for subtask in decision.subtasks] if decision.action == "edit" else plan["subtasks"]
    reviewed = plan_entry(journal, subtasks, waited, reviewed=True)
    return {"journal": [{**reviewed, "stop": plan["stop"] or reviewed["stop"]}]}
