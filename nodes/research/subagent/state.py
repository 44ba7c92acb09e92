"""A subagent's private state. Each model call and each batch of tool calls is a step of its own, saved on its own."""

import operator
from typing import Annotated, Any, NotRequired

from typing_extensions import TypedDict

from ....evidence.findings import Finding
from ....runtime.budget import Allowance, minus
from ....runtime.settings.research import ResearchSettings
from ....runtime.upstream import append_only
from ....runtime.usage import Charge
from ....tools.sources.attached import Attachment
from ...reading.results import Request, ToolResult
from ...steps import Note
from ..state import Entry, Subtask


class Assignment(TypedDict):
    run_id: str
    settings: dict[str, Any]
    attachments: NotRequired[list[Attachment]]
    round: int
    position: int
    subtask: Subtask
    allowance: Allowance


class Outcome(TypedDict):
    """With `findings` None, the best passages stand in for them. `missing` is what the model did not find."""

    findings: list[Finding] | None
    note: Note | None
    missing: NotRequired[str]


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
