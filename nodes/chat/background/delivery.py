"""How a finished task enters the conversation."""

from typing import Literal

from langchain_core.messages import AIMessage
from typing_extensions import TypedDict

from ....evidence.markdown import escape_text
from ....runtime.events import current_writer
from ....runtime.text import one_line
from ..conversation import Conversation
from .tasks import Task

FINISHED = "Research finished: {subject}"
FAILED = "Research failed: {subject}"


class Delivered(TypedDict):
    type: Literal["delivered"]
    task_id: str
    text: str


def message_id(task: Task) -> str:
    return f"research-{task['id']}-{task['attempt']}"


async def announcement(task: Task, conversation: Conversation) -> AIMessage:
    """The report as the research graph checked it. No model retells it, so every citation still holds."""
    result = await conversation.tasks.result(task["id"])
    language = conversation.with_settings({"language": task["settings"].get("language")})
    subject = escape_text(one_line(task["question"], 300))
    heading = language.phrase(FINISHED if task["status"] == "done" else FAILED, task["question"], subject=subject)
    body = result["report"].rstrip() or escape_text(task["error"] or "")
    details = {"task_id": task["id"], "status": result["status"] or "failed", "sources": result["sources"]}
    text = f"**{heading}**\n\n{body}"
    if write := current_writer():
        write(Delivered(type="delivered", task_id=task["id"], text=text))
    return AIMessage(text, id=message_id(task), response_metadata=details)
