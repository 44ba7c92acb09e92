"""A claim as the checks see it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .markdown import ClaimKind, ClaimSpan
from .text.words import terms

# A writer's own label for a fact that it has from no source. It takes the place of a flag.
RECALLED = "(general knowledge)"

_ANY_LABEL = re.compile(rf"\([^()]{{0,80}}{RECALLED.strip('()')}")
_BARE_NUMBER = re.compile(r"[-+−~]?\d[\d.,]*")
_UNIT_OF_COLUMN = re.compile(r"[(（](?:in )?(?P<sign>US\$|[$€£¥]|USD|EUR|GBP)? ?(?P<rest>[^()（）\d]{0,20})[)）]$")
_CAPITALISED_OPENING = re.compile(r"[A-Z][a-z]+(?=,? [a-z])|(?:Yes|No|None|Unknown|Total)\b")


@dataclass(frozen=True)
class Statement:
    """A claim's plain words, and the ids of the findings that it rests on."""

    text: str
    ids: Sequence[int]
    cells: Sequence[tuple[str, str]] = ()
    suggested: bool = False
    """Code chose the ids. The writer did not cite them for this claim."""
    markdown: str = ""
    """As it stands in the report, without its marks. A correction takes its place."""
    kind: ClaimKind = "sentence"
    factual: bool = True
    """False for what looks like a mere heading, label or lead-in. It is a claim only if a model says so."""

    @property
    def is_cited(self) -> bool:
        return bool(self.ids) and not self.suggested

    @property
    def is_labelled(self) -> bool:
        """Whether it, or a header above it, says that it is recalled. A writer may say more inside the brackets."""
        return any(_ANY_LABEL.search(text) for text in (self.text, *(header for header, _ in self.cells)))

    def as_checked(self, evidence: str) -> str:
        """A header is the writer's own label, such as "Origin", unless it has a figure or the evidence has it too."""
        return "; ".join(self._checked_cells(set(terms(evidence)))) if self.cells else self.text

    def _checked_cells(self, known: set[str]) -> Iterator[str]:
        for header, value in self.cells:
            if _BARE_NUMBER.fullmatch(value) and (unit := _UNIT_OF_COLUMN.search(header)):
                scale = re.sub(r"(?<=illion)s", "", unit["rest"])
                value = f"{unit['sign']}{value}{scale}" if unit["sign"] else f"{value} {scale}"
                header = header[: unit.start()].strip()
            elif opening := _CAPITALISED_OPENING.match(value):  # A cell's capital makes no name of its first word.
                value = opening[0].lower() + value[opening.end() :]
            # One with a figure must read the same against any evidence, or the judge's answer would not fit its doubt.
            has_figure = re.search(r"\d", header)
            words = [header.lower()] if has_figure else [one for one in header.split() if known.issuperset(terms(one))]
            yield f"{' '.join(words)}: {value}" if words else value


def statement_at(span: ClaimSpan, ids: Sequence[int], markdown: str = "", *, suggested: bool = False) -> Statement:
    """A writer who cites a sentence takes it for a claim, whatever it looks like."""
    factual = span.factual or (bool(ids) and not suggested)
    return Statement(span.text, ids, span.cells, suggested, markdown, span.kind, factual)
