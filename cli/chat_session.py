"""One sitting of a conversation: turns, slash commands, and research that arrives while the user types."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..graphs import Orchestrator
from ..graphs.chat import ChatGraph
from ..llm.embeddings import HOW_TO_ADD_EMBEDDINGS
from ..nodes.chat.background.tasks import UNFINISHED, progress_of
from ..runtime.errors import FatalError, UsageError
from ..runtime.meter import Meter
from ..runtime.settings.chat import EmbeddingOptions
from ..runtime.storage.runs import RunRecord, Storage
from ..runtime.text import one_line
from ..runtime.usage import Charge, total, usage_line
from .chat_terminal import Terminal
from .session import new_record

_HELP = "/tasks lists background research, /cancel [TASK] stops it, /exit or Ctrl-D leaves. Ctrl-C stops a reply."
_COMMAND = re.compile(r"/([a-z]+)(?:\s+(\S+))?")


class ChatSession:
    def __init__(self, graph: ChatGraph, record: RunRecord, storage: Storage) -> None:
        self._orchestrator, self._record, self._storage = Orchestrator(graph), record, storage
        self._here: dict[str, Any] = {"thread_id": record["run_id"], "context": record["settings"]}
        self._terminal = Terminal(self._status)
        self._unfinished: dict[str, str] = {}
        self._charges: list[Charge] = []
        self._left_unanswered = False
        self._news = asyncio.Event()
        self._speaking = asyncio.Lock()

    async def run(self) -> int:
        await self._open()
        helpers = [asyncio.create_task(work) for work in (self._bring_news(), self._load_memory())]
        try:
            with self._orchestrator.bus.listening(self._on_task, "research_status"):
                if self._record["status"] != "new":
                    await self._catch_up()
                await self._converse()
        finally:
            for helper in helpers:
                helper.cancel()
            await asyncio.wait(helpers)
            await self._close()
        return int(self._left_unanswered and not self._terminal.is_interactive)

    async def _open(self) -> None:
        """Refuses a model or embeddings that cannot work before the user has typed anything."""
        conversation = self._orchestrator.conversation(**self._here)
        await conversation.gateway("primary", Meter()).check()
        by_words = conversation.remembers and not await conversation.embeddings()
        if self._terminal.is_interactive:
            self._terminal.aside(_HELP)
            if by_words:
                self._terminal.aside(f"Memory recalls by words. {HOW_TO_ADD_EMBEDDINGS}")

    async def _load_memory(self) -> None:
        """While the user types the first message."""
        conversation = self._orchestrator.conversation(**self._here)
        if conversation.remembers and self._terminal.is_interactive:
            await (await conversation.memory(Meter())).load()

    async def _catch_up(self) -> None:
        await self._mark("running")
        state = await self._orchestrator.graph.aget_state({"configurable": {"thread_id": self._record["run_id"]}})
        for message in state.values.get("messages", [])[-2:] if self._terminal.is_interactive else ():
            self._say(f"> {message.text}" if message.type == "human" else message.text)
        await self._collect()

    async def _converse(self) -> None:
        while (line := await self._terminal.read()) is not None:
            if (line := line.strip()) in ("/exit", "/quit"):
                return
            try:
                async with self._speaking:
                    if command := _COMMAND.fullmatch(line):
                        await self._command(*command.groups())
                    elif line:
                        await self._terminal.interruptible(self._turn(line))
            except (UsageError, FatalError) as error:
                if not self._terminal.is_interactive:
                    raise
                self._terminal.aside(f"fanfold: {error}")
        # A script's input ends long before the research that it asked for.
        if not self._terminal.is_interactive and self._unfinished:
            await self._collect(wait=True)

    async def _turn(self, message: str) -> None:
        if self._record["status"] == "new":
            self._record["title"] = one_line(message, 200)
            await self._mark("running")
        await self._orchestrator.orchestrate(message, on_event=self._on_event, **self._here)
        self._terminal.end_message()

    async def _command(self, name: str, argument: str | None) -> None:
        if name == "tasks":
            tasks = await self._orchestrator.tasks(**self._here)
            lines = [f"{task['id']}  {progress_of(task)}  {one_line(task['question'], 200)}" for task in tasks]
            self._say("\n".join(lines) or "No background tasks. Ask for research to start one.")
        elif name == "cancel":
            if not argument and len(self._unfinished) != 1:
                raise UsageError("Name the task: /cancel TASK. /tasks lists them.")
            task = await self._orchestrator.cancel(argument or next(iter(self._unfinished)), **self._here)
            self._say(f"{task['id']}  {progress_of(task)}")
        else:
            self._terminal.aside(_HELP if name == "help" else f"There is no command /{name}. {_HELP}")

    def _on_event(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "drafted":
                if not event["offset"]:
                    self._terminal.end_message()
                self._terminal.write(event["text"])
            case "delivered":
                self._say(event["text"])
            case "notice":
                self._terminal.aside(event["text"])
            case "worker_completed" if event["error"]:
                self._terminal.aside(f"The {event['worker_type']} failed: {event['error']}")
            case "charged":
                self._charges.append(event["charge"])
            case "run_finished" if event["status"] == "failed":
                self._left_unanswered = True
            case _:
                pass

    def _on_task(self, event: Mapping[str, Any]) -> None:
        if event["status"] in UNFINISHED:
            self._unfinished[event["id"]] = (event["phase"] or event["status"]).replace("_", " ")
        else:
            self._unfinished.pop(event["id"], None)
            self._news.set()

    def _status(self) -> str:
        return ", ".join(f"{task_id[:4]}: {progress}" for task_id, progress in self._unfinished.items())

    async def _bring_news(self) -> None:
        while await self._news.wait():
            # If it fails, the next turn brings the news in, or says what is wrong.
            with suppress(UsageError, FatalError):
                await self._collect()

    async def _collect(self, *, wait: bool = False) -> None:
        async with self._speaking:
            self._news.clear()
            for report in await self._orchestrator.collect(wait=wait, **self._here):
                self._say(report)
            for task in await self._orchestrator.tasks(**self._here):
                if task["status"] in UNFINISHED:
                    self._on_task(task)

    def _say(self, text: str) -> None:
        self._terminal.end_message()
        self._terminal.write(text)
        self._terminal.end_message()

    async def _close(self) -> None:
        await self._orchestrator.aclose()
        if self._record["status"] == "new":
            return
        await self._list_reports()
        await self._mark("paused")
        if self._charges:
            self._terminal.aside(f"Replies: {usage_line(total(self._charges))}")
        paused = (
            f"Unfinished research ({len(self._unfinished)}) goes on from where it stopped. " if self._unfinished else ""
        )
        self._terminal.aside(f"{paused}Resume with: fanfold resume {self._record['run_id']}")

    async def _list_reports(self) -> None:
        """A finished task is a stored research run, which `fanfold show` can print and export."""
        options = {
            name: value for name, value in self._record["options"].items() if name not in EmbeddingOptions.model_fields
        }
        tasks, listed = self._orchestrator.conversation(**self._here).tasks, await self._storage.runs()
        for task in await tasks.all():
            if task["usage"] and not task["resumable"] and all(run["run_id"] != task["id"] for run in listed):
                run = new_record(
                    "research", one_line(task["question"], 200), {"question": task["question"]}, {}, options
                )
                await self._storage.save(
                    {**run, "run_id": task["id"], "status": (await tasks.result(task["id"]))["status"]}
                )
                self._terminal.aside(f"Research {task['id']}: {usage_line(task['usage'])}")

    async def _mark(self, status: str) -> None:
        self._record["status"] = status
        await self._storage.save(self._record)
