"""The task graph's state: the run, its plan, one report for each worker and the synthesis, each with its cost."""

from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...runtime.budget import Allowance
from ...runtime.upstream import append_only
from ...runtime.usage import Usage
from ...tools.files import Change, Edit
from ..request import GivenMessages, Messages
from ..steps import Note, Step

Status = Literal["complete", "incomplete", "failed"]
Written = Literal["all", "part", "none"]
Removes = Literal["some", "most"]


class Run(TypedDict):
    run_id: str
    task: str
    settings: dict[str, Any]
    started: float


class Subtask(TypedDict):
    """`edit` says whether the worker must change a file or may not; None leaves that to the instruction.

    `source` is the file or address that code found for the target, of about `size` bytes, or why it may not be read.
    `removes` is how much of the file the plan expects to go. A file that the user `named` is shown with its passwords.
    """

    target: str
    instruction: str
    edit: bool | None
    save_as: str | None
    kind: Literal["topic", "file", "new_file", "url", "refused"]
    source: str
    size: int
    removes: NotRequired[Removes | None]
    named: NotRequired[bool]


class Plan(Step):
    """`left_out` did not fit under the cap. `waited` counts the seconds that the user took over a review."""

    subtasks: list[Subtask]
    left_out: list[str]
    notes: list[Note]
    waited: float | None
    estimate: NotRequired[str]


class Assignment(TypedDict):
    run_id: str
    settings: dict[str, Any]
    position: int
    subtask: Subtask
    allowance: Allowance


class Work(TypedDict):
    """`percent_read` is under 100 if the target did not fit the prompt. `links` are the sources that the text cites.

    `unread` names the parts of the target that no reader could turn into text. `shortened` has the lines of a
    file that was saved under another name, and of its target, if it is much the shorter.
    """

    result: str
    note: str
    edit: Edit | None
    percent_read: int
    finished: bool
    links: list[str]
    unread: NotRequired[list[str]]
    shortened: NotRequired[str]


class Attempt(Step):
    """`reply` is kept only if it could not be used. `limit` names the budget that stopped it or cut it short."""

    error: str | None
    limit: str | None
    reply: str | None


class Report(TypedDict):
    """`work` is None if the last attempt failed."""

    position: int
    subtask: Subtask
    attempts: list[Attempt]
    work: Work | None


class Conflict(TypedDict):
    targets: list[str]
    description: str
    found_by: Literal["code", "synthesis"]


class Synthesis(Step):
    """With no `text`, the workers' results stand in for an answer. `stops` make the run incomplete."""

    prompt: str
    text: str | None
    conflicts: list[Conflict]
    stops: list[Note]
    remarks: list[Note]


class Result(TypedDict):
    instruction: str
    result: str
    note: str
    diff: str
    error: str | None
    attempts: int
    seconds: float


class Failure(TypedDict):
    target: str
    instruction: str
    error: str


class TaskInput(TypedDict, total=False):
    task: str | None
    messages: GivenMessages


class TaskOutput(TypedDict):
    answer: str
    status: Status | None
    results: dict[str, list[Result]]
    failed: list[Failure]
    conflicts: list[Conflict]
    left_out: list[str]
    diff: str
    changes: list[Change]
    written: Written | None
    usage: Usage
    run_id: str
    messages: Messages


class TaskState(TaskOutput):
    task: str | None
    run: Run
    plan: Plan
    reports: Annotated[list[Report], append_only()]
    synthesis: Synthesis


class WorkerInput(TypedDict):
    assignment: Assignment


class WorkerOutput(TypedDict):
    reports: list[Report]


class WorkerState(WorkerInput, WorkerOutput):
    attempts: list[Attempt]
