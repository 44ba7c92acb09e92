"""The node that a LangGraph server runs a background task in, on a thread of its own."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage

from ....runtime.errors import UsageError
from ....runtime.queue import timed_attempt
from ....runtime.settings.chat import ChatSettings
from ....runtime.telemetry import turn_span
from ..conversation import Assistant, Conversation
from ..state import ChatState
from .delivery import message_id
from .runner import BackgroundTaskRunner


async def research(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    """The task is looked up among the run's own user's, so naming another's finds nothing."""
    turn_span().update_name("chat.task")
    order, settings = state["task"], assistant.resources.settings_for_new_run(ChatSettings)
    conversation = Conversation.of_this_run(assistant, settings, state)
    if not conversation.server_assistant:
        raise UsageError("`task` is for a server's own runs. Send a message that asks for the research.")
    conversation = replace(conversation, thread_id=order["thread_id"])
    task, runner = await conversation.tasks.find(order["id"]), BackgroundTaskRunner(conversation)
    try:
        await timed_attempt(lambda: runner.execute(task["id"]), settings.task_timeout)
    except Exception as error:
        await runner.ended(task["id"], error)
        raise  # which leaves the run resumable
    await runner.ended(task["id"], None)
    result = await conversation.tasks.result(task["id"])
    report = [AIMessage(result["report"], id=message_id(task))] if result["report"] else []
    return {"messages": report, "response": result["report"], "sources": result["sources"]}
