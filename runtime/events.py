"""Progress events. They travel as plain dicts on LangGraph's `custom` stream, told apart by `type`."""

from collections.abc import Callable
from typing import Any, Literal

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.config import get_stream_writer
from typing_extensions import TypedDict

from .usage import Charge

OUTER_WRITER = "__fanfold_writer"


class RunStarted(TypedDict):
    type: Literal["run_started"]
    run_id: str
    title: str


class StepStarted(TypedDict):
    type: Literal["step_started"]
    step: str


class Planned(TypedDict):
    type: Literal["planned"]
    round: int
    subtasks: list[str]


class WorkerStarted(TypedDict):
    type: Literal["worker_started"]
    worker: str
    round: int
    label: str


class ToolCalled(TypedDict):
    type: Literal["tool_called"]
    worker: str
    tool: str
    input: str


class WorkerFinished(TypedDict):
    type: Literal["worker_finished"]
    worker: str
    summary: str
    failed: bool
    seconds: float


class Charged(TypedDict):
    type: Literal["charged"]
    charge: Charge


class Drafted(TypedDict):
    """More of the answer, not yet checked. `offset` falls back to 0 when a retry starts it over."""

    type: Literal["drafted"]
    role: str
    offset: int
    text: str


class Notice(TypedDict):
    type: Literal["notice"]
    text: str


class RunFinished(TypedDict):
    type: Literal["run_finished"]
    run_id: str
    status: str


Event = (
    RunStarted
    | StepStarted
    | Planned
    | WorkerStarted
    | ToolCalled
    | WorkerFinished
    | Charged
    | Drafted
    | Notice
    | RunFinished
)


def current_writer() -> Callable[[Any], None] | None:
    """The writer of the nearest graph that someone streams; None outside a graph."""
    configurable = (var_child_runnable_config.get() or {}).get("configurable", {})
    return configurable.get(OUTER_WRITER) or (get_stream_writer() if "checkpoint_ns" in configurable else None)


def emit(event: Event) -> None:
    if write := current_writer():
        write(event)


def notice(text: str) -> None:
    emit(Notice(type="notice", text=text))


def step_started(step: str) -> None:
    emit(StepStarted(type="step_started", step=step))
