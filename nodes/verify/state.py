"""The verify graph's state."""

from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...evidence.audit import AuditedClaim
from ...evidence.citing import CitedSource
from ...evidence.passages import Passage
from ...runtime.upstream import append_only
from ...runtime.usage import Usage
from ..request import GivenMessages, Messages
from ..steps import TimedStep


class Target(TypedDict):
    """A source to read. `spellings` are its addresses as the report writes them, and `claims` what cites it."""

    url: str
    spellings: list[str]
    problem: str | None
    claims: list[str]


class Unread(TypedDict):
    """What the report's file shows that is not in its text: whole pages by their numbers, and smaller parts."""

    pages: list[int]
    parts: list[str]


class Audit(TypedDict):
    report: str
    settings: dict[str, Any]
    started: float
    targets: list[Target]
    unread: NotRequired[Unread | None]


class Assignment(TypedDict):
    run_id: str
    settings: dict[str, Any]
    started: float
    number: int
    target: Target


class SourceRead(TypedDict):
    """`chosen` has, for each claim of the target, places in `passages`. The rest of the page is not kept.

    `wall` is a sign that the site showed something else in place of the page, and `is_thin` that it showed little text.
    """

    number: int
    problem: str | None
    passages: list[Passage]
    chosen: list[list[int]]
    started: float
    seconds: float
    wall: NotRequired[str | None]
    is_thin: NotRequired[bool]


class AuditedSource(CitedSource):
    problem: str | None


class VerifyInput(TypedDict, total=False):
    report: str
    unread: Unread | None
    messages: GivenMessages


class VerifyOutput(TypedDict):
    """`score` is the percentage of claims that hold, of those that could be checked; None if none could."""

    report: str
    status: Literal["complete", "incomplete"] | None
    score: float | None
    claims: list[AuditedClaim]
    sources: list[AuditedSource]
    gaps: list[str]
    unread_pages: list[int]
    usage: Usage
    timeline: list[TimedStep]
    run_id: str
    messages: Messages


class VerifyState(VerifyOutput):
    unread: Unread | None
    audit: Audit
    readings: Annotated[list[SourceRead], append_only()]
