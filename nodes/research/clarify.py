"""The lead's questions to the user, before any search is paid for."""

from typing import Any

from ..review import ask_to_clarify
from ..steps import step_since
from .journal import Journal
from .state import AnswerEntry, ResearchState

MOST_QUESTIONS = 3
MAY_ASK = f"""
If the question can be read in ways that call for different research, and nothing above settles which is meant, first \
ask the user, in their language, up to {MOST_QUESTIONS} short questions. Ask nothing that research would find out, or \
that a stated assumption would cover. This is your only chance to ask:
{{"done": false, "questions": ["..."]}}"""


async def clarify(state: ResearchState) -> dict[str, Any]:
    journal = Journal(state["journal"])
    asked = next(entry for entry in journal.entries if entry["type"] == "questions")
    answer = ask_to_clarify(journal.run["question"], asked["questions"])
    waited = step_since(asked["started"] + asked["seconds"])
    return {"journal": [AnswerEntry(type="answer", questions=asked["questions"], answer=answer, **waited)]}
