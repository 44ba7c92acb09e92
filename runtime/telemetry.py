"""Spans and metrics, through the OpenTelemetry API. They cost nothing until the application installs an SDK."""

from collections.abc import Generator
from contextlib import contextmanager

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from opentelemetry import metrics, trace

from .text import describe

_TURN_SPAN = "__fanfold_span"

tracer = trace.get_tracer("fanfold")
_meter = metrics.get_meter("fanfold")
queue_depth = _meter.create_gauge("queue.depth", "{task}", "Tasks that wait for a free slot.")
queue_task_ms = _meter.create_histogram("queue.task_ms", "ms", "How long one attempt at a task ran.")


@contextmanager
def traced_turn(config: RunnableConfig | None) -> Generator[RunnableConfig]:
    """The span travels in the config, because a context variable set in a stream would leak to its reader."""
    span, given = tracer.start_span("chat.turn"), config or {}
    try:
        yield {**given, "configurable": {**given.get("configurable", {}), _TURN_SPAN: span}}
    except Exception as error:
        span.set_status(trace.StatusCode.ERROR, describe(error))
        raise
    finally:
        span.end()


def turn_span() -> trace.Span:
    return (var_child_runnable_config.get() or {}).get("configurable", {}).get(_TURN_SPAN) or trace.get_current_span()
