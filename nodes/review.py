"""Pausing a run for the user's say on its plan."""

from typing import Any, Generic, Literal, Self, TypeVar

from langgraph.types import interrupt
from pydantic import BaseModel, Field, ValidationError, model_validator

from ..runtime.text import describe

S = TypeVar("S", bound=BaseModel)


class PlanDecision(BaseModel, Generic[S]):
    action: Literal["approve", "edit", "reject"]
    subtasks: list[S] = Field([], description="For edit: the subtasks to run in place of the plan's.")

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


def ask_for_review(schema: type[PlanDecision[S]], **plan: Any) -> PlanDecision[S]:
    """An invalid reply pauses the run again, with the reason. To raise would show on a server as a failed run."""
    request = {"type": "plan_review", **plan}
    while True:
        reply = interrupt(request, response_schema=schema.model_json_schema())
        try:
            return schema.model_validate(reply)
        except ValidationError as error:
            problem = error.errors()[0]
            reason = ": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            request = {**request, "error": describe(reason)}
