"""Running the primary agent's tool calls. Each gets exactly one result, in words, whatever was wrong with it."""

from functools import partial
from typing import Any

from ...llm import BadReply
from ...llm.prompts import as_data
from ...llm.replies import validate
from ...runtime.errors import UsageError
from ...runtime.events import ToolCalled, emit
from ...runtime.pool import Work, WorkerResult, WorkerType
from ...runtime.queue import QueueFull
from ...runtime.text import one_line
from ...tools.sources.results import urls_in
from .background.guards import Duplicate
from .background.runner import BackgroundTaskRunner
from .background.tasks import Task, describe_task
from .consent import words_needing_consent
from .conversation import Assistant
from .evidence import findings_of
from .helpers import RESERVE_FOR_THE_REPLY, conversation_of, delegate, prepare_tools, reason
from .indexer import index_folders
from .primary import budget_of, tools_for
from .state import Call, ChatState
from .tool_calls import TOOLS, CancelResearch, CheckResearch, Reason, StartResearch

_MOST_CALLS = 10


async def use_tools(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    turn, tools = state["turn"], _Tools(state, assistant)
    results = [f"{_label(call)}: {await tools.run(call)}" for call in turn["calls"][:_MOST_CALLS]]
    results += [
        f"{_label(call)}: Not run: at most {_MOST_CALLS} calls at once." for call in turn["calls"][_MOST_CALLS:]
    ]
    done = {"calls": [], "tool_rounds": turn["tool_rounds"] + 1, "tool_results": [*turn["tool_results"], *results]}
    # A question that is asked again in other words takes the place of those that were held.
    held = {"held": tools.held} if any(call["name"] == "start_research" for call in turn["calls"]) else {}
    return {"turn": {**turn, **done, **held, "research": tools.research}, "worker_results": tools.worker_results}


def _label(call: Call) -> str:
    return as_data(one_line(f"{call['name']}({', '.join(map(str, call['arguments'].values()))})", 200))


class _Tools:
    def __init__(self, state: ChatState, assistant: Assistant) -> None:
        self._state, self._conversation = state, conversation_of(state, assistant)
        self._runner = BackgroundTaskRunner(self._conversation)
        self.research = list(state["turn"]["research"])
        self.held: list[str] = []
        self.worker_results: list[WorkerResult] = []

    async def run(self, call: Call) -> str:
        emit(ToolCalled(type="tool_called", worker="primary", tool=call["name"], input=_label(call)))
        if call["name"] not in (offered := tools_for(self._conversation)):
            return f"There is no such tool. Use one of: {', '.join(offered)}."
        try:
            match validate(TOOLS[call["name"]], call["arguments"]):
                case StartResearch() as wanted:
                    return await self._start(wanted)
                case CheckResearch(task_id=task_id):
                    return self._report(await self._conversation.tasks.find(task_id))
                case CancelResearch(task_id=task_id):
                    return describe_task(await self._runner.cancel(task_id))
                case Reason(problem=problem):
                    return (await self._delegate(WorkerType.REASONER, partial(reason, self._conversation, problem)))[
                        "text"
                    ]
                case _:
                    return str(await self._delegate(WorkerType.INDEXER, partial(index_folders, self._conversation)))
        except BadReply as error:
            return f"Not run, because the arguments are wrong: {error}."
        except (UsageError, QueueFull, _HelperFailed) as error:
            return f"That failed: {error}"

    async def _start(self, wanted: StartResearch) -> str:
        if unknown := await self._unknown_urls(wanted.question):
            return f"Not started: neither the user nor a source gave the address {unknown[0]}. Ask without it."
        attachments = self._state.get("attachments", [])

        async def prepare() -> None:
            await self._hold_if_private(wanted.question)
            work = partial(prepare_tools, self._conversation, has_attachments=bool(attachments))
            output = await self._delegate(WorkerType.TOOL_PREPARER, work)
            if output["problems"]:
                raise UsageError(f"Research cannot start. {as_data(' '.join(output['problems']))}")

        try:
            task = await self._runner.start(
                wanted.question,
                wanted.topic,
                insist=wanted.insist,
                correlation_id=self._state["run_id"],
                attachments=attachments,
                check=prepare,
            )
        except Duplicate as duplicate:
            unless = "wants it done again even so" + ("" if duplicate.exact else ", or asks what that task does not")
            return f"{duplicate} {self._report(duplicate.earlier)} If the user {unless}, insist."
        return f"Accepted; tell the user, and do not wait for it. {describe_task(task)}"

    async def _hold_if_private(self, question: str) -> None:
        if words := await words_needing_consent(question, self._state, self._conversation):
            self.held.append(question)
            raise UsageError(
                "Not started: these words may come from the user's files or other conversations, and the user has not "
                f"said them here: {as_data(' '.join(words))}. Ask without them. Or else stop: the user is then asked "
                "for you, and after a yes you can ask the same question again."
            )

    async def _unknown_urls(self, question: str) -> list[str]:
        """Research opens the addresses in its question, so one that a page talked the model into could leak text."""
        given = [url for message in self._state["messages"] if message.type == "human" for url in urls_in(message.text)]
        findings = await findings_of(self._state, self._conversation)
        known = {*given, *(passage["url"] for finding in findings.values() for passage in finding["passages"])}
        return [url for url in urls_in(question) if url not in known]

    def _report(self, task: Task) -> str:
        if task["status"] != "done":
            return describe_task(task)
        if task["id"] not in self.research:
            self.research.append(task["id"])
        return f"{describe_task(task)} Answer from its findings, which are among those shown."

    async def _delegate(self, kind: WorkerType, work: Work) -> dict[str, Any]:
        allowance = budget_of(self._state, self._conversation, RESERVE_FOR_THE_REPLY)
        result = await delegate(self._conversation, kind, work, self._state["run_id"], allowance)
        self.worker_results.append(result)
        if result["error"]:
            raise _HelperFailed(result["error"])
        return result["output"]


class _HelperFailed(Exception):
    pass
