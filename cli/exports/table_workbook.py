"""A table as XLSX: typed values with their quotes as notes, and a sheet that lists the evidence for each."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from ...evidence.verdicts import FLAGGED
from ...nodes.table.cells import as_text
from ...nodes.table.markdown import label, needs_names, note_on
from ...nodes.table.state import Cell, Row
from ...runtime.language import translate
from ...runtime.text import one_line, paragraphs
from .links import address_of, place_of
from .table import filled_columns, where_in

_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
# Each note is a drawing, of about 7 KB in memory. A larger table has its quotes in the sheet of evidence alone.
_MOST_NOTES = 20_000
_WIDTHS = range(10, 61)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?")
_DAY = re.compile(r"(19|2\d)\d\d-\d\d-\d\d")
_BOLD, _TOP = Font(name="Calibri", size=11, bold=True), Alignment(vertical="top", wrap_text=True)
_FILLS = {
    **dict.fromkeys(FLAGGED, PatternFill("solid", fgColor="FDE9A6")),
    "failed": PatternFill("solid", fgColor="F8CBC6"),
    "not_read": PatternFill("solid", fgColor="E4E2DC"),
}

Line = Sequence[Any]


class _Value(NamedTuple):
    cell: Cell
    kind: str | None
    has_note: bool


def render(output: Mapping[str, Any]) -> bytes:
    book, language = Workbook(write_only=True), output["language"]

    def say(phrase: str) -> str:
        return translate(phrase, language)

    kept = [row for row in output["rows"] if row["status"] != "excluded"]
    _add_sheet(book, say("Table"), list(_values(output, kept)), language)
    if excluded := [row for row in output["rows"] if row["status"] == "excluded"]:
        _add_sheet(book, say("Excluded"), list(_values(output, excluded)), language)
    headers = [say(header) for header in ("Row", "Column", "Value", "Verdict", "Quote", "Source", "Reason")]
    _add_sheet(book, say("Evidence"), [headers, *_evidence(output)], language)
    if output["gaps"]:
        _add_sheet(book, say("Gaps"), [[say("Gaps")], *([gap] for gap in output["gaps"])], language)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _values(output: Mapping[str, Any], rows: Sequence[Row]) -> Iterator[Line]:
    language, columns = output["language"], output["columns"]
    noted = len(output["rows"]) * len(filled_columns(output)) <= _MOST_NOTES
    first = 0 if needs_names(output["rows"]) else 1
    last = None if any(note_on(row, language) for row in rows) else -1
    yield [translate("Row", language), *columns, translate("Reason", language)][first:last]
    for row in rows:
        cells = (_Value(row["cells"][name], output["types"].get(name), noted) for name in columns)
        yield [row["row"], *cells, note_on(row, language)][first:last]


def _evidence(output: Mapping[str, Any]) -> Iterator[Line]:
    for row in output["rows"]:
        for name, cell in [*row["cells"].items(), *([("", row["condition"])] if "condition" in row else [])]:
            if cell["verdict"] != "given":
                verdict, value = label(cell["verdict"], output["language"]), _typed(cell, output["types"].get(name))
                yield [row["row"], name, value, verdict, cell["quote"], address_of(cell["url"]), cell.get("reason", "")]


def _add_sheet(book: Workbook, title: str, lines: Sequence[Line], language: str) -> None:
    sheet: Any = book.create_sheet(title)
    for number, column in enumerate(zip(*lines, strict=True), 1):
        sheet.column_dimensions[get_column_letter(number)].width = _width(column)
    sheet.freeze_panes = "B2" if len(lines[0]) > 1 else "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(lines[0]))}{len(lines)}"
    for number, line in enumerate(lines):
        cells = [_noted(sheet, one, language) if isinstance(one, _Value) else _cell(sheet, one) for one in line]
        for cell in () if number else cells:
            cell.font = _BOLD
        sheet.append(cells)


def _width(column: Iterable[Any]) -> int:
    longest = max(len(as_text(one.cell["value"]) if isinstance(one, _Value) else str(one)) for one in column)
    return min(max(longest + 4, _WIDTHS[0]), _WIDTHS[-1])


def _cell(sheet: Any, value: Any) -> Any:
    is_text = isinstance(value, str)
    cell: Any = WriteOnlyCell(sheet, (_NOT_IN_XML.sub("", value)[:_LONGEST_TEXT] or None) if is_text else value)
    cell.alignment = _TOP
    if is_text and cell.value:
        cell.data_type = "s"  # Otherwise "=1+1" would be a formula, and "#N/A" an error.
    return cell


def _noted(sheet: Any, value: _Value, language: str) -> Any:
    cell, written = value.cell, _cell(sheet, _typed(value.cell, value.kind))
    if fill := _FILLS.get(cell["verdict"]):
        written.fill = fill
    if value.has_note and cell["verdict"] != "given":
        verdict = ": ".join(filter(None, (label(cell["verdict"], language), cell.get("reason"))))
        place = ", ".join(filter(None, (place_of(cell["url"]), where_in(cell["url"]))))
        note = paragraphs(cell["quote"] and f"“{one_line(cell['quote'])}”", place, verdict)
        written.comment = Comment(_NOT_IN_XML.sub("", note), "fanfold", height=90 + len(note) // 3, width=380)
    return written


def _typed(cell: Cell, kind: str | None) -> Any:
    """The user's own values were read as text. Those that a spreadsheet would show unchanged get their type back."""
    value = cell["value"]
    if value is None or isinstance(value, bool | float):
        return value
    text = as_text(value)
    is_number = isinstance(value, int) or (cell["verdict"] == "given" and _PLAIN_NUMBER.fullmatch(text))
    if is_number and sum(map(str.isdigit, text)) <= _MOST_DIGITS:
        return float(text) if "." in text else int(text)
    try:
        return date.fromisoformat(text) if kind != "text" and _DAY.fullmatch(text) else text
    except ValueError:
        return text
