"""XLS, read by xlrd and shown as XLSX is."""

import io
import struct
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import Any, Literal

from ..document import Encrypted, ParsedFile
from ..omissions import STRUCK, marked
from ..symbols import raised
from .hidden import Hidden
from .margins import Margin, labelled, sheet_margin
from .package import refuse_encrypted, unless_damaged
from .pictures import unread_old_drawings
from .workbook import Workbook, shown, with_merged

# Record types, as [MS-XLS] numbers them.
_HEADER, _FOOTER, _SHEET, _FILTER_IS_ON = 0x14, 0x15, 0x85, 0x9B


def read_xls(data: bytes) -> ParsedFile:
    import xlrd.biffh

    refuse_encrypted(data)
    sheets, unread, margins = dict[str, list[list[str]]](), list[str](), dict[str, list[str]]()
    with unless_damaged("XLS"):
        try:
            book: Any = xlrd.open_workbook(
                file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True, on_demand=True
            )
        except xlrd.biffh.XLRDError as error:
            if "encrypted" in str(error):
                raise Encrypted from error
            raise
        records = _passed_over(book)
        for sheet in book.sheets():
            if sheet.visibility:
                unread.append(f"sheet {sheet.name} is hidden")
                continue
            merged = [(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
            rows = with_merged((list(_row(sheet, row)) for row in range(sheet.nrows)), merged)
            comments = {place: note.text for place, note in sheet.cell_note_map.items()}
            own = records.get(sheet.number, {})
            margins[sheet.name] = labelled(
                _margin(book, kind, own[kind]) for kind in (_HEADER, _FOOTER) if own.get(kind)
            )
            sheets[sheet.name] = (hidden := _hidden(sheet, _FILTER_IS_ON in own)).visible(rows, comments)
            unread += hidden.named(sheet.name)
    return Workbook("", sheets, [*unread, *unread_old_drawings(data)], margins).as_document()


def _passed_over(book: Any) -> dict[int, dict[int, bytes]]:
    """The records that xlrd does not read, by their sheet's number and their type."""
    stream, at, sheet = book.mem or b"", book.base, -1
    starts, records = dict[int, int](), dict[int, dict[int, bytes]]()
    while at + 4 <= min(len(stream), book.base + book.stream_len):
        kind, size = struct.unpack_from("<HH", stream, at)
        sheet, body = starts.get(at - book.base, sheet), stream[at + 4 : (at := at + 4 + size)]
        if kind == _SHEET and body[5:6] == b"\0":  # not a chart or a macro
            starts[int.from_bytes(body[:4], "little")] = len(starts)
        elif kind in (_HEADER, _FOOTER, _FILTER_IS_ON):
            records.setdefault(sheet, {}).setdefault(kind, body)
    return records


def _margin(book: Any, kind: int, body: bytes) -> Margin:
    if book.biff_version < 80:
        return sheet_margin(kind == _HEADER, body[1:].decode(book.encoding, "replace"))
    return sheet_margin(kind == _HEADER, body[3:].decode("utf-16-le" if body[2:3] == b"\1" else "latin-1", "replace"))


def _hidden(sheet: Any, is_filtered: bool) -> Hidden:
    from xlrd.biffh import XLRDError

    rows, columns = (
        {place for place, line in lines.items() if line.hidden and not line.outline_level}
        for lines in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    if is_filtered:
        try:
            _, top, bottom, _, _ = sheet.book.name_and_scope_map["_filterdatabase", sheet.number].area2d(clipped=False)
        except (KeyError, XLRDError):  # A filter that names no range may hide any row.
            top, bottom = -1, sheet.nrows
        rows = {row for row in rows if not top < row < bottom}
    return Hidden(rows, columns)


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
            value = marked(str(value), STRUCK)
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        elif cell.ctype == xlrd.XL_CELL_DATE:
            value = _moment(value, number_format, book.datemode)
        yield shown(value, number_format or "General")


def _in_font(text: str, font: Any) -> str:
    return marked(text, STRUCK) if font.struck_out else raised(text) if font.escapement == 1 else text


def _moment(days: float, number_format: str, date_system: Literal[0, 1]) -> object:
    from xlrd import xldate_as_datetime

    try:
        if any(elapsed in number_format.lower() for elapsed in ("[h", "[m]", "[mm]", "[s")):
            return timedelta(days)
        moment = xldate_as_datetime(days, date_system)
    except OverflowError:
        return days
    return moment.time() if 0 <= days < 1 else moment
