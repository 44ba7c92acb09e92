"""How a finished task enters the conversation."""

from collections.abc import Sequence
from typing import Literal

from langchain_core.messages import AIMessage, AnyMessage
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


async def deliver(tasks: Sequence[Task], conversation: Conversation, history: Sequence[AnyMessage]) -> list[AIMessage]:
    """With no checkpointer, the caller may send a report back without its id, so it is known by its text."""
    messages = [await _announcement(task, conversation) for task in tasks]
    if not conversation.checkpointer:
        messages = [new for new in messages if not any(new.text in old.text for old in history)]
    if write := current_writer():
        for message in messages:
            write(Delivered(type="delivered", task_id=message.response_metadata["task_id"], text=message.text))
    return messages


async def _announcement(task: Task, conversation: Conversation) -> AIMessage:
    """The report as the research graph checked it. No model retells it, so every citation still holds."""
    result = await conversation.tasks.result(task["id"])
    language = conversation.with_settings({"language": task["settings"].get("language")})
    subject = escape_text(one_line(task["question"], 300))
    heading = language.phrase(FINISHED if task["status"] == "done" else FAILED, task["question"], subject=subject)
    body = result["report"].rstrip() or escape_text(task["error"] or "")
    details = {"task_id": task["id"], "status": result["status"] or "failed", "sources": result["sources"]}
    return AIMessage(f"**{heading}**\n\n{body}", id=message_id(task), response_metadata=details)
