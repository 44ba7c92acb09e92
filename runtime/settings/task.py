"""Settings of the task graph. The folder, and writing to it, are the operator's and so are not among them."""

from pydantic import Field

from .common import Settings


class TaskSettings(Settings):
    max_subtasks: int = Field(8, ge=1, le=10_000, description="Most subtasks in the plan.")
    max_workers: int = Field(4, ge=1, le=256, description="Most workers at once.")
    review_plan: bool = Field(False, description="Pause to approve, edit or reject the plan before any worker starts.")

    planner_model: str | None = Field(None, description="Model that splits the task.")
    worker_model: str | None = Field(None, description="Model that does each subtask.")
    synthesis_model: str | None = Field(None, description="Model that combines the results.")
    planner_effort: str | None = Field(None, description="Reasoning effort of the planner.")
    worker_effort: str | None = Field(None, description="Reasoning effort of workers.")
    synthesis_effort: str | None = Field(None, description="Reasoning effort of the synthesis.")
