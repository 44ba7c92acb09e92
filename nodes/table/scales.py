"""Figures whose scale is given once, above their table, or by the user for a whole column."""

import math
import re
from collections.abc import Iterator, Sequence

from ...evidence.passages import CutPage, Passage
from ...evidence.support.document import read
from ...evidence.support.numerals import SCALES

SCALE_WORD = re.compile(r"\b(thousand|million|billion)s?\b", re.IGNORECASE)
# How far below its scale a part of a table may be, in passages.
MOST_PARTS = 3
_LEAST_AMOUNTS = 4
_AMOUNT = re.compile(r"\d[,.]\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def scale_in(*texts: str) -> str:
    """The scale that the first of the texts to name one names."""
    return next((found[1].lower() for text in texts if (found := SCALE_WORD.search(text))), "")


def as_printed(value: float, scale: str, evidence: str) -> str | None:
    """The digits under a note such as "(Millions)" that come to `value`, which is in `scale`."""
    source, amount = read(evidence), abs(value) * SCALES.get(scale, 1)
    notes = list(_notes(evidence))
    for figure in (figure for figure in source.figures if figure.scale == 1):
        above = [size for offset, size in notes if offset < figure.start]
        if above and math.isclose(figure.readings[0].value * above[-1], amount):
            return f"{math.copysign(figure.readings[0].value, value):.15g}"
    return None


def has_note(text: str) -> bool:
    return bool(SCALE_WORD.search(text) and any(_notes(text)))


def heads_of(page: CutPage, passages: Sequence[Passage]) -> list[Passage]:
    """For each later part of a long table, the passage before it that gives its scale, unless that is among them."""
    heads: dict[int, Passage] = {}
    for passage in passages:
        index, text = passage["index"], passage["text"]
        if index < len(page.layout.pieces) and len(_AMOUNT.findall(text)) >= _LEAST_AMOUNTS and not has_note(text):
            above = map(page.passage, range(index - 1, max(index - MOST_PARTS, 0) - 1, -1))
            if head := next((one for one in above if one["page"] == passage["page"] and has_note(one["text"])), None):
                heads[head["index"]] = head
    known = {passage["index"] for passage in passages}
    return [head for index, head in heads.items() if index not in known]


def _notes(evidence: str) -> Iterator[tuple[int, float]]:
    """Each scale word that is not part of a figure, by its offset."""
    figures = read(evidence).figures
    for word in SCALE_WORD.finditer(evidence):
        if not any(figure.start <= word.start() < figure.end for figure in figures):
            yield word.start(), SCALES[word[1].lower()]


def header_above(row: str, text: str) -> str | None:
    """For a table's row of figures, the line of years that tells them apart."""
    if len(read(row).figures) < 2 or row.rstrip().endswith("."):
        return None
    above = text[: max(text.find(row), 0)].splitlines()
    return next((line.strip() for line in reversed(above) if _is_header(line)), None)


def _is_header(line: str) -> bool:
    return len(set(_YEAR.findall(line))) > 1 and not any(figure.firm for figure in read(line).figures)
