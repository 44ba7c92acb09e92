"""XLS, read by xlrd and shown as XLSX is."""

import io
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import Any, Literal

from ..document import ParsedFile, Unreadable
from ..symbols import raised
from .hidden import Hidden
from .package import refuse_encrypted, unless_damaged
from .pictures import unread_old_drawings
from .workbook import Workbook, shown, with_merged


def read_xls(data: bytes) -> ParsedFile:
    import xlrd.biffh

    refuse_encrypted(data)
    sheets, unread = dict[str, list[list[str]]](), list[str]()
    with unless_damaged("XLS"):
        try:
            book: Any = xlrd.open_workbook(
                file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
            )
        except xlrd.biffh.XLRDError as error:
            if "encrypted" in str(error):
                raise Unreadable("encrypted: save a copy without the password") from error
            raise
        for sheet in book.sheets():
            if sheet.visibility:
                unread.append(f"sheet {sheet.name} is hidden")
                continue
            merged = [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
            rows = with_merged((list(_row(sheet, row)) for row in range(sheet.nrows)), merged)
            comments = {place: note.text for place, note in sheet.cell_note_map.items()}
            sheets[sheet.name] = (hidden := _hidden(sheet)).visible(rows, comments)
            unread += hidden.named(sheet.name)
    return Workbook("", sheets, [*unread, *unread_old_drawings(data)]).as_document()


def _hidden(sheet: Any) -> Hidden:
    """xlrd tells only whether a sheet has a filter, so on such a sheet every row is read."""
    rows, columns = (
        {place for place, line in lines.items() if line.hidden and not line.outline_level}
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    return Hidden(set() if ("_filterdatabase", sheet.number) in sheet.book.name_and_scope_map else rows, columns)


def _row(sheet: Any, row: int) -> Iterator[str]:
    import xlrd

    book = sheet.book
    for column, cell in enumerate(sheet.row(row)):
        value, style = cell.value, book.xf_list[cell.xf_index]
        number_format = known.format_str or "" if (known := book.format_map.get(style.format_key)) else ""
        if runs := sheet.rich_text_runlist_map.get((row, column)):
            spans = pairwise([(0, style.font_index), *runs, (len(value), 0)])
            value = "".join(_in_font(value[start:end], book.font_list[font]) for (start, font), (end, _) in spans)
        elif book.font_list[style.font_index].struck_out:
            value = ""
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        elif cell.ctype == xlrd.XL_CELL_DATE:
            value = _moment(value, number_format, book.datemode)
        yield shown(value, number_format or "General")


def _in_font(text: str, font: Any) -> str:
    return "" if font.struck_out else raised(text) if font.escapement == 1 else text


def _moment(days: float, number_format: str, date_system: Literal[0, 1]) -> object:
    from xlrd import xldate_as_datetime

    try:
        if any(elapsed in number_format.lower() for elapsed in ("[h", "[m]", "[mm]", "[s")):
            return timedelta(days)
        moment = xldate_as_datetime(days, date_system)
    except OverflowError:
        return days
    return moment.time() if 0 <= days < 1 else moment
