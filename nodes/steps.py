"""What every graph records of its steps: their time, their cost, and what the reader must be told."""

import time
from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from ..runtime.usage import Charge


class Note(TypedDict):
    """Something that the reader must be told. `kind` picks the wording, which the other fields fill."""

    kind: str
    subject: NotRequired[str]
    detail: NotRequired[str]


class Step(TypedDict):
    """`started` is a Unix time."""

    started: float
    seconds: float
    charges: list[Charge]


class TimedStep(TypedDict):
    """`start` counts seconds from the start of the run."""

    step: str
    label: str
    round: int | None
    start: float
    seconds: float


def step_since(started: float, charges: Sequence[Charge] = ()) -> Step:
    return Step(started=started, seconds=round(time.time() - started, 3), charges=list(charges))
