"""The record of a conversation's background tasks. It is in the store, where other runs and processes can reach it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, cast

from langgraph.store.base import BaseStore
from typing_extensions import TypedDict

from ....evidence.findings import Finding
from ....llm.prompts import as_data
from ....runtime.errors import UsageError
from ....runtime.server.users import user_namespace
from ....runtime.text import one_line
from ....runtime.usage import Usage
from ....tools.memory.cached_store import EVERYTHING
from ....tools.memory.memory import digest
from ....tools.sources.attached import Attachment

TaskStatus = Literal["waiting", "queued", "running", "done", "failed", "cancelled"]
Phase = Literal["research", "synthesize", "deeper_research"]

UNFINISHED = ("waiting", "queued", "running")
_ENDED_LISTED = 10


class TaskSummary(TypedDict):
    """A `waiting` task is held back by its conversation's other tasks; a `queued` one only lacks a free slot."""

    id: str
    question: str
    topic: str
    status: TaskStatus
    phase: Phase | None
    error: str | None
    usage: Usage | None


class Task(TaskSummary):
    """`attempt` counts the times that it was asked for. `resumable` is False once its research has run to an end."""

    created: float
    attempt: int
    resumable: bool
    correlation_id: str
    settings: dict[str, Any]


class Result(TypedDict):
    """Until the task has run, it holds only the `attachments` to research."""

    report: str
    status: str
    sources: list[Any]
    findings: list[Finding]
    attachments: NotRequired[list[Attachment]]


@dataclass(frozen=True)
class Tasks:
    store: BaseStore
    user: str
    thread_id: str

    async def all(self) -> list[Task]:
        """Oldest first."""
        items = await self.store.asearch(self._namespace("tasks"), limit=EVERYTHING)
        return sorted((cast("Task", dict(item.value)) for item in items), key=lambda task: task["created"])

    async def find(self, task_id: str) -> Task:
        """By its id, or by enough of its start."""
        matches = [task for task in await self.all() if task["id"].startswith(task_id)]
        if len(matches) != 1:
            problem = "More than one task starts with" if matches else "This conversation has no task"
            raise UsageError(f"{problem} {one_line(task_id, 40)!r}. Give an id from the list of tasks.")
        return matches[0]

    async def save(self, task: Task) -> None:
        await self.store.aput(self._namespace("tasks"), task["id"], dict(task), index=False)

    async def discard(self, task_id: str) -> None:
        for kind in ("results", "leases", "tasks"):
            await self.store.adelete(self._namespace(kind), task_id)

    async def result(self, task_id: str) -> Result:
        item = await self.store.aget(self._namespace("results"), task_id)
        return cast("Result", item.value) if item else Result(report="", status="", sources=[], findings=[])

    async def save_result(self, task_id: str, result: Result) -> None:
        await self.store.aput(self._namespace("results"), task_id, dict(result), index=False)

    async def attach(self, task_id: str, documents: Sequence[Attachment]) -> None:
        await self.save_result(task_id, {**await self.result(task_id), "attachments": list(documents)})

    async def lease(self, task: Task, until: float) -> None:
        await self.store.aput(self._namespace("leases"), task["id"], {"until": until}, index=False)

    async def leased_until(self, task: Task) -> float:
        item = await self.store.aget(self._namespace("leases"), task["id"])
        return item.value["until"] if item else 0

    async def mark_shown_files(self) -> None:
        """Here and not in state, which a conversation with no checkpointer loses after each turn."""
        await self.store.aput(self._namespace("shown"), "files", {"shown": True}, index=False)

    async def was_shown_files(self) -> bool:
        return await self.store.aget(self._namespace("shown"), "files") is not None

    async def mark_recalled(self, traces: set[str]) -> None:
        if not traces <= (known := await self.recalled()):
            await self.store.aput(self._namespace("shown"), "turns", {"traces": " ".join(known | traces)}, index=False)

    async def recalled(self) -> set[str]:
        item = await self.store.aget(self._namespace("shown"), "turns")
        return set(item.value["traces"].split()) if item else set()

    def _namespace(self, kind: str) -> tuple[str, ...]:
        return *user_namespace(self.user), kind, digest(self.thread_id, 32)


def worth_listing(tasks: Sequence[Task]) -> list[Task]:
    """The last that ended, then all that have not."""
    ended = [task for task in tasks if task["status"] not in UNFINISHED]
    return [*ended[-_ENDED_LISTED:], *(task for task in tasks if task["status"] in UNFINISHED)]


def summary_of(task: Task) -> TaskSummary:
    return cast("TaskSummary", {key: task[key] for key in TaskSummary.__annotations__})  # pyright: ignore[reportUnknownArgumentType]


def progress_of(task: TaskSummary) -> str:
    waits = "for earlier tasks" if task["status"] == "waiting" else None
    detail = task["error"] or waits or (task["phase"] or "").replace("_", " ")
    return f"{task['status']} ({detail})" if detail else task["status"]


def describe_task(task: TaskSummary) -> str:
    return as_data(
        f'Task {task["id"]}, topic "{task["topic"]}", is {progress_of(task)}: {one_line(task["question"], 400)}'
    )
