"""What a served graph does for a chat window: a client that streams `values` and `messages`, and shows only messages.

Nothing that is shown here enters the thread. The run's last `values` replaces it with the checked answer.
"""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple, cast
from uuid import uuid4

from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.types import Command, Interrupt, StateSnapshot

from .live_message import LiveMessage, More

AnyGraph = Pregel[Any, Any, Any, Any]

YES, NO = ("approve", "yes", "y", "ok"), ("reject", "no", "n")
_ORIGIN = {"langgraph_node": "progress", "tags": list[str]()}


class Part(NamedTuple):
    namespace: tuple[str, ...]
    mode: str
    data: Any


def streams_messages(stream_mode: object = None, version: str = "v1", **_: Any) -> bool:
    return isinstance(stream_mode, list) and "messages" in stream_mode and version == "v1"


def with_pause_shown(state: StateSnapshot) -> StateSnapshot:
    """A window draws a pause beneath the last message, and only if that is the assistant's."""
    if not ((asked := _pause_message(state.interrupts)) and _awaits_answer(state.values)):
        return state
    return state._replace(values={**state.values, "messages": [*state.values["messages"], asked]})


async def typed_reply(graph: AnyGraph, input: object, config: RunnableConfig) -> Command[Any] | None:
    """A message that answers what a paused run asked. Any other message begins a new run."""
    filled = [key for key, value in cast("dict[str, Any]", input).items() if value] if isinstance(input, dict) else []
    given: Any = filled == ["messages"] and cast("dict[str, Any]", input)["messages"]
    if not (isinstance(given, list) and graph.checkpointer and config.get("configurable", {}).get("thread_id")):
        return None
    messages = convert_to_messages(cast("list[Any]", given))
    if len(messages) != 1 or not isinstance(typed := messages[0], HumanMessage):
        return None
    if not all(block["type"] == "text" for block in typed.content_blocks):
        return None  # A run reads its attachments as it starts.
    pauses = (await graph.aget_state(config)).interrupts
    if not (asked := _pause_message(pauses)):
        return None
    word = typed.text.strip(" .!\n").lower()
    if pauses[0].value["type"] == "clarification":
        return Command(resume=typed.text, update={"messages": [asked, typed]})
    if word in (*YES, *NO):
        return Command(resume="approve" if word in YES else "reject", update={"messages": [asked, typed]})
    return None


async def start_of_run(graph: AnyGraph, config: RunnableConfig) -> RunnableConfig:
    """To regenerate, a window goes back one step from the answer, where every word of it is already written."""
    state = await graph.aget_state(config)
    while state.parent_config and (state.metadata or {}).get("source") != "input":
        state = await graph.aget_state(_at(state.parent_config, config))
    return _at(state.config, config)


def _at(checkpoint: RunnableConfig, config: RunnableConfig) -> RunnableConfig:
    chosen = {"checkpoint_id": checkpoint.get("configurable", {})["checkpoint_id"]}
    return {**config, "configurable": {**config.get("configurable", {}), **chosen}}


async def shown_live(
    parts: AsyncGenerator[Any], modes: Sequence[str], *, subgraphs: bool, narrates: bool
) -> AsyncGenerator[Any]:
    """`parts` has the `custom` events, whether or not the client's `modes` ask for them."""
    screen = _Screen(narrates)
    async with aclosing(parts):
        async for given in parts:
            for part in screen.after(Part(*given) if subgraphs else Part((), *given)):
                if part.mode in modes:
                    yield tuple(part) if subgraphs else part[1:]


class _Screen:
    """What the window holds: the last `values`, and one message that is not among them."""

    def __init__(self, narrates: bool) -> None:
        self._live = LiveMessage() if narrates else None
        self._values: Part | None = None
        self._passing_id: str | None = None
        self._renamed: dict[str | None, str] = {}

    def after(self, part: Part) -> Iterator[Part]:
        if part.mode == "values":
            yield from self._after_values(part)
        elif part.mode == "messages" and isinstance(part.data[0], AIMessage):
            yield from self._after_message(part)
        else:
            yield part
        if part.mode == "custom" and self._live and self._values and _awaits_answer(self._values.data):
            more = self._live.after(part.data) if _is_event(part.data) else More()
            if more.starts_over:
                yield from self._cleared()
            if more.text:
                self._passing_id = self._passing_id or _new_id()
                yield _chunk(more.text, self._passing_id)

    def _after_values(self, part: Part) -> Iterator[Part]:
        if part.namespace:
            return  # The window would take a worker's state for the conversation, and show it empty.
        yield part
        if "__interrupt__" in part.data:
            return
        self._values, stored = part, {message.id for message in part.data.get("messages", ())}
        if self._passing_id in stored or stored & self._renamed.keys():
            self._passing_id = None
        if self._passing_id:
            # The values have just replaced the passing message, which an empty chunk brings back.
            yield _chunk("", self._passing_id)

    def _after_message(self, part: Part) -> Iterator[Part]:
        """A chat's reply comes in chunks, and whole again if a retry or the check has changed it.

        That takes a new id: a window would add it to the old text, and the server's `messages` mode would fail the run.
        """
        message, origin = part.data
        streamed_as = self._renamed.get(message.id, message.id)
        if not isinstance(message, AIMessageChunk) and streamed_as != self._passing_id:
            self._passing_id = None
            yield part
            return
        if not isinstance(message, AIMessageChunk):
            yield from self._cleared()
            streamed_as = self._renamed[message.id] = _new_id()
        self._passing_id = streamed_as
        yield part._replace(data=(AIMessageChunk(content=message.content, id=streamed_as), origin))

    def _cleared(self) -> Iterator[Part]:
        if self._passing_id and self._values:
            yield self._values
        self._passing_id = None


def _is_event(data: object) -> bool:
    """A user's tool may write anything to the same stream."""
    return isinstance(data, dict) and "type" in data


def _new_id() -> str:
    return f"passing-{uuid4().hex}"


def _chunk(text: str, message_id: str) -> Part:
    return Part((), "messages", (AIMessageChunk(content=text, id=message_id), _ORIGIN))


def _awaits_answer(values: dict[str, Any]) -> bool:
    return any(last.type == "human" for last in convert_to_messages(values.get("messages", [])[-1:]))


def _pause_message(pauses: Sequence[Interrupt | dict[str, Any]]) -> AIMessage | None:
    """A server that only reads a thread loads its interrupts as plain dicts."""
    match [pause if isinstance(pause, dict) else {"id": pause.id, "value": pause.value} for pause in pauses]:
        case [{"id": pause_id, "value": {"type": _, "action_requests": [{"description": str(text)}]}}]:
            return AIMessage(text, id=f"pause-{pause_id}")
        case _:
            return None
