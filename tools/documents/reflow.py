"""Printed lines back into paragraphs, so that a sentence can be quoted whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from ...evidence.text.words import UNSPACED

# PDFium joins a word that was split at the end of a line, and leaves this where the hyphen was.
_SPLIT_WORD = re.compile(r"\b(\w+)[\x02\ufffe](\w+)")
_LIST_ITEM = re.compile(r"[•◦▪‣*\uf0b7–-]\s|\(?\d{1,2}[.)]\s")
_ENDS_IN_TWO_FIGURES = re.compile(r"\d[%)]? [-($€£]?\d[\d.,]*[%)]?$")


@dataclass(frozen=True)
class Line:
    """Positions are in points, from the bottom left corner of the page."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    height: float

    @property
    def is_table_row(self) -> bool:
        """Its text is spread over far more room than it needs, or ends in columns of figures."""
        widest = (len(self.text) * 0.7 + len(UNSPACED.findall(self.text)) * 0.5) * self.height
        return self.right - self.left > widest or bool(_ENDS_IN_TWO_FIGURES.search(self.text))


def reflow(lines: Sequence[Line]) -> str:
    if not lines:
        return ""
    gaps = [above.bottom - below.top for above, below in pairwise(lines)]
    within_sentences = [gap for gap, below in zip(gaps, lines[1:], strict=True) if below.text[0].islower()]
    usual_gap = max(0, median_low(within_sentences or gaps or [0]))
    blocks = [[lines[0]]]
    for gap, (above, below) in zip(gaps, pairwise(lines), strict=True):
        height = min(above.height, below.height)
        starts_column = gap < -2 * height
        if starts_column or gap > min(usual_gap + 0.3 * height, 1.5 * height):
            blocks.append([])
        blocks[-1].append(below)
    text = "\n\n".join(map(_unwrapped, blocks))
    return _SPLIT_WORD.sub(lambda split: _rejoined(split[1], split[2], text), text)


def _unwrapped(block: Sequence[Line]) -> str:
    margin = max(line.right for line in block)
    pieces = [block[0].text]
    for above, below in pairwise(block):
        if not _wraps(above, below, margin):
            pieces.append("\n")
        elif not (UNSPACED.match(above.text[-1]) or UNSPACED.match(below.text)):
            pieces.append(" ")
        pieces.append(below.text)
    return "".join(pieces)


def _wraps(above: Line, below: Line, margin: float) -> bool:
    """Whether the line ended for lack of room, as prose does and headings, list items and table rows do not."""
    if _LIST_ITEM.match(below.text) or above.is_table_row or below.is_table_row:
        return False
    if below.text[0].islower():
        return True
    first_word = 1 if UNSPACED.match(below.text) else len(below.text.split()[0])
    room_needed = (first_word + 2) * above.height * 0.6
    return above.right + room_needed > margin and above.right - above.left > 10 * above.height


def _rejoined(start: str, end: str, page: str) -> str:
    """Keeps the hyphen in a range, a name, or a compound that the page also prints unbroken."""
    hyphenated = f"{start}-{end}"
    return hyphenated if not (start[-1].isalpha() and end[0].islower()) or hyphenated in page else start + end
