"""XLSX: every visible sheet, with the values that the spreadsheet last computed."""

import io
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

from .document import MissingExtra, ParsedFile, Unreadable, from_pages
from .limits import MAX_CELLS
from .office import open_package
from .tables import table_text

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_LOCALE_CODE = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
_CURRENCY = re.compile(r"[$€£¥₹₩₽]")


def read_xlsx(data: bytes) -> ParsedFile:
    with open_package(data, "XLSX") as package:
        tables = [f"Sheet: {title}\n\n{text}" for title, rows in visible_sheets(data) if (text := table_text(rows))]
        return from_pages(package.title(), ["\n\n".join(tables)])


def visible_sheets(data: bytes) -> list[tuple[str, Iterator[list[str]]]]:
    """The title and rows of each. Read them inside `open_package`, which checks the file and explains any fault."""
    try:
        from openpyxl import load_workbook
    except ImportError as error:
        raise MissingExtra("XLSX") from error

    workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return [(sheet.title, _rows(sheet)) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Many programs record a wrong size, which would cut rows off.
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row)
        if cells > MAX_CELLS:
            raise Unreadable(f"too large: a sheet is over the limit of {MAX_CELLS:,} cells")
        yield ["" if cell.value is None or cell.font.strike else _shown(cell.value, cell.number_format) for cell in row]


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float, number_format: str) -> str:
    """Keeps what a format adds to a number's meaning, but not its rounding. Spreadsheets hold 15 digits."""
    if "%" in _LITERALS.sub("", number_format):
        return f"{value * 100:.15g}%"
    if re.fullmatch("0{2,}", number_format):
        return f"{value:0{len(number_format)}.15g}"
    currency = _CURRENCY.search(_LOCALE_CODE.sub(r"\1", number_format))
    return f"{currency[0] if currency else ''}{value:.15g}"
