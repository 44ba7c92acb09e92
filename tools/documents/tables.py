"""Rows of cells as Markdown tables, each under its title and with one header row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest

from .document import one_line
from .grid import FIGURE, Continued, compacted
from .limits import check_characters
from .passwords import has_label, is_made_up

_HEADER_SEARCH_ROWS = 30
_MOST_HEADER_ROWS = 4
_MOST_PAIRS = 30
_LONGEST_REPEATED = 80
_YEAR = re.compile(r"(19|20)\d\d(-\d\d){0,2}")
_NO_VALUE = re.compile(r"[-–—?]+|n[./]?a\.?|tb[cd]|none|unknown", re.IGNORECASE)


Rows = Sequence[Sequence[str]]


def table_text(rows: Iterable[Sequence[str]], *, header_rows: int = 0) -> str:
    """`header_rows` is how many rows the file itself marks as the header. With none, they are looked for."""
    cleaned = (list(map(_cleaned, row)) for row in rows)
    lines: list[str] = []
    characters = 0
    for table in _tables(cleaned):
        for line in ("", *_lines(compacted(table), header_rows if not lines else 0)):
            lines.append(line)
            check_characters(characters := characters + len(line))
    return "\n".join(lines[1:])


def pipe_table(header: Sequence[str], rows: Rows) -> Iterator[str]:
    yield _pipe_row(header)
    yield "|" + "---|" * len(header)
    yield from map(_pipe_row, rows)


def _pipe_row(cells: Sequence[str]) -> str:
    return "|" + "|".join(" " + cell.replace("|", r"\|") + " " if cell else " " for cell in cells) + "|"


def _cleaned(cell: str) -> str:
    return Continued(one_line(cell)) if isinstance(cell, Continued) else one_line(cell)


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
        name and FIGURE.fullmatch(cell) and not (_YEAR.fullmatch(name) and _YEAR.fullmatch(cell))
        for row in (above[-1], below[0])
        for name, cell in zip(names, row, strict=False)
    )


def _extent(rows: Rows) -> int:
    return max(column for row in rows for column, cell in enumerate(row, 1) if cell)


def _lines(table: Rows, header_rows: int) -> Iterator[str]:
    if len(table) < 2 or len(table[0]) < 2:
        yield from map(_plain_line, table)
        return
    header = _marked_header(table, header_rows) or _find_header(table)
    if len(header) == 1 and not header_rows and _may_be_pairs(table[header.start :]):
        yield from (": ".join(filter(None, (name.rstrip(":"), value))) for name, value in map(_body_row, table))
        return
    yield from map(_plain_line, table[: header.start])
    columns: Iterable[Sequence[str]] = zip(*_filled(table, header), strict=True)
    names = [" ".join(dict.fromkeys(name for name in column if name)) for column in columns]
    # Printed tables repeat their header on each page.
    body = [_body_row(row) for row in table[header.stop :] if not header or row != table[header.start]]
    if names and _heads_the_first_section(names, body):
        body.insert(0, [names[0], *[""] * len(names[1:])])
        names[0] = ""
    yield from pipe_table(names or [""] * len(table[0]), body)


def _own_cells(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell and not isinstance(cell, Continued)]


def _plain_line(row: Sequence[str]) -> str:
    return "; ".join(_own_cells(row))


def _body_row(row: Sequence[str]) -> Sequence[str]:
    """A value that is merged across columns holds for each. A label or a remark is given once."""
    if Continued not in map(type, row):
        return row
    return [
        "" if isinstance(cell, Continued) and (cell == row[0] or len(cell) > _LONGEST_REPEATED) else cell
        for cell in row
    ]


def _heads_the_first_section(names: Sequence[str], body: Rows) -> bool:
    """In accounts, "ASSETS" may share a row with the years, though "LIABILITIES" follows in the same column."""
    corner = names[0]
    sections = [(number, row[0]) for number, row in enumerate(body) if row[0] and not any(row[1:])]
    style = corner.isupper(), corner.endswith(":")
    alike = [number for number, name in sections if (name.isupper(), name.endswith(":")) == style]
    # Without capitals or a colon to go by, only a row of years shows that the corner names no column.
    stands_out = any(style) or all(_YEAR.search(name) for name in names[1:])
    return bool(corner and alike) and stands_out and alike[0] > 0


def _may_be_pairs(table: Rows) -> bool:
    """A short table of two columns often names a fact in each row. A column of figures shows a header.

    A column of passwords must stay under its header, which is all that it can be found by.
    """
    if len(table) > _MOST_PAIRS or _extent(table) != 2 or any(map(_heads_passwords, table[0][1:])):
        return False
    if _heads_passwords(table[0][0]) and any(is_made_up(row[0]) for row in table[1:]):
        return False
    columns = ([cell for cell in column if cell] for column in zip_longest(*table[1:], fillvalue=""))
    return not any(sum(bool(FIGURE.match(cell)) for cell in column) > len(column) / 2 for column in columns)


def _heads_passwords(name: str) -> bool:
    return name.count(" ") < 3 and has_label(name)


def _filled(table: Rows, header: range) -> Iterator[Sequence[str]]:
    """Where a format cannot merge cells, a name in an upper row also covers the empty cells to its right."""
    for number in header:
        row = list(table[number])
        if number != header[-1] and Continued not in map(type, row):
            for column in range(2, len(row)):
                row[column] = row[column] or row[column - 1]
        yield row


def _marked_header(table: Rows, marked: int) -> range:
    """A marked row of one cell that starts at the left edge is a title."""
    stop = min(marked, len(table) - 1)
    return range(next((at for at in range(stop) if _is_not_a_title(table[at])), stop), stop)


def _find_header(table: Rows) -> range:
    at = _first_row_of_names(table)
    if at is None:
        return range(0)
    if _repeats_a_name(table[at]) and at > 0 and sum(map(bool, table[at - 1])) > 1 and _is_not_a_title(table[at - 1]):
        return range(at - 1, at + 1)
    # A further row of names or units has no figures, although a row below it does.
    stop = at + 1
    has_figures = any(any(map(_is_value, row)) for row in table[stop : stop + _MOST_HEADER_ROWS + 1])
    while stop < min(at + _MOST_HEADER_ROWS, len(table) - 1) and has_figures:
        row, below = table[stop - 1], table[stop]
        needs_more = _repeats_a_name(row) or not all(row[1:]) or below[0] in ("", row[0])
        if not needs_more or any(map(_is_value, below)) or not any(_own_cells(below[1:])):
            break
        if any(map(_heads_passwords, row)):
            break
        stop += 1
    return range(at, stop)


def _is_not_a_title(row: Sequence[str]) -> bool:
    return not row[0] or len(_own_cells(row)) > 1


def _repeats_a_name(row: Sequence[str]) -> bool:
    named = [name for name in row if name]
    return len(set(named)) < len(named)


def _first_row_of_names(table: Rows) -> int | None:
    """The first row that is about as wide as the table, provided that it holds names and has rows below it."""
    widths = [sum(map(bool, row)) if _is_not_a_title(row) else 1 for row in table[:_HEADER_SEARCH_ROWS]]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return None
    usual = max(counts, key=lambda width: (counts[width], width))
    for number, width in enumerate(widths[: len(table) - 1]):
        row = table[number]
        if width > 1 and any(map(_heads_passwords, row[1:])):
            return number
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
    return bool(FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)
