"""The chat graph as an object with methods. It adds no behaviour, except that a conversation's turns take turns."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, cast, runtime_checkable
from uuid import uuid4

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver

from ...llm.models import model_name
from ...runtime.budget import budget_left
from ...runtime.errors import UsageError
from ...runtime.graph import Saver
from ...runtime.pool import Work, WorkerResult, WorkerType
from ...runtime.settings.chat import ChatSettings
from ...runtime.workers.gate import gate
from ...tools.memory.memory import DEFAULT_USER
from . import helpers
from .background.launchers import stop_all
from .background.runner import BackgroundTaskRunner
from .background.tasks import UNFINISHED, TaskSummary, summary_of
from .compiled import ChatGraph
from .conversation import Conversation
from .indexer import index_turn
from .state import Summary

Context = Mapping[str, Any] | None
OnEvent = Callable[[dict[str, Any]], object] | None


@dataclass(frozen=True)
class OrchestratorResult:
    """Both times run from the call. `first_token_ms` ends at the first text that the user could be shown."""

    response_text: str
    worker_results: tuple[WorkerResult, ...]
    correlation_id: str
    duration_ms: float
    primary_agent_name: str
    worker_count: int
    first_token_ms: float


@runtime_checkable
class OrchestratorProtocol(Protocol):
    async def orchestrate(
        self, message: str, *, thread_id: str | None = None, context: Context = None, on_event: OnEvent = None
    ) -> OrchestratorResult: ...

    async def delegate(self, worker_type: WorkerType, text: str = "", *, context: Context = None) -> WorkerResult: ...


class GraphOrchestrator:
    """A graph with no checkpointer is given one in memory. `context` holds a call's settings, such as `user_id`."""

    def __init__(self, graph: ChatGraph) -> None:
        saver = cast("Saver", graph.checkpointer)
        self._saver = saver if isinstance(saver, BaseCheckpointSaver) else InMemorySaver()
        self.graph = graph.copy({"checkpointer": self._saver})
        self.bus = graph.assistant.bus

    async def orchestrate(
        self, message: str, *, thread_id: str | None = None, context: Context = None, on_event: OnEvent = None
    ) -> OrchestratorResult:
        """One turn. `on_event` hears its progress: the reply as `drafted`, and finished research as `delivered`."""
        started, first_token = time.perf_counter(), list[float]()

        def on_progress(event: dict[str, Any]) -> None:
            if event.get("type") == "drafted" and not first_token:
                first_token.append(time.perf_counter())
            if on_event:
                on_event(event)

        state = await self._run({"messages": [HumanMessage(message)]}, thread_id, context, on_progress)
        ended = time.perf_counter()
        model = await self.graph.assistant.resources.models.get(
            "primary", self.conversation(thread_id, context).settings
        )
        return OrchestratorResult(
            response_text=state["response"],
            worker_results=tuple(state["worker_results"]),
            correlation_id=state["run_id"],
            duration_ms=(ended - started) * 1000,
            primary_agent_name=model_name(model),
            worker_count=len(state["worker_results"]),
            first_token_ms=(min(first_token, default=ended) - started) * 1000,
        )

    async def delegate(self, worker_type: WorkerType, text: str = "", *, context: Context = None) -> WorkerResult:
        """One helper, outside any turn. `text` is what to plan, look up, summarize, remember or reason about."""
        conversation, kind, correlation_id = self.conversation(None, context), WorkerType(worker_type), uuid4().hex[:12]
        if kind in (WorkerType.RETRIEVER, WorkerType.INDEXER) and conversation.store is None:
            raise UsageError(f"The {kind} needs memory. Give create_chat_graph a store.")
        work: dict[WorkerType, Work] = {
            WorkerType.PLANNER: partial(helpers.plan, conversation, text, []),
            WorkerType.RETRIEVER: partial(helpers.retrieve, conversation, text, []),
            WorkerType.SUMMARIZER: partial(helpers.summarize, conversation, text, [], Summary(text="", through=None)),
            WorkerType.INDEXER: partial(index_turn, conversation, correlation_id, text, ""),
            WorkerType.TOOL_PREPARER: partial(helpers.prepare_tools, conversation),
            WorkerType.REASONER: partial(helpers.reason, conversation, text),
        }
        allowance = budget_left(conversation.settings, time.time(), [])
        return await helpers.delegate(conversation, kind, work[kind], correlation_id, allowance)

    async def tasks(self, *, thread_id: str | None = None, context: Context = None) -> list[TaskSummary]:
        return [summary_of(task) for task in await self.conversation(thread_id, context).tasks.all()]

    async def cancel(self, task_id: str, *, thread_id: str | None = None, context: Context = None) -> TaskSummary:
        return summary_of(await BackgroundTaskRunner(self.conversation(thread_id, context)).cancel(task_id))

    async def collect(self, *, thread_id: str | None = None, context: Context = None, wait: bool = False) -> list[str]:
        """Brings finished research into the conversation, and returns it. With `wait`, until none is unfinished."""
        reports: list[str] = []
        changed, watched = asyncio.Event(), self.conversation(thread_id, context).thread_id
        statuses: set[str] = set()

        def on_progress(event: Mapping[str, Any]) -> None:
            if event["type"] == "delivered":
                reports.append(event["text"])
            has_ended = event["type"] == "research_status" and event["status"] not in UNFINISHED
            # Another conversation's task matters only if it makes room in the queue for one of ours.
            if has_ended and (event["thread_id"] == watched or "queued" in statuses):
                changed.set()

        with self.bus.listening(on_progress, "research_status"):
            while True:
                changed.clear()
                state = await self._run({"collect": True}, thread_id, context, on_progress)
                statuses = {task["status"] for task in state["tasks"]}
                if not (wait and (changed.is_set() or statuses.intersection(UNFINISHED))):
                    return reports
                await changed.wait()

    async def aclose(self) -> None:
        """Stops background work. What is unfinished is picked up by the conversation's next turn."""
        await stop_all(self.graph.assistant.queue)

    def conversation(self, thread_id: str | None = None, context: Context = None) -> Conversation:
        """With no `thread_id`, each user has one conversation."""
        assistant = self.graph.assistant
        settings = assistant.resources.settings(ChatSettings, context)
        thread_id = thread_id or f"chat-{settings.user_id or DEFAULT_USER}"
        return Conversation(assistant, settings, settings.user_id, thread_id, self.graph.store, self._saver)

    async def _run(
        self,
        input: dict[str, Any],
        thread_id: str | None,
        context: Context,
        on_progress: Callable[[dict[str, Any]], None],
    ) -> dict[str, Any]:
        thread_id, state = thread_id or self.conversation(None, context).thread_id, dict[str, Any]()
        async with gate((self._saver, thread_id), 1):
            config: Any = {"configurable": {"thread_id": thread_id}}
            parts: Any = self.graph.astream(
                input, config, context=dict(context or {}), stream_mode=["custom", "values"]
            )
            async with aclosing(parts):
                async for mode, part in parts:
                    if mode == "values":
                        state = part
                    else:
                        on_progress(part)
        return state
