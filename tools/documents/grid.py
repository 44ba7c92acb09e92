"""A table's cells as a plain grid: merged cells filled in, and a value that was set in several cells made one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

FIGURE = re.compile(r"[-+−(]?(?:[A-Z]{0,2}[$€£¥] ?)?[-+−(]?\.?\d[\d\s.,:/'-]*[%)$€£]{0,2}")

_MAX_SPAN = 1000
_SIGN = re.compile(r"\(?[A-Z]{0,2}[$€£¥₹]\(?|\(")
_CLOSERS = {")", "%", ")%", "%)", ") %"}
_DASHES = {"-", "–", "—"}


class Continued(str):
    """The text of a merged cell, in each column after its first."""

    __slots__ = ()


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def spread(rows: Iterable[Iterable[Cell]]) -> Iterator[list[str]]:
    """Rows that list each cell once, as in HTML, with a merged cell's text in every place that it covers."""
    above: dict[int, tuple[str, int]] = {}
    for row in rows:
        places = {column: (text, left - 1) for column, (text, left) in above.items() if left > 1}
        column = 0
        for cell in row:
            while column in places:
                column += 1
            continued = Continued(cell.text)
            for offset in range(max(1, min(cell.columns, _MAX_SPAN - column))):
                places[column] = (continued if offset else cell.text, cell.rows)
                column += 1
        yield [places[column][0] if column in places else "" for column in range(max(places, default=-1) + 1)]
        above = places


def compacted(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Without the columns that only space or align others. Each row is as long as the longest."""
    columns: list[Sequence[str]] = []
    for column in zip_longest(*map(_with_whole_values, rows), fillvalue=""):
        if not any(column):
            continue
        if columns and _are_one_column(columns[-1], column):
            columns[-1] = [left or right for left, right in zip(columns[-1], column, strict=True)]
        else:
            columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)]


def _are_one_column(left: Sequence[str], right: Sequence[str]) -> bool:
    """A merged cell joins them, and no row has a value of its own in both."""
    pairs = zip(left, right, strict=True)
    return all(not (a and b) or isinstance(b, Continued) for a, b in pairs) and Continued in map(type, right)


def _with_whole_values(row: Sequence[str]) -> Sequence[str]:
    """Accounts set a currency sign, and a closing bracket or per cent sign, in cells beside the figure."""
    if not any(0 < len(cell) < 5 and (cell in _CLOSERS or _SIGN.fullmatch(cell)) for cell in row):
        return row
    cells, last = list(row), None
    for place, cell in enumerate(row):
        if not cell or isinstance(cell, Continued):
            continue
        if last is not None and cell in _CLOSERS and (FIGURE.fullmatch(cells[last]) or cells[last] in _DASHES):
            _replace(cells, last, cells[last] + cell)
            _replace(cells, place, "")
            continue
        if last is not None and _SIGN.fullmatch(cells[last]) and (FIGURE.fullmatch(cell) or cell in _DASHES):
            _replace(cells, place, cells[last] + cell)
            _replace(cells, last, "")
        last = place
    return cells


def _replace(cells: list[str], place: int, text: str) -> None:
    cells[place] = text
    while (place := place + 1) < len(cells) and isinstance(cells[place], Continued):
        cells[place] = Continued(text)
