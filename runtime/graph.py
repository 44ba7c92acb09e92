"""What every fanfold graph adds to LangGraph: nodes written once, typed results, and good manners as a subgraph."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, cast, overload

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Command, StateSnapshot
from typing_extensions import TypeVar

from .errors import UsageError
from .events import OUTER_WRITER, current_writer
from .server.guards import refuse_an_open_server, refuse_editing_command, refuse_state_edits
from .server.window import shown_live, start_of_run, streams_messages, typed_reply, with_pause_shown
from .settings.fields import load
from .settings.mistakes import refuse_misplaced_settings, refuse_unknown_settings
from .text import storable
from .upstream import chosen_recursion_limit, on_a_server, rebuilt_as
from .workers.loop import on_background_loop, run_sync
from .workers.submission import SUBMISSION, Submission, stopping_together, stopping_with_the_caller, submission_of

Input = TypeVar("Input", default=Any)
Output = TypeVar("Output", default=Any)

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


class Graph(CompiledStateGraph[Any, Any, Any, Any], Generic[Input, Output]):
    """A compiled graph whose progress reaches a parent's `custom` stream, with or without `subgraphs=True`."""

    # Whether a chat window is shown the progress and the draft. A graph that streams its own reply needs neither.
    narrates: ClassVar[bool] = True

    if TYPE_CHECKING:
        # LangGraph types a result as a plain dict. Without options that change its shape, it is the graph's output.
        @overload
        def invoke(
            self,
            input: Input | Command[Any] | None,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = "values",
            version: Literal["v1"] = "v1",
            output_keys: None = None,
            **kwargs: Any,
        ) -> Output: ...
        @overload
        def invoke(
            self, input: Input | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any
        ) -> Any: ...
        def invoke(self, *args: Any, **kwargs: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        @overload
        async def ainvoke(
            self,
            input: Input | Command[Any] | None,
            config: RunnableConfig | None = None,
            *,
            stream_mode: Literal["values"] = "values",
            version: Literal["v1"] = "v1",
            output_keys: None = None,
            **kwargs: Any,
        ) -> Output: ...
        @overload
        async def ainvoke(
            self, input: Input | Command[Any] | None, config: RunnableConfig | None = None, **kwargs: Any
        ) -> Any: ...
        async def ainvoke(self, *args: Any, **kwargs: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        if on_background_loop():
            raise UsageError("`invoke` inside an async tool or source would wait for ever. Use `await graph.ainvoke`.")
        prepared = self._prepared(input, config, **kwargs)
        parts: Any = super().stream(_admitted(input), prepared, **kwargs)  # pyright: ignore[reportUnknownVariableType]
        if submission_of(config, var_child_runnable_config.get()):
            return parts
        return stopping_with_the_caller(parts, prepared.get("configurable", {})[SUBMISSION])

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        if config and _is_served_root(config) and streams_messages(**kwargs):
            return self._stream_to_window(input, config, **kwargs)
        return super().astream(_admitted(input), self._prepared(input, config, **kwargs), **kwargs)  # pyright: ignore[reportUnknownVariableType]

    async def _stream_to_window(
        self, input: Any, config: RunnableConfig, stream_mode: Sequence[str], **kwargs: Any
    ) -> AsyncIterator[Any]:
        input, subgraphs = _admitted(input), bool(kwargs.get("subgraphs"))
        if (
            "values" in stream_mode
            and input is None
            and subgraphs
            and config.get("configurable", {}).get("checkpoint_id")
        ):
            config = await start_of_run(self, config)
        kwargs["stream_mode"] = list({*stream_mode, "custom"})
        prepared = self._prepared(input, config, **kwargs)
        reply = await typed_reply(self, input, config) if "values" in stream_mode else None
        parts: Any = super().astream(reply or input, prepared, **kwargs)  # pyright: ignore[reportUnknownVariableType]
        async with aclosing(shown_live(parts, stream_mode, subgraphs=subgraphs, narrates=self.narrates)) as shown:
            async for part in shown:
                yield part

    async def aget_state_history(self, config: RunnableConfig, **kwargs: Any) -> AsyncIterator[StateSnapshot]:
        async for state in super().aget_state_history(config, **kwargs):
            yield with_pause_shown(state) if _is_served_root(config) else state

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
        if _is_served_root(given):
            refuse_misplaced_settings(_keys(input), (), settings)
        elif namespaces == [None, None]:
            refuse_unknown_settings(_keys(cast("object", context)), settings)
            refuse_misplaced_settings(_keys(input), given.get("configurable", {}), settings)
        writer = None if "custom" in (stream_mode or ()) else current_writer()
        submission = submission_of(given, ambient) or Submission()
        return {
            **given,
            "configurable": {**given.get("configurable", {}), OUTER_WRITER: writer, SUBMISSION: submission},
            "recursion_limit": self._step_limit(given, ambient),
            "max_concurrency": given.get("max_concurrency") or ambient.get("max_concurrency") or _THREAD_LIMIT,
        }

    def _step_limit(self, given: RunnableConfig, ambient: RunnableConfig) -> int:
        """The caller's own limit holds. One inherited from a parent was meant for the parent's steps."""
        inherited = given.get("recursion_limit") == ambient.get("recursion_limit")
        own = None if inherited else chosen_recursion_limit(given)
        return own or (self.config or {}).get("recursion_limit") or _STEP_LIMIT


def compile_graph(
    builder: StateGraph[Any, Any, Any, Any], name: str, checkpointer: Saver = None, store: BaseStore | None = None
) -> Graph:
    refuse_an_open_server()
    return rebuilt_as(Graph, builder.compile(checkpointer, store=store, name=name))


def _is_served_root(config: RunnableConfig) -> bool:
    configs = config, var_child_runnable_config.get() or {}
    return on_a_server() and not any(one.get("configurable", {}).get("checkpoint_ns") for one in configs)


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


def is_nested() -> bool:
    return "|" in get_config().get("configurable", {}).get("checkpoint_ns", "")
