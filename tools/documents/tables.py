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
    header_at = _find_header(table)
    lines: list[str] = []
    characters = 0
    for number, row in enumerate(table):
        if number == header_at:
            continue
        names = table[header_at] if header_at is not None and number > header_at and row != table[header_at] else []
        lines.append(_labelled(names, row))
        characters += len(lines[-1])
        check_characters(characters)
    return "\n".join(lines)


def _labelled(names: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip_longest(names[: len(row)], row, fillvalue="")
    return "; ".join(f"{name.rstrip(':')}: {value}" if name else value for name, value in pairs if value)


def _find_header(table: Sequence[Sequence[str]]) -> int | None:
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
