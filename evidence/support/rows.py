"""Tables in a source, where a figure means only what its row and its column say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ..text.plain import Span, within
from .figures import Figure
from .units import UNITS

SCALE_NOTE = re.compile(
    r"\((?:(?:all )?(?:figures |amounts )?in )?(?P<sign>[$€£¥]|usd|eur|gbp)? ?"
    r"(?P<scale>thousand|million|billion|'?000|(?(sign)(?:k|m|bn)|(?!)))s?(?: of [a-z ]{1,15})?\)",
    re.IGNORECASE,
)
_SCALES = {"thousand": 1e3, "000": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_LINE = re.compile(r".+")
_LABELLED_ROW = re.compile(
    r"(?:[^:;]{1,100}; )?(?:[^:;]{1,100}: [^;]{1,500}(?:; |$)){2,}+|[^:;]{1,60}: [-($€£¥]*\d[^:;]{0,30}"
)
_PAIR = re.compile(r"[^:;]{1,40}: [^:;]{0,40}\w")
_LABELLED_CELL = re.compile(r"(?:([^:;]+): )?([^;]+)")
_BARRED_CELL = re.compile(r"\|([^|]*)(?=\|)")
# "Q2" and "Boeing 737" name a row.
_OPENS_WITH_A_FIGURE = re.compile(r"[^\w;|]*(?:(?:US|USD|EUR|GBP|about|over) ?\W?)?\d")
_RULE = re.compile(r"\|[-:| ]+")


@dataclass(frozen=True, slots=True)
class Cell:
    figure: Figure
    labels: Sequence[Span]
    """Its column's name, and the cells of its row that are words."""
    scaled: Figure | None
    """What it stands for under a note such as "(£ thousands)"."""


def is_row(text: str, sentence: Span) -> bool:
    """Whether the sentence is a whole line of cells, or one short pair such as `Chair: Berg`."""
    line = text[sentence.start : sentence.end]
    opens_a_line = text[sentence.start - 1 : sentence.start] in ("", "\n")
    return opens_a_line and bool(line.startswith("|") or _PAIR.fullmatch(line) or _LABELLED_ROW.fullmatch(line))


def barred_cells(text: str, row: Span) -> list[Span]:
    return [Span(*cell.span(1)) for cell in _BARRED_CELL.finditer(text, row.start, row.end)]


def find_cells(text: str, figures: Sequence[Figure]) -> Iterator[Cell]:
    """The figures in rows written `Item: Wages; 2023: 910`, or in Markdown's way. `text` is plain."""
    names: list[Span] = []
    above: list[Span] = []
    caption: re.Match[str] | None = None
    for line in _LINE.finditer(text):
        if _RULE.fullmatch(line[0]):
            names = above
        elif line[0].startswith("|"):
            above = barred_cells(text, Span(*line.span()))
            yield from _cells(text, list(zip_longest(names[: len(above)], above)), figures, caption)
        elif _LABELLED_ROW.fullmatch(line[0]):
            cells = list(_LABELLED_CELL.finditer(text, *line.span()))
            row = [(Span(*cell.span(1)) if cell[1] else None, Span(*cell.span(2))) for cell in cells]
            yield from _cells(text, row, figures, SCALE_NOTE.search(text, *cells[-1].span(2)) or caption)
        else:
            names, caption = [], SCALE_NOTE.search(line[0])


def _cells(
    text: str, row: Sequence[tuple[Span | None, Span]], figures: Sequence[Figure], caption: re.Match[str] | None
) -> Iterator[Cell]:
    values = [within(figures, value) if _OPENS_WITH_A_FIGURE.match(text, value.start) else () for _, value in row]
    labels = [value for (_, value), found in zip(row, values, strict=True) if not found]
    for (name, _), found in zip(row, values, strict=True):
        note = (name and SCALE_NOTE.search(text, name.start, name.end)) or caption
        for figure in found:
            yield Cell(figure, [*labels, name] if name else labels, _scaled(figure, note) if note else None)


def _scaled(figure: Figure, note: re.Match[str]) -> Figure:
    scale, sign = _SCALES[note["scale"].lower().lstrip("'")], (note["sign"] or "").lower()
    readings = tuple(amount.times(scale) for amount in figure.readings)
    return replace(figure, readings=readings, unit=figure.unit or UNITS.get(sign))
