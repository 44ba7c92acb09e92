"""The research graph's state. Everything that a run decides or finds is one entry in its journal."""

from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...evidence.citing import CitedSource, Claim
from ...evidence.findings import Finding
from ...runtime.upstream import append_only
from ...runtime.usage import Usage
from ...tools.sources.attached import Attachment
from ..earlier_turns import EarlierTurn
from ..reading.results import Request, ToolResult
from ..request import GivenMessages, Messages
from ..steps import Note, Step, TimedStep
from ..table.state import Cell

Status = Literal["complete", "incomplete", "no_evidence"]


class Subtask(TypedDict):
    objective: str
    where_to_look: str
    queries: list[str]


class RunEntry(Step):
    type: Literal["run"]
    run_id: str
    question: str
    settings: dict[str, Any]
    searchable: list[str]
    unreadable: list[str]
    illustrations: NotRequired[list[str]]
    schema: NotRequired[dict[str, Any] | None]
    earlier_turns: NotRequired[list[EarlierTurn]]
    attachments: NotRequired[list[Attachment]]


class QuestionsEntry(Step):
    type: Literal["questions"]
    questions: list[str]


class AnswerEntry(Step):
    """The user's answer to the lead's questions. It is empty if they leave the choices to the lead."""

    type: Literal["answer"]
    questions: list[str]
    answer: str


class PlanEntry(Step):
    """`stop` says why the lead's next call is its last. `reviewed` marks the user's version of a plan."""

    type: Literal["plan"]
    round: int
    subtasks: list[Subtask]
    over_cap: list[str]
    stop: Note | None
    reviewed: bool
    requests: NotRequired[list[Request]]
    """The lead's own calls. The one subtask then only names them."""


class RecallEntry(Step):
    type: Literal["recall"]
    ids: list[int]


class ToolRecord(TypedDict):
    tool: str
    input: str
    passages: int
    errors: list[str]


class SubagentEntry(Step):
    type: Literal["subagent"]
    round: int
    position: int
    subtask: Subtask
    calls: list[ToolRecord]
    findings: list[Finding]
    note: Note | None
    missing: NotRequired[str]
    """What it did not find, when `note` has something more serious to say."""
    partial: NotRequired[bool]
    """A follow-up has dropped some of its findings, so its objective may be researched again."""
    results: NotRequired[list[ToolResult]]
    """Of the lead's own calls, in place of findings."""


class Section(TypedDict):
    heading: str
    findings: list[int]
    brief: NotRequired[str]


class OutlineEntry(Step):
    """The lead's last word when others write the sections. `stops` pass on to the draft."""

    type: Literal["outline"]
    opening: str
    sections: list[Section]
    stops: list[Note]


class SectionEntry(Step):
    type: Literal["section"]
    position: int
    heading: str
    text: str
    stops: list[Note]


class DraftEntry(Step):
    """The report before its check. With no `text` the findings stand in for a report; `stops` make it incomplete."""

    type: Literal["draft"]
    text: str | None
    stops: list[Note]


class CitationEntry(Step):
    type: Literal["citation"]


Entry = (
    RunEntry
    | QuestionsEntry
    | AnswerEntry
    | PlanEntry
    | RecallEntry
    | SubagentEntry
    | OutlineEntry
    | SectionEntry
    | DraftEntry
    | CitationEntry
)


class ReportedFinding(TypedDict):
    id: str
    statement: str
    url: str
    urls: list[str]
    quote: str


class ResearchInput(TypedDict, total=False):
    question: str | None
    messages: GivenMessages


class ResearchOutput(TypedDict):
    report: str
    status: Status | None
    language: str
    claims: list[Claim]
    findings: list[ReportedFinding]
    sources: list[CitedSource]
    gaps: list[str]
    usage: Usage
    timeline: list[TimedStep]
    run_id: str
    messages: Messages


class TypedResearchOutput(ResearchOutput):
    """Of a graph with a schema. `cells` has the evidence for each of the answer's values, by its path."""

    answer: Any
    cells: dict[str, Cell]


class ResearchState(TypedResearchOutput):
    question: str | None
    journal: Annotated[list[Entry], append_only()]
