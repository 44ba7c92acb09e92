"""A user's list of rows, in a CSV, TSV or XLSX file whose first row names the columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from .delimited import delimited_rows
from .document import Unreadable, one_line, tidy
from .encoding import decode
from .grid import Continued
from .office import open_workbook
from .parse import check_readable

Rows = list[list[str]]


def read_rows(path: Path) -> list[dict[str, str]]:
    """Each row by the names of its columns. Empty rows and columns, and a title above the names, are left out."""
    check_readable(suffix := path.suffix.lower(), path.stat().st_size)
    if suffix in (".xlsx", ".xlsm"):
        rows = _only_sheet(path.read_bytes())
    else:
        rows = _filled(delimited_rows(decode(path.read_bytes())[0], strict=True))
    header, *records = _without_titles(rows) or [[]]
    if not records:
        raise Unreadable("it has no rows under the first, which names the columns")
    if any(len(record) > len(header) and record[-1] for record in records):
        raise Unreadable("a row has more cells than the first has names: put a value with a comma in quotation marks")
    columns = [column for column in zip_longest(header, *records, fillvalue="") if any(column)]
    # pandas leaves the column of its index unnamed.
    names = [one_line(columns[0][0]) or "#", *(one_line(column[0]) for column in columns[1:])]
    if not all(names):
        raise Unreadable(f"the column after {names[names.index('') - 1]!r} has no name: name each in the first row")
    if doubled := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise Unreadable(f"its first row names the columns, and has {doubled[0]!r} twice")
    return [dict(zip(names, values, strict=True)) for values in zip(*(column[1:] for column in columns), strict=True)]


def _only_sheet(data: bytes) -> Rows:
    sheets = {title: filled for title, rows in open_workbook(data).sheets.items() if (filled := _filled(rows))}
    if len(sheets) > 1:
        raise Unreadable(f"it has several sheets ({', '.join(sheets)}): hide all but one, or save that one as CSV")
    rows = next(iter(sheets.values()), Rows())
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _filled(rows: Iterable[Sequence[str]]) -> Rows:
    return [
        cells
        for row in rows
        if any(cells := ["" if isinstance(cell, Continued) else tidy(cell).strip() for cell in row])
    ]


def _without_titles(rows: Rows) -> Rows:
    """A title is a lone cell above a table in which most rows have more than one."""
    is_wide = [sum(map(bool, row)) > 1 for row in rows]
    if not any(is_wide) or is_wide[0]:
        return rows
    first = is_wide.index(True)
    if sum(is_wide) <= max((len(rows) - first) / 2, 1) or any(len(row) == 1 for row in rows[first : first + 3]):
        raise Unreadable(
            "its first row has one cell and a later one has more: take out a title, name every column, "
            "or put a value with a comma in quotation marks"
        )
    return rows[first:]
