"""The user's say on the first plan, before any search is paid for."""

from typing import Any

from ..review import PlanDecision, ask_for_review
from ..steps import Note, step_since
from .journal import Journal
from .lead import plan_entry
from .lead_reply import PlannedSubtask
from .state import DraftEntry, ResearchState


async def review(state: ResearchState) -> dict[str, Any]:
    journal = Journal(state["journal"])
    plan = journal.plans[-1]
    decision = ask_for_review(PlanDecision[PlannedSubtask], question=journal.run["question"], subtasks=plan["subtasks"])
    waited = step_since(plan["started"] + plan["seconds"])
    if decision.action == "reject":
        return {"journal": [DraftEntry(type="draft", text=None, stops=[Note(kind="rejected")], **waited)]}
    subtasks = [subtask.stored() for subtask in decision.subtasks] if decision.action == "edit" else plan["subtasks"]
    reviewed = plan_entry(journal, subtasks, waited, reviewed=True)
    return {"journal": [{**reviewed, "stop": plan["stop"] or reviewed["stop"]}]}
