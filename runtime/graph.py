"""What every fanfold graph adds to LangGraph: nodes written once, lists stored once, and good manners as a subgraph."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Overwrite

from .errors import UsageError
from .events import OUTER_WRITER, current_writer
from .server.guards import on_a_server, refuse_editing_command, refuse_state_edits
from .settings.fields import load
from .settings.mistakes import refuse_misplaced_settings, refuse_unknown_settings
from .text import storable
from .workers.loop import on_background_loop, run_sync
from .workers.submission import SUBMISSION, Submission, stopping_together, stopping_with_the_caller, submission_of

Saver = BaseCheckpointSaver[Any] | bool | None

# Our own counters end every loop and cap every fan-out, so LangGraph's limits only need to stay out of the way.
_STEP_LIMIT = 100_000
_THREAD_LIMIT = 256


class Node(Runnable[Any, Any]):
    """Runs `async def body(state, *args)` under `invoke` and `ainvoke` alike."""

    def __init__(self, body: Callable[..., Coroutine[Any, Any, Any]], *args: Any) -> None:
        self.name = body.__name__
        self._body, self._args = body, args

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return run_sync(stopping_together(self._body(input, *self._args)))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await self._body(input, *self._args)


class Graph(CompiledStateGraph[Any, Any, Any, Any]):
    """A compiled graph whose progress reaches a parent's `custom` stream, with or without `subgraphs=True`."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        if on_background_loop():
            raise UsageError("`invoke` inside an async tool or source would wait for ever. Use `await graph.ainvoke`.")
        prepared = self._prepared(input, config, **kwargs)
        parts: Any = super().stream(_admitted(input), prepared, **kwargs)  # pyright: ignore[reportUnknownVariableType]
        if submission_of(config, var_child_runnable_config.get()):
            return parts
        return stopping_with_the_caller(parts, prepared.get("configurable", {})[SUBMISSION])

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        return super().astream(_admitted(input), self._prepared(input, config, **kwargs), **kwargs)  # pyright: ignore[reportUnknownVariableType]

    def bulk_update_state(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        refuse_state_edits()
        return super().bulk_update_state(*args, **kwargs)

    async def abulk_update_state(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        refuse_state_edits()
        return await super().abulk_update_state(*args, **kwargs)

    def _prepared(
        self,
        input: object,
        config: RunnableConfig | None,
        stream_mode: Sequence[str] | None = None,
        context: object = None,
        **_: Any,
    ) -> RunnableConfig:
        if self.context_schema and isinstance(context, dict):
            # LangGraph would refuse a bad value too, but without naming the remedy.
            load(self.context_schema, cast("dict[str, Any]", context))
        ambient, given = var_child_runnable_config.get() or {}, config or {}
        settings = getattr(self.context_schema, "model_fields", ())
        namespaces = [one.get("configurable", {}).get("checkpoint_ns") for one in (ambient, given)]
        # A parent graph adds keys of its own everywhere, and a server to all but the input.
        if on_a_server() and not any(namespaces):
            refuse_misplaced_settings(_keys(input), (), settings)
        elif namespaces == [None, None]:
            refuse_unknown_settings(_keys(cast("object", context)), settings)
            refuse_misplaced_settings(_keys(input), given.get("configurable", {}), settings)
        writer = None if "custom" in (stream_mode or ()) else current_writer()
        submission = submission_of(given, ambient) or Submission()
        return {
            **given,
            "configurable": {**given.get("configurable", {}), OUTER_WRITER: writer, SUBMISSION: submission},
            "recursion_limit": _STEP_LIMIT,
            "max_concurrency": given.get("max_concurrency") or ambient.get("max_concurrency") or _THREAD_LIMIT,
        }


def compile_graph(
    builder: StateGraph[Any, Any, Any, Any], name: str, checkpointer: Saver = None, store: BaseStore | None = None
) -> Graph:
    return Graph(**vars(builder.compile(checkpointer, store=store, name=name)))


def _keys(value: object) -> list[str]:
    return list(cast("dict[str, Any]", value)) if isinstance(value, dict) else []


def _admitted(input: Any) -> Any:
    """LangGraph stores the input before any node can check it."""
    refuse_editing_command(input)
    if isinstance(input, str):
        raise UsageError('The input is a dict. Give text as {"messages": [("user", text)]}.')
    if not isinstance(input, dict):
        return input
    values = cast("dict[str, object]", input)
    return {key: storable(value) if isinstance(value, str) else value for key, value in values.items()}


def _extend(items: list[Any], writes: Sequence[list[Any]]) -> list[Any]:
    return [*items, *(item for write in writes for item in write)]


def append_only() -> DeltaChannel[Any]:
    """A list channel that stores each item once, not in every checkpoint. Parallel writes may reload in any order."""
    return DeltaChannel(_extend, snapshot_frequency=_STEP_LIMIT)


def is_nested() -> bool:
    return "|" in get_config().get("configurable", {}).get("checkpoint_ns", "")


def new_run_id() -> str:
    """The id that the server or the command line gave this run, or else a new one."""
    given = None if is_nested() else cast("object", get_config().get("metadata", {}).get("run_id"))
    return str(given or uuid4().hex[:12])


def answer_message(text: str, run_id: str) -> list[AIMessage] | Overwrite:
    """The `messages` update for an answer. A parent gets the answer alone, so no reducer of its can double anything."""
    messages = [AIMessage(text, id=f"answer-{run_id}")]
    return Overwrite(messages) if is_nested() else messages
