"""A subagent's private state. Each model call and each batch of tool calls is a step of its own, saved on its own."""

import operator
from typing import Annotated, Any

from typing_extensions import TypedDict

from ....evidence.findings import Finding
from ....evidence.passages import Passage
from ....runtime.budget import Allowance, minus
from ....runtime.settings.research import ResearchSettings
from ....runtime.upstream import append_only
from ....runtime.usage import Charge
from ...steps import Note
from ..state import Entry, Subtask


class Assignment(TypedDict):
    run_id: str
    settings: dict[str, Any]
    round: int
    position: int
    subtask: Subtask
    allowance: Allowance


class Request(TypedDict):
    """`label` is the call as people and the model read it."""

    tool: str
    arguments: dict[str, Any]
    label: str


class ToolResult(TypedDict):
    """`passages` are best first, and none was in an earlier result. `excerpted` pages have more to read."""

    request: Request
    passages: list[Passage]
    excerpted: list[str]
    origins: dict[str, int]
    errors: list[str]


class Outcome(TypedDict):
    """With `findings` None, the best passages stand in for them."""

    findings: list[Finding] | None
    note: Note | None


class SubagentInput(TypedDict):
    assignment: Assignment


class SubagentOutput(TypedDict):
    journal: list[Entry]


class SubagentState(SubagentInput, SubagentOutput):
    started: float
    requests: list[Request]
    results: Annotated[list[ToolResult], append_only()]
    charges: Annotated[list[Charge], operator.add]
    outcome: Outcome | None


def settings_of(state: SubagentInput) -> ResearchSettings:
    return ResearchSettings.model_validate(state["assignment"]["settings"])


def worker_name(state: SubagentInput) -> str:
    return f"{state['assignment']['round']}.{state['assignment']['position']}"


def allowance_left(state: SubagentState) -> Allowance:
    return minus(state["assignment"]["allowance"], state["charges"])


def passages_read(state: SubagentState) -> list[Passage]:
    """A passage's id is its place here, counted from 1."""
    return [passage for result in state["results"] for passage in result["passages"]]


def search_request(query: str) -> Request:
    return Request(tool="search", arguments={"query": query}, label=query)
