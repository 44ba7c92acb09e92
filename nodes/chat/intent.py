"""The first node: take in the user's message and any finished research, and choose the helpers. It calls no model."""

import asyncio
import re
from typing import Any

from langgraph.types import Overwrite, Send

from ...runtime.errors import UsageError
from ...runtime.meter import Meter
from ...runtime.pool import WorkerType
from ...runtime.settings.chat import ChatSettings
from ...runtime.telemetry import turn_span
from ...runtime.text import clean, one_line
from ...runtime.usage import summarize
from ...tools.memory.memory import digest
from ..phrases import ENGLISH
from ..request import read_request
from ..runs import new_run
from .attachments import newly_attached
from .background.delivery import deliver, message_id
from .background.runner import BackgroundTaskRunner
from .conversation import Assistant, Conversation
from .helpers import history_allowance
from .history import folded_count, newest, turn_key, unfolded
from .state import ChatState, Turn

_RECENT_RESEARCH = 5


def entry(state: ChatState) -> str:
    return "research" if state.get("task") else "intent"


async def intent(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    run = await new_run(assistant.resources, ChatSettings)
    run_id, settings = run.run_id, run.settings
    turn_span().set_attribute("correlation_id", run_id)
    conversation = Conversation.of_this_run(assistant, settings, state)
    if state.get("user", conversation.user) != conversation.user:
        raise UsageError("This conversation is another user's. Give the user_id that began it, or a new thread_id.")
    request = "" if state.get("collect") else _request(state)
    if request:
        await conversation.gateway("primary", Meter()).check()
    run.announce(one_line(request, 200))

    tasks = await BackgroundTaskRunner(conversation).advance()
    delivered = state.get("delivered", [])
    seen = {*delivered, *(message.id for message in state["messages"])}
    arrived = [task for task in tasks if task["status"] in ("done", "failed") and message_id(task) not in seen]
    turn = Turn(
        started=run.started,
        settings=settings.stored(),
        thread_id=conversation.thread_id,
        request_id=state["messages"][-1].id if request else None,
        helpers=await _helpers(request, state, conversation) if request else [],
        research=[task["id"] for task in tasks if task["status"] == "done"][-_RECENT_RESEARCH:],
        calls=[],
        tool_results=[],
        tool_rounds=0,
        reply="",
        shown="",
        problem=None,
        charges=[],
    )
    # A thread keeps its state, so the last turn's answer is cleared.
    update: dict[str, Any] = {"response": "", "status": None, "claims": [], "sources": [], "usage": summarize([])}
    if request:
        update |= await _take_in_attachments(request, state, turn, conversation)
    if arrived:
        update["messages"] = await deliver(arrived, conversation, state["messages"])
        update["delivered"] = [*delivered, *map(message_id, arrived)]
    return {**update, "user": conversation.user, "turn": turn, "run_id": run_id, "worker_results": Overwrite([])}


async def _take_in_attachments(
    request: str, state: ChatState, turn: Turn, conversation: Conversation
) -> dict[str, Any]:
    if not (state.get("attachments") or any(isinstance(message.content, list) for message in state["messages"])):
        return {}
    new, unreadable = await asyncio.to_thread(newly_attached, state)
    if unreadable:
        turn["problem"] = conversation.phrase(ENGLISH["unreadable"], request, subject="; ".join(unreadable))
    return {"attachments": new} if new else {}


def _request(state: ChatState) -> str:
    if not any(message.type == "human" and clean(message.text).strip() for message in state["messages"][-1:]):
        raise UsageError("The message is empty. Give the user's words as the last of `messages`.")
    return read_request("message", None, state["messages"])


def to_helpers(state: ChatState) -> str | list[Send]:
    turn = state["turn"]
    if not turn["request_id"]:
        return "finish"
    return [Send("helper", _brief(kind, state)) for kind in turn["helpers"]] or "primary"


def _brief(kind: str, state: ChatState) -> dict[str, Any]:
    """A Send is stored whole, and the retriever's goes out every turn, so that one carries no history."""
    recent, turn = state["messages"][folded_count(state) :], state["turn"]
    brief = {"worker_type": kind, "turn": turn, "run_id": state["run_id"], "in_view": list[str]()}
    if kind != WorkerType.RETRIEVER:
        return {**brief, "messages": recent, **({"summary": state["summary"]} if "summary" in state else {})}
    request = [message for message in recent if message.id == turn["request_id"]]
    if WorkerType.SUMMARIZER not in turn["helpers"]:
        brief["in_view"] = [digest(turn_key(message)) for message in recent if message.type == "human"]
    return {**brief, "messages": request}


async def _helpers(request: str, state: ChatState, conversation: Conversation) -> list[str]:
    settings, history = conversation.settings, unfolded(state, state["messages"][-1].id, conversation.scope.admits_url)
    allowance = await history_allowance(conversation)
    overgrown = len(newest(history, allowance, settings.kept_messages)) < len(history)
    wanted = {
        WorkerType.PLANNER: any(_mentions(request, keyword) for keyword in settings.planner_keywords),
        WorkerType.RETRIEVER: conversation.remembers,
        WorkerType.SUMMARIZER: overgrown or len(request) > settings.summarizer_threshold,
    }
    return [kind.value for kind, is_wanted in wanted.items() if is_wanted]


def _mentions(text: str, keyword: str) -> bool:
    """As a whole word, so "plan" is not in "planet". Scripts without spaces have no such edges to look for."""
    words = r"[\s-]+".join(map(re.escape, keyword.split()))
    return bool(words and re.search(rf"(?<![a-zà-ÿ]){words}(?![a-zà-ÿ])", text, re.IGNORECASE))
