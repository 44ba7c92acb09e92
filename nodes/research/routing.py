"""Where the lead's last entry sends the run."""

from typing import Literal

from langgraph.types import Send

from ...runtime.budget import shares_for_searching
from .journal import RESERVE_AFTER_RESEARCH, Journal
from .state import ResearchState
from .subagent.state import Assignment
from .writer import briefs


def next_step(state: ResearchState) -> Literal["lead", "look_up", "clarify", "review", "citation"] | list[Send]:
    journal = Journal(state["journal"])
    entry = journal.entries[-1]
    if entry["type"] == "draft":
        return "citation"
    if entry["type"] == "questions":
        return "clarify"
    if entry["type"] == "outline":
        return [Send("writer", {"brief": brief}) for brief in briefs(journal, entry)]
    if entry["type"] != "plan" or not entry["subtasks"]:
        return "lead"
    if "requests" in entry:
        return "look_up"
    if journal.settings.review_plan and len(journal.plans) == 1:
        return "review"
    allowances = shares_for_searching(journal.budget(RESERVE_AFTER_RESEARCH), journal.budget(), len(entry["subtasks"]))
    assignments = (
        Assignment(
            run_id=journal.run["run_id"],
            settings=journal.run["settings"],
            attachments=journal.run.get("attachments", []),
            round=entry["round"],
            position=position,
            subtask=subtask,
            allowance=allowances[position - 1],
        )
        for position, subtask in enumerate(entry["subtasks"], 1)
    )
    return [Send("subagent", {"assignment": assignment}) for assignment in assignments]
