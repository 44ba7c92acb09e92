"""Research that goes on while the conversation does: RESEARCH, SYNTHESIZE and, where gaps remain, DEEPER RESEARCH."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Literal, cast
from uuid import uuid4

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig

from ....runtime.budget import budget_left
from ....runtime.errors import UsageError
from ....runtime.events import Event, emit
from ....runtime.pool import WorkerType
from ....runtime.queue import QueueFull
from ....runtime.settings.chat import NOT_IN_CHAT, ChatSettings
from ....runtime.settings.fields import load
from ....runtime.settings.research import ResearchSettings
from ....runtime.text import describe, one_line
from ....runtime.upstream import on_aegra
from ....runtime.usage import summarize
from ....runtime.workers.gate import gate
from ....tools.sources.attached import Attachment, as_block
from ...request import read_request
from ...research.journal import Journal
from ...research.state import ResearchInput
from ..conversation import Conversation
from ..helpers import delegate
from ..indexer import index_research
from .guards import check_duplicates, is_same, may_start, topic_for
from .launchers import Launcher, QueueLauncher, ServerLauncher
from .leases import LeasingLauncher
from .tasks import UNFINISHED, Phase, Result, Task, TaskSummary, summary_of


class ResearchStatusChanged(TaskSummary):
    type: Literal["research_status"]
    thread_id: str
    correlation_id: str


class BackgroundTaskRunner:
    """The background tasks of one conversation."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation, self._tasks = conversation, conversation.tasks
        self._lock = gate(("tasks", conversation.user, conversation.thread_id), 1)
        server, local = conversation.server_assistant, LeasingLauncher if on_aegra() else QueueLauncher
        self._launcher: Launcher = (
            ServerLauncher(conversation, server) if server else local(conversation, self.execute, self.ended)
        )

    async def start(
        self,
        question: str,
        topic: str | None = None,
        *,
        insist: bool = False,
        correlation_id: str = "",
        attachments: Sequence[Attachment] = (),
        check: Callable[[], Awaitable[None]] | None = None,
    ) -> Task:
        """Raises Duplicate or QueueFull. `check` is awaited once the guards have passed, and may raise to refuse."""
        question, settings = read_request("question", question, []), self._conversation.settings
        async with self._lock:
            tasks = await self._tasks.all()
            check_duplicates(question, tasks, settings.duplicate_overlap, insist=insist)
            if sum(task["status"] in UNFINISHED for task in tasks) >= settings.max_tasks:
                raise QueueFull(f"{settings.max_tasks} tasks are unfinished (max_tasks). Wait for one, or cancel one.")
            if check:
                await check()
            # Asked for again, a task that was stopped midway goes on from its last checkpoint.
            stopped = next((task for task in tasks if task["resumable"] and is_same(question, task["question"])), None)
            task = Task(
                id=stopped["id"] if stopped else uuid4().hex[:12],
                question=stopped["question"] if stopped else question,
                topic=topic_for(one_line(topic or question, 80), tasks),
                status="waiting",
                phase=None,
                error=None,
                usage=None,
                created=time.time(),
                attempt=stopped["attempt"] + 1 if stopped else 1,
                resumable=True,
                correlation_id=correlation_id,
                settings=self._chosen_settings(),
            )
            if attachments:
                await self._tasks.attach(task["id"], attachments)
            await self._save(task)
            try:
                await self._release(await self._tasks.all())
            except QueueFull:
                await (self._tasks.save(stopped) if stopped else self._tasks.discard(task["id"]))
                raise
        return await self._tasks.find(task["id"])

    async def cancel(self, task_id: str) -> Task:
        """A task that has already ended is returned as it is."""
        if (task := await self._tasks.find(task_id))["status"] in UNFINISHED:
            await self._update(task["id"], status="cancelled", phase=None)
            await self._launcher.stop(task)
            await self.advance()
        return await self._tasks.find(task["id"])

    async def advance(self) -> list[Task]:
        """Picks up what a restart left unfinished, starts what may start, and returns all the tasks."""
        async with self._lock:
            tasks = await self._tasks.all()
            if not any(task["status"] in UNFINISHED for task in tasks):
                return tasks
            with suppress(QueueFull):  # They keep their places, and are tried again at the next turn.
                for task in tasks:
                    if task["status"] in ("queued", "running") and (ending := await self._launcher.keep_running(task)):
                        status = "cancelled" if ending == "interrupted" else "failed"
                        await self._change(task["id"], status=status, error=f"Its run on the server ended: {ending}")
                await self._release(await self._tasks.all())
            return await self._tasks.all()

    async def execute(self, task_id: str) -> None:
        """Runs the research graph and keeps its result. Called again, it goes on from the last checkpoint."""
        if not (task := await self._update(task_id, status="running", phase="research")):
            return
        conversation = self._conversation.with_settings(task["settings"])
        state = await self._research(task)
        journal = Journal(state["journal"])
        findings, charges = list(journal.worth_keeping.values()), journal.charges
        result = Result(report=state["report"], status=state["status"], sources=state["sources"], findings=findings)
        await self._tasks.save_result(task_id, result)
        if findings and conversation.remembers:
            work = partial(index_research, conversation, task_id, task["question"], findings)
            left = budget_left(conversation.settings, time.time(), charges)
            indexed = await delegate(conversation, WorkerType.INDEXER, work, task["correlation_id"], left)
            charges = [*charges, *indexed["charges"]]
        status, error = (
            ("done", None) if findings else ("failed", one_line(" ".join(["No evidence.", *state["gaps"]]), 500))
        )
        await self._update(task_id, status=status, error=error, phase=None, resumable=False, usage=summarize(charges))

    async def ended(self, task_id: str, failure: Exception | None) -> None:
        if failure:
            await self._update(task_id, status="failed", phase=None, error=describe(failure))
        await self._launcher.announce()
        await self.advance()

    async def _research(self, task: Task) -> dict[str, Any]:
        graph, config = self._conversation.assistant.research, RunnableConfig()
        if not self._conversation.server_assistant:  # There it is a subgraph of the task's own run.
            graph = graph.copy({"checkpointer": self._conversation.checkpointer})
            config = RunnableConfig(configurable={"thread_id": task["id"]}, metadata={"run_id": task["id"]})
        context = {name: value for name, value in task["settings"].items() if name in ResearchSettings.model_fields}
        asked: ResearchInput = {"question": task["question"]}
        if attachments := (await self._tasks.result(task["id"])).get("attachments"):
            asked = {"messages": [HumanMessage([task["question"], *map(as_block, attachments)])]}
        parts: Any = graph.astream(asked, config, context=context | NOT_IN_CHAT, stream_mode=["custom", "values"])
        state: dict[str, Any] = {}
        phases = _Phases()
        async with aclosing(parts):
            async for mode, part in parts:
                if mode == "values":
                    state = part
                    continue
                emit(part)
                if phase := phases.after(part):
                    await self._update(task["id"], phase=phase, usage=summarize(Journal(state["journal"]).charges))
        return state

    async def _release(self, tasks: list[Task]) -> None:
        for task in may_start(tasks, self._conversation.settings.parallel_tasks):
            # Saved first, since on a server the run may start at once, in another process.
            await self._save({**task, "status": "queued"})
            await self._launcher.keep_running(task)

    def _chosen_settings(self) -> dict[str, Any]:
        """Those that differ from the operator's, which the task's own run checks against the ceilings again."""
        standard = load(ChatSettings, self._conversation.resources.defaults).model_dump(mode="json")
        return {name: value for name, value in self._conversation.settings.stored().items() if value != standard[name]}

    async def _update(self, task_id: str, **changes: Any) -> Task | None:
        async with self._lock:
            return await self._change(task_id, **changes)

    async def _change(self, task_id: str, **changes: Any) -> Task | None:
        """None, and no change, if the task has ended."""
        with suppress(UsageError):
            if (task := await self._tasks.find(task_id))["status"] in UNFINISHED:
                await self._save(task := cast("Task", {**task, **changes}))
                return task
        return None

    async def _save(self, task: Task) -> None:
        await self._tasks.save(task)
        self._conversation.assistant.bus.publish(
            ResearchStatusChanged(
                type="research_status",
                thread_id=self._conversation.thread_id,
                correlation_id=task["correlation_id"],
                **summary_of(task),
            )
        )


class _Phases:
    """The research graph's rounds are the protocol: subagents research, the lead synthesizes, and may send more."""

    def __init__(self) -> None:
        self._has_researched = False

    def after(self, event: Event) -> Phase | None:
        """The phase that this event begins, if it begins one."""
        if event["type"] == "worker_finished":
            self._has_researched = True
        elif event["type"] == "step_started" and self._has_researched:
            self._has_researched = False
            return "synthesize"
        elif event["type"] == "planned" and event["round"] > 1:
            return "deeper_research"
        return None
