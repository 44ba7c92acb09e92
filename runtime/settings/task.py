"""Settings of the task graph. The folder, and writing to it, are the operator's and so are not among them."""

from pydantic import Field

from .common import Settings

# However many files the plan's patterns match.
MOST_SUBTASKS = 10_000


class TaskSettings(Settings):
    max_subtasks: int = Field(
        8, ge=1, le=MOST_SUBTASKS, description="Most subtasks in the plan. A pattern counts as one."
    )
    max_workers: int = Field(4, ge=1, le=256, description="Most workers at once.")
    review_plan: bool = Field(False, description="Pause to approve, edit or reject the plan before any worker starts.")
    yes: bool = Field(False, description="Go ahead without asking when the plan covers more than 200 files.")
    allow_removal: bool = Field(False, description="Accept edits that remove much of a file, whatever the plan says.")
    retry: bool = Field(False, description="Run again only what a finished run failed at or left out.")

    planner_model: str | None = Field(None, description="Model that splits the task.")
    worker_model: str | None = Field(None, description="Model that does each subtask.")
    synthesis_model: str | None = Field(None, description="Model that combines the results.")
    planner_effort: str | None = Field(None, description="Reasoning effort of the planner.")
    worker_effort: str | None = Field(None, description="Reasoning effort of workers.")
    synthesis_effort: str | None = Field(None, description="Reasoning effort of the synthesis.")
