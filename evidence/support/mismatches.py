"""A checkable disagreement between a claim and its source."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "figure", "date", "name", "quotation", "added_negation", "dropped_negation", "direction", "wording", "length"
]

_OF_THE_WHOLE_CLAIM = {
    "added_negation": "the claim negates what the source states",
    "dropped_negation": "the source negates what the claim states",
    "direction": "the source has the change in the opposite direction",
    "wording": "almost none of its wording is in the source",
    "length": "it has too many words or figures to be checked as one claim",
}


@dataclass(frozen=True)
class Mismatch:
    kind: Kind
    written: str = ""
    """The figure, date, name or quotation, as the claim has it."""
    absent: bool = False
    """The source does not have it anywhere."""
    rival: str = ""
    """What the source has in its place."""

    def __str__(self) -> str:
        if self.kind in _OF_THE_WHOLE_CLAIM:
            return _OF_THE_WHOLE_CLAIM[self.kind]
        subject = f'the quotation "{self.written}"' if self.kind == "quotation" else f"the {self.kind} {self.written}"
        problem = "is not in the source" if self.absent else "is about something else in the source"
        return f"{subject} {problem}, which here has {self.rival}" if self.rival else f"{subject} {problem}"
