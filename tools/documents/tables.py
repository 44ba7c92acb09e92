"""Tables as lines that make sense when quoted alone: `City: Lyon; Population: 522,250`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from .document import one_line
from .limits import check_characters

_HEADER_SEARCH_ROWS = 30
_FIGURE = re.compile(r"[-+−(]?[$€£¥]?\d[\d\s.,:/'-]*[%)$€£]?")
_YEAR = re.compile(r"(19|20)\d\d(-\d\d){0,2}")


def table_text(rows: Iterable[Sequence[str]]) -> str:
    """One line a row. Rows above the header, such as a title, and tables without a header are left unlabelled."""
    table = [cells for row in rows if any(cells := [one_line(cell) for cell in row])]
    header = _find_header(table)
    names = _column_names(table[header.start : header.stop])
    lines = [_labelled([], row) for row in table[: header.start]]
    characters = 0
    for row in table[header.stop :]:
        if not header or row != table[header.start]:  # Printed tables repeat their header on each page.
            lines.append(_labelled(names, row))
            characters += len(lines[-1])
            check_characters(characters)
    return "\n".join(lines)


def _labelled(names: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip_longest(names[: len(row)], row, fillvalue="")
    return "; ".join(f"{name.rstrip(':')}: {value}" if name else value for name, value in pairs if value)


def _column_names(header: Sequence[Sequence[str]]) -> Sequence[str]:
    """In a header of two rows, a name in the upper one also covers the empty cells to its right."""
    if len(header) < 2:
        return header[0] if header else []
    names: list[str] = []
    group = ""
    for above, name in zip_longest(*header, fillvalue=""):
        group = above or group
        names.append(name if name == group else f"{group} {name}".strip())
    return names


def _find_header(table: Sequence[Sequence[str]]) -> range:
    at = _first_row_of_names(table)
    if at is None:
        return range(0)
    row, below = table[at], table[at + 1]
    named = [name for name in row if name]
    repeats = len(set(named)) < len(named)
    if repeats and at > 0 and sum(map(bool, table[at - 1])) > 1:
        return range(at - 1, at + 1)
    # A second row of names or units has no figures, although the rows below it do.
    needs_more = repeats or not all(row[1 : len(below)]) or not below[0]
    has_figures = [any(map(_is_value, cells)) for cells in table[at + 1 : at + 3]]
    return range(at, at + (2 if needs_more and has_figures == [False, True] else 1))


def _first_row_of_names(table: Sequence[Sequence[str]]) -> int | None:
    """The first row that is about as wide as the table, provided that it holds names and has rows below it."""
    widths = [sum(map(bool, row)) for row in table[:_HEADER_SEARCH_ROWS]]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return None
    usual = max(counts, key=lambda width: (counts[width], width))
    for number, width in enumerate(widths[: len(table) - 1]):
        row = table[number]
        # A cross table leaves its corner empty.
        if width >= usual or (width == usual - 1 and not row[0]) or width > max(2, usual / 2):
            return None if any(map(_is_value, row)) else number
    return None


def _is_value(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)
