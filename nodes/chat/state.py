"""The chat graph's state. Only pastes and attachments add up, so a turn costs the same however long the talk."""

import operator
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict

from ...evidence.citing import CitedSource, Claim
from ...runtime.pool import WorkerResult
from ...runtime.upstream import append_only, messages_stored_once
from ...runtime.usage import Charge, Usage
from ...tools.sources.attached import Attachment
from .background.tasks import TaskSummary

Status = Literal["complete", "incomplete", "failed"]

Messages = Annotated[list[AnyMessage], messages_stored_once()]
if TYPE_CHECKING:
    from ..request import GivenMessages
else:
    GivenMessages = Messages


class Summary(TypedDict):
    """`through` is the id of the last message that the summary stands in for."""

    text: str
    through: str | None


class Call(TypedDict):
    name: str
    arguments: dict[str, Any]


class Turn(TypedDict):
    """The turn under way. `research` lists the tasks whose findings may be cited, and `shown` what was streamed.

    `held` has the research questions that wait for the user's consent, and `cuts` tells the user what the last
    prompt had no room for.
    """

    started: float
    settings: dict[str, Any]
    thread_id: NotRequired[str]
    request_id: str | None
    helpers: list[str]
    research: list[str]
    cuts: NotRequired[list[str]]
    held: NotRequired[list[str]]
    calls: list[Call]
    tool_results: list[str]
    tool_rounds: int
    reply: str
    shown: str
    problem: str | None
    charges: list[Charge]


class TaskOrder(TypedDict):
    id: str
    thread_id: str


class ChatInput(TypedDict, total=False):
    """`collect` only brings finished research into the conversation. `task` is how a server runs one, not for users."""

    messages: GivenMessages
    collect: Annotated[bool, EphemeralValue]
    task: Annotated[TaskOrder, EphemeralValue]


class ChatOutput(TypedDict):
    messages: Messages
    response: str
    status: Status | None
    claims: list[Claim]
    sources: list[CitedSource]
    worker_results: Annotated[list[WorkerResult], operator.add]
    tasks: list[TaskSummary]
    usage: Usage
    run_id: str


class ChatState(ChatOutput):
    collect: Annotated[bool, EphemeralValue]
    task: Annotated[TaskOrder, EphemeralValue]
    user: str
    turn: Turn
    summary: Summary
    attachments: Annotated[list[Attachment], append_only()]
    earlier_links: list[str]
    delivered: list[str]
    tools_refused: bool
