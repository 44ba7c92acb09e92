"""The table graph's state. Workers append cells to a journal, and code alone puts them together."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...evidence.passages import Passage
from ...evidence.verdicts import Verdict
from ...runtime.budget import Allowance
from ...runtime.upstream import append_only
from ...runtime.usage import Charge, Usage
from ...tools.sources.attached import Attachment
from ..earlier_turns import EarlierTurn
from ..reading.results import Request
from ..request import GivenMessages, Messages
from ..steps import Note

Status = Literal["complete", "incomplete", "failed"]
RowStatus = Literal["filled", "excluded", "not_read", "failed"]
CellVerdict = Verdict | Literal["given", "not_stated", "not_read", "failed"]


class Column(TypedDict):
    """`schema` is the JSON Schema of its values, with no references. An empty one admits any value."""

    name: str
    description: str
    schema: dict[str, Any]


class Cell(TypedDict):
    """`url` has the quote's page or lines. `reason` explains a flag, a calculation or an empty cell."""

    value: Any
    quote: str
    url: str
    verdict: CellVerdict
    reason: NotRequired[str]


class Row(TypedDict):
    """`condition` is the evidence that the row does not meet a condition of the request."""

    row: str
    cells: dict[str, Cell]
    status: RowStatus
    reason: str
    condition: NotRequired[Cell]


class Subject(TypedDict):
    """What a row is about: a file at `url`, a line of the user's with its `given` values, or something found.

    `version` changes when its cells may no longer hold. `wanted` names the columns that this run has to fill.
    """

    name: str
    version: str
    url: NotRequired[str]
    tokens: NotRequired[int]
    unread: NotRequired[str]
    """Why the file, or with `url` a part of it, could not be read."""
    given: NotRequired[dict[str, Any]]
    found_in: NotRequired[list[Passage]]
    wanted: NotRequired[list[str]]


class Lookup(TypedDict):
    """A search or other tool call, and a digest of what it showed the model."""

    request: Request
    shown: str


class Filled(TypedDict):
    """A cell and its place. A follow-up keeps it if its `stamp` is still that of its request, row and column."""

    row: int
    column: str
    stamp: str
    cell: Cell
    to_judge: NotRequired[list[Passage]]
    """The cell's evidence, for as long as no model has judged it."""
    trace: NotRequired[list[Lookup]]
    """What a researched cell rests on. A follow-up keeps the cell only if these still show the same."""
    unchecked: NotRequired[bool]
    """It is an earlier run's, and is not shown until its trace has been checked."""


class Entry(TypedDict):
    """One step's work. Its cells replace those of earlier entries. `stop` says why it did less than it was given."""

    cells: list[Filled]
    charges: list[Charge]
    stop: NotRequired[Note]


class Run(TypedDict):
    run_id: str
    ask: str
    settings: dict[str, Any]
    started: float
    earlier_turns: list[EarlierTurn]


class Plan(TypedDict):
    """`rounds`, `queries` and `traces`, one for each round, are those of the search for rows."""

    columns: list[Column]
    proposed: bool
    rows_from: Literal["files", "given", "search"]
    pattern: str
    searchable: list[str]
    searching: bool
    rounds: int
    queries: list[str]
    traces: list[list[Lookup]]
    notes: list[Note]
    charges: list[Charge]
    estimate: str
    asked_at: float
    waited: float
    stop: NotRequired[Note]
    """Why no row may be filled."""


class Wave(TypedDict):
    """The rows from `first` up to `end` are being filled. Their entries are those after the first `entries`."""

    first: int
    end: int
    entries: int


class Assignment(TypedDict):
    run: Run
    columns: list[Column]
    unchecked: list[Filled]
    position: int
    subject: Subject
    attachments: list[Attachment]
    allowance: Allowance


class Hearing(TypedDict):
    """One batch of cells for the judge, each with the name of its row."""

    run: Run
    columns: list[Column]
    cells: list[Filled]
    names: list[str]
    allowance: Allowance


class TableInput(TypedDict, total=False):
    ask: str | None
    columns: Sequence[str]
    schema: Mapping[str, Any] | None
    rows: Sequence[str | Mapping[str, Any]]
    rows_notes: Sequence[str] | None
    messages: GivenMessages


class _Outcome(TypedDict):
    title: str
    language: str
    types: dict[str, str]
    status: Status | None
    gaps: list[str]
    usage: Usage
    run_id: str
    messages: Messages


class TableOutput(_Outcome):
    columns: list[str]
    rows: list[Row]


def _as_input(_: object, value: object) -> list[Any]:
    return [{"input": value}]


def input_in(channel: Sequence[Any]) -> Any:
    """What this run was given as `columns` or `rows`, as opposed to what the thread's last run left there."""
    return channel[0].get("input") if channel and isinstance(channel[0], dict) else None  # pyright: ignore[reportUnknownVariableType]


class TableState(_Outcome):
    ask: str | None
    schema: Mapping[str, Any] | None
    rows_notes: Sequence[str] | None
    # Both are input and output. Input is marked as it comes in, and nodes write them with Overwrite.
    columns: Annotated[list[Any], _as_input]
    rows: Annotated[list[Any], _as_input]
    run: Run
    plan: Plan
    subjects: Annotated[list[Subject], append_only()]
    entries: Annotated[list[Entry], append_only()]
    attachments: Annotated[list[Attachment], append_only()]
    wave: Wave


class WorkerInput(TypedDict):
    job: Any


class WorkerOutput(TypedDict):
    entries: list[Entry]


class WorkerState(WorkerInput, WorkerOutput):
    pass
