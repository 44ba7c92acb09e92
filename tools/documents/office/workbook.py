"""XLSX: every visible sheet, with the values that the spreadsheet last computed.

anydoc is not used for these: it refuses a sheet of a million cells, and rounds 0.004 to 0.00 as its format says.
"""

import html
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from ..document import MissingExtra, ParsedFile, Unreadable, from_pages, heading
from ..grid import Continued
from ..limits import MAX_CELLS
from ..omissions import STRUCK, marked
from ..symbols import raised
from ..tables import table_text
from .hidden import Hidden
from .margins import labelled, sheet_margin
from .package import Package, attribute, open_package
from .pictures import unread_drawings

_HOLDS_TEXT = re.compile(r"xl/(?:sharedStrings|worksheets/[^/]+)\.xml")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_NEVER_COMPUTED = re.compile(rb"</f>(?:<v\s*/>|<v></v>)?</c>")
_EMPTY_TEXT_RESULT = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<]*</f>(?:<v\s*/>|<v></v>)</c>')
_RAISED_RUN = re.compile(r'(<vertAlign val="superscript"\s*/>(?:<(?!t[ >]|/r>)[^<>]*>)*+<t(?: [^<>]*)?>)([^<&]+)')
_STRUCK_RUN = re.compile(r'(<strike(?: val="(?:1|true)")?\s*/>(?:<(?!t[ >]|/r>)[^<>]*>)*+<t(?: [^<>]*)?>)([^<]+)')
_MARGIN = re.compile(r"<(?:\w+:)?(?:odd|even|first)(Header|Footer)(?: [^<>]*)?>([^<]+)")
_FORMAT_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|[0#?][0#?,./]*(?:E[-+]0+)?|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=?|>=?)(-?[\d.]+)\]")
_HIDDEN = re.compile(r'<(?:\w+:)?(row|col)( (?=[^<>]*\bhidden="(?:1|true)")[^<>]*)')
_FILTER = re.compile(r'autoFilter ref="[A-Z]+(\d+):[A-Z]+(\d+)"[^<>]*>\s*<(?:\w+:)?filterColumn')
# Excel keeps each thread as a plain comment too, after a notice for its older versions.
_THREAD_NOTICE = re.compile(r"\A\[.*?linkid=870924", re.DOTALL)
_WIDEST_MERGE = 200
MOST_COLUMNS = 16_384
_TOO_LARGE = f"too large: a sheet is over the limit of {MAX_CELLS:,} cells"

Area = tuple[int, int, int, int]


class Workbook(NamedTuple):
    """`sheets` has the rows of each visible one, by its name, and `margins` its print header and footer."""

    title: str
    sheets: dict[str, list[list[str]]]
    unread: list[str]
    margins: dict[str, list[str]]

    def as_document(self) -> ParsedFile:
        texts = {name: table_text(rows) for name, rows in self.sheets.items()}
        tables = (
            "\n\n".join([heading(f"Sheet: {name}", 1), *self.margins[name], text])
            for name, text in texts.items()
            if text
        )
        return replace(from_pages(self.title, ["\n\n".join(tables)]), unread=tuple(self.unread))


def read_xlsx(data: bytes) -> ParsedFile:
    return open_workbook(data).as_document()


def open_workbook(data: bytes, *, with_comments: bool = True) -> Workbook:
    try:
        from openpyxl import load_workbook
        from openpyxl.utils import range_boundaries
    except ImportError as error:
        raise MissingExtra("XLSX") from error

    sheets, unread, margins = dict[str, list[list[str]]](), list[str](), dict[str, list[str]]()
    with open_package(data, "XLSX") as package:
        parts = _sheet_parts(package)
        texts = (package.read(name) for name in package.names if _HOLDS_TEXT.fullmatch(name))
        if any(b'"superscript"' in text or b"<strike" in text for text in texts):
            data = package.edited(_HOLDS_TEXT, _with_runs_as_shown)
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets:
            if sheet.sheet_state != "visible":
                unread.append(f"sheet {sheet.title} is hidden")
                continue
            xml = package.read(part := package.follow(parts[sheet.title]))
            merged: list[Any] = [range_boundaries(area.decode()) for area in _MERGED.findall(xml)]
            tables = (package.text(package.follow(name)) for name in package.linked(part, "table"))
            hidden = _hidden(text := xml.decode(errors="replace"), tables)
            printed = _MARGIN.findall(text, max(text.rfind("sheetData>"), 0))
            margins[sheet.title] = labelled(
                sheet_margin(kind == "Header", html.unescape(codes)) for kind, codes in printed
            )
            comments = dict(_comments(package, part)) if with_comments else {}
            sheets[sheet.title] = hidden.visible(with_merged(_rows(sheet), merged), comments)
            unread += hidden.named(sheet.title)
            if missing := len(_NEVER_COMPUTED.findall(xml)) - len(_EMPTY_TEXT_RESULT.findall(xml)):
                unread.append(f"sheet {sheet.title} has formulas that were never computed: {missing}")
        return Workbook(package.title(), sheets, [*unread, *unread_drawings(package)], margins)


def _sheet_parts(package: Package) -> dict[str, str]:
    links = package.links("xl/workbook.xml")
    return {
        sheet.attrib["name"]: links[link][1]
        for sheet in package.part("xl/workbook.xml").iter("sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id") and link
    }


def _hidden(xml: str, tables: Iterable[str]) -> Hidden:
    hidden = Hidden()
    filters = [(int(top), int(bottom)) for part in (xml, *tables) for top, bottom in _FILTER.findall(part)]
    # An advanced filter says only that it is on.
    is_all_filtered = not filters and attribute(xml, "filterMode") in ("1", "true")
    for kind, own in _HIDDEN.findall(xml):
        if attribute(own, "outlineLevel").strip("0"):
            continue
        if kind == "col":
            hidden.columns.update(range(int(attribute(own, "min")) - 1, min(int(attribute(own, "max")), MOST_COLUMNS)))
        elif (row := int(attribute(own, " r") or 0)) and not (is_all_filtered or any(a < row <= b for a, b in filters)):
            hidden.rows.add(row - 1)
    return hidden


def _comments(package: Package, part: str) -> Iterator[tuple[tuple[int, int], str]]:
    from openpyxl.utils import coordinate_to_tuple

    cells = 0
    names = map(package.follow, package.linked(part, "comments"))
    for comment in (one for name in names for one in package.part(name).iter("comment")):
        row, column = coordinate_to_tuple(comment.attrib["ref"].partition(":")[0])
        if max(row, cells := cells + column) > MAX_CELLS:
            raise Unreadable(_TOO_LARGE)
        yield (row - 1, column - 1), _THREAD_NOTICE.sub("", "".join(text.text or "" for text in comment.iter("t")))


def _with_runs_as_shown(_name: str, xml: str) -> str:
    return _RAISED_RUN.sub(
        lambda run: run[1] + raised(run[2]), _STRUCK_RUN.sub(lambda run: run[1] + marked(run[2], STRUCK), xml)
    )


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Many programs record a wrong size, which would cut rows off.
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row)
        if cells > MAX_CELLS:
            raise Unreadable(_TOO_LARGE)
        yield [
            ""
            if cell.value is None
            else marked(str(cell.value), STRUCK)
            if cell.font.strike
            else shown(cell.value, cell.number_format)
            for cell in row
        ]


def with_merged(rows: Iterator[list[str]], merged: list[Area]) -> Iterator[list[str]]:
    starting: defaultdict[int, list[Area]] = defaultdict(list)
    for area in merged:
        starting[area[1]].append(area)
    covering: list[tuple[Area, str]] = []
    for number, row in enumerate(rows, 1):
        covering = [(area, text) for area, text in covering if area[3] >= number]
        covering += [(area, row[area[0] - 1]) for area in starting.pop(number, []) if area[0] <= len(row)]
        # A row that only a taller cell reaches into stays empty.
        for (left, _, right, _), text in covering if any(row) else ():
            row += [""] * (left - len(row))
            row[left - 1 : right] = (
                [text, *[Continued(text)] * (right - left)] if right - left < _WIDEST_MERGE else [text]
            )
        yield row


def shown(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float, number_format: str) -> str:
    """Keeps what a format adds to a number's meaning, but not its rounding. Spreadsheets hold 15 digits."""
    sections = _sections(number_format)
    before, digits, after, scale = next((shape for test, shape in sections if _holds(test, value)), sections[0][1])
    width = len(digits) if not digits.strip("0") else 1
    return f"{'-' if value < 0 else ''}{before}{abs(value) * scale:0{width}.15g}{after}".strip()


def _holds(condition: re.Match[str] | None, value: float) -> bool:
    if condition is None:
        return True
    limit = float(condition[2])
    return (value == limit and "=" in condition[1]) or (value < limit if "<" in condition[1] else value > limit)


@lru_cache(maxsize=1000)
def _sections(number_format: str) -> list[tuple[re.Match[str] | None, tuple[str, str, str, float]]]:
    """Of each part: its condition, then the text before the digits, their pattern, the rest, the scale."""
    return [(_CONDITION.search("".join(tokens)), _shape(tokens)) for tokens in _tokens_by_section(number_format)]


def unrounded_format(number_format: str) -> str:
    """The format with room for every decimal. Those of dates, fractions and telephone numbers stay as they are."""
    sections = _tokens_by_section(number_format)
    for tokens in sections:
        places = [place for place, token in enumerate(tokens) if token[0] in "0#?"]
        if len(places) == 1 and "/" not in (digits := tokens[places[0]]) and "s" not in map(str.lower, tokens):
            if "E" in digits.upper():
                tokens[places[0]] = "General"
            else:
                whole = digits.partition(".")[0].replace(",", "").replace("?", "#")
                tokens[places[0]] = f"{whole.removesuffix('0')}0.{'#' * 12}{digits[len(digits.rstrip(',')) :]}"
    return ";".join(map("".join, sections))


def _tokens_by_section(number_format: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _FORMAT_TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _shape(tokens: list[str]) -> tuple[str, str, str, float]:
    places = [place for place, token in enumerate(tokens) if token[0] in "0#?" or token.lower() == "general"]
    # Several groups of digits make a telephone number or a fraction, which is given plainly.
    if len(places) != 1:
        return "", "", "", 1
    digits = tokens[places[0]]
    scale = 100 ** tokens.count("%") / 1000 ** (len(digits) - len(digits.rstrip(",")))
    before, after = ("".join(map(_literal, part)) for part in (tokens[: places[0]], tokens[places[0] + 1 :]))
    return before.lstrip(" +"), digits, after, scale


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return "" if token[0] in "_*@" else token.removeprefix("\\").strip('"')
