"""Tables as lines that make sense when quoted alone: `City: Lyon; Population: 522,250`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest

from ...evidence.support.rows import SCALE_NOTE
from .document import one_line
from .limits import check_characters

_HEADER_SEARCH_ROWS = 30
_MOST_PAIRS = 30
_FIGURE = re.compile(r"[-+−(]?[$€£¥]?\d[\d\s.,:/'-]*[%)$€£]?")
_YEAR = re.compile(r"(19|20)\d\d(-\d\d){0,2}")
_NO_VALUE = re.compile(r"[-–—?]+|n[./]?a\.?|tb[cd]|none|unknown", re.IGNORECASE)


Rows = Sequence[Sequence[str]]


def table_text(rows: Iterable[Sequence[str]], *, headed: bool = False) -> str:
    """One line a row. `headed` says that the file itself marks a header row."""
    lines: list[str] = []
    characters = 0
    for table in _tables([one_line(cell) for cell in row] for row in rows):
        for line in ("", *_lines(table, headed)):
            lines.append(line)
            check_characters(characters := characters + len(line))
    return "\n".join(lines[1:])


def _tables(rows: Iterable[Sequence[str]]) -> Iterator[Rows]:
    """An empty row may stand between two tables, or only between two groups of one table's rows."""
    table: list[Sequence[str]] = []
    for block in (list(group) for filled, group in groupby(rows, any) if filled):
        if _opens_another(table, block):
            yield table
            table = []
        table += block
    yield table


def _opens_another(table: Rows, block: Rows) -> bool:
    above = [row for row in table[-_HEADER_SEARCH_ROWS:] if sum(map(bool, row)) > 1]
    if len(above) < 2 or (at := _first_row_of_names(block)) is None:
        return False
    names, below = block[at], block[at + 1 : _HEADER_SEARCH_ROWS]
    # A row of data has remarks such as "on leave", or values that its column repeats.
    if any(_NO_VALUE.fullmatch(name) or name[:1].islower() > names[0][:1].islower() for name in names):
        return False
    if any(name and name == cell for row in [*above[1:], *below] for name, cell in zip(names, row, strict=False)):
        return False
    return _extent([names]) > _extent(above) or any(
        name and _FIGURE.fullmatch(cell) and not (_YEAR.fullmatch(name) and _YEAR.fullmatch(cell))
        for row in (above[-1], below[0])
        for name, cell in zip(names, row, strict=False)
    )


def _extent(rows: Rows) -> int:
    return max(column for row in rows for column, cell in enumerate(row, 1) if cell)


def _lines(table: Rows, headed: bool) -> Iterator[str]:
    """Rows above the header, such as a title, and tables without a header are left unlabelled."""
    header = _find_header(table)
    if len(header) == 1 and not headed and _may_be_pairs(table[header.start :]):
        yield from (": ".join(filter(None, (row[0].rstrip(":"), *row[1:]))) for row in table)
        return
    titles = [_labelled([], row) for row in table[: header.start]]
    yield from titles
    names = _column_names(table[header.start : header.stop])
    unit = next((f" {note[0]}" for title in titles if (note := SCALE_NOTE.search(title))), "")
    for row in table[header.stop :]:
        if not header or row != table[header.start]:  # Printed tables repeat their header on each page.
            yield _labelled(names, row) + unit


def _may_be_pairs(table: Rows) -> bool:
    """A short table of two columns often names a fact in each row. A column of figures shows a header."""
    if len(table) > _MOST_PAIRS or _extent(table) != 2:
        return False
    columns = ([cell for cell in column if cell] for column in zip_longest(*table[1:], fillvalue=""))
    return not any(sum(bool(_FIGURE.match(cell)) for cell in column) > len(column) / 2 for column in columns)


def _labelled(names: Sequence[str], row: Sequence[str]) -> str:
    pairs = zip_longest(names[: len(row)], row, fillvalue="")
    return "; ".join(f"{name.rstrip(':')}: {value}" if name else value for name, value in pairs if value)


def _column_names(header: Rows) -> Sequence[str]:
    """In a header of two rows, a name in the upper one also covers the empty cells to its right."""
    if len(header) < 2:
        return header[0] if header else []
    names: list[str] = []
    group = ""
    for above, name in zip_longest(*header, fillvalue=""):
        group = above or group
        names.append(name if name == group else f"{group} {name}".strip())
    return names


def _find_header(table: Rows) -> range:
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


def _first_row_of_names(table: Rows) -> int | None:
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
            return None if _holds_data(row, table[number + 1 : _HEADER_SEARCH_ROWS]) else number
    return None


def _holds_data(row: Sequence[str], below: Rows) -> bool:
    """A year may name a column, unless the column is one of years."""
    years = [column for column, cell in enumerate(row) if _YEAR.fullmatch(cell)]
    return any(map(_is_value, row)) or (
        bool(years and below) and all(_YEAR.fullmatch("".join(other[at : at + 1])) for other in below for at in years)
    )


def _is_value(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)
