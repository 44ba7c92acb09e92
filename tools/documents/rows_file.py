"""A user's list of rows, in a CSV, TSV or XLSX file whose first row names the columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from .delimited import delimited_rows
from .document import Unreadable, one_line, tidy
from .encoding import decode
from .grid import Continued
from .office import open_workbook
from .omissions import STRUCK
from .parse import check_readable
from .totals import without_totals

Rows = list[list[str]]

_HAS_WORDS = re.compile(r"[^\W\d_]")
_FIGURE = re.compile(r"(?!['’]000$)\W*\d[\d\W]*(?<![$€£]000)(?<![$€£]['’]000)")
_NO_NAME = re.compile(r"\W*|\(.*\)|\[.*\]|units?|einheit|unité|unidad|单位|単位", re.IGNORECASE)


def read_rows(path: Path, tell: Callable[[str], None] = lambda _: None) -> list[dict[str, str]]:
    """Each row by the names of its columns, without empty rows and columns.

    Titles, totals and what is hidden are left out, and a line of units joins the names. `tell` is told of each.
    """
    check_readable(suffix := path.suffix.lower(), path.stat().st_size)
    if suffix in (".xlsx", ".xlsm"):
        rows = _only_sheet(path.read_bytes(), tell)
    else:
        rows = list(delimited_rows(decode(path.read_bytes())[0], strict=True))
    header, *records = _without_titles(rows, tell) or [[]]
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
    records = [list(values) for values in zip(*(column[1:] for column in columns), strict=True)]
    if units := _units(records):
        names = [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]
        records = records[1:]
        tell(f"The line under the names gives units, so the columns are: {', '.join(names)}")
    return [dict(zip(names, values, strict=True)) for values in without_totals(records, tell)]


def _units(records: Rows) -> list[str]:
    """The first line's units, if it names nothing and has only words over columns of figures or empty ones."""
    first, *rest = records
    has_words = [any(_HAS_WORDS.search(row[place]) for row in rest) for place in range(len(first))]
    cells = list(zip(first, has_words, strict=True))
    units = ["" if is_text else one_line(cell).strip("()[]") for cell, is_text in cells]
    names_nothing = all(_NO_NAME.fullmatch(cell) for cell, is_text in cells if is_text)
    has_figures = any(_FIGURE.fullmatch(unit) for unit in units)
    return units if any(has_words) and any(units) and names_nothing and not has_figures else []


def _only_sheet(data: bytes, tell: Callable[[str], None]) -> Rows:
    workbook = open_workbook(data, with_comments=False)
    for part in workbook.unread:
        tell(f"Not read: {part}")
    if any(STRUCK in cell for rows in workbook.sheets.values() for row in rows for cell in row):
        tell("Not read: struck-out text")
    sheets = {title: rows for title, rows in workbook.sheets.items() if _filled(rows)}
    if len(sheets) > 1:
        raise Unreadable(f"it has several sheets ({', '.join(sheets)}): hide all but one, or save that one as CSV")
    rows = next(iter(sheets.values()), Rows())
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _filled(rows: Iterable[Sequence[str]]) -> Rows:
    return [cells for cells in map(_cells, rows) if any(cells)]


def _cells(row: Sequence[str]) -> list[str]:
    return ["" if isinstance(cell, Continued) else tidy(cell).replace(STRUCK, "").strip() for cell in row]


def _without_titles(lines: Rows, tell: Callable[[str], None]) -> Rows:
    """The filled rows, less any title: a lone cell above a table in which most rows have more than one.

    A header whose second column has no name looks the same, so above two columns a title must be set apart.
    """
    widths = [sum(map(bool, _cells(line))) for line in lines]
    first = next((number for number, width in enumerate(widths) if width > 1), 0)
    titles, rows = _filled(lines[:first]), _filled(lines[first:])
    if not titles:
        return rows
    is_apart = widths[first] > 2 or not widths[first - 1] or Continued in map(type, lines[first - 1])
    is_table = sum(width > 1 for width in widths) > max(len(rows) / 2, 1) and all(len(row) > 1 for row in rows[:3])
    if not (is_apart and is_table):
        raise Unreadable(
            "its first row has one cell and a later one has more: take out a title, name every column, "
            "or put a value with a comma in quotation marks"
        )
    tell(f"Left out as a title: {'; '.join(one_line(''.join(title)) for title in titles)}")
    return rows
