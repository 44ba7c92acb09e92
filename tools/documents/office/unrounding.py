"""ODS and XLSB files with all the digits of their numbers. anydoc gives a cell as it is displayed: 0.004 as 0.00."""

import html
import re
import struct
from collections.abc import Iterator, Mapping
from itertools import pairwise

from ..omissions import STRUCK
from .margins import labelled, sheet_margin
from .open_sheet import COMMENT, VALUE, as_seen
from .package import Package, attribute
from .workbook import MOST_COLUMNS, unrounded_format
from .xlsb_fonts import Fonts
from .xlsb_records import Record, joined, records_in

_OPEN_PART = re.compile(
    r"<table:(table|table-column|table-row|covered-table-cell|table-cell)(?=[ />])([^<>]*)>"
    r"(?:(?<!/>)((?:[^<]++|<(?!/?table:))*+))?"
)
_OPEN_SHEET = re.compile(r"<table:table (?:[^<]++|<(?!/?table:table[ >]))*+</table:table>")
_HIDDEN_STYLE = re.compile(r'<style:style\b([^<>]*)>\s*<style:table-properties\b[^<>]*table:display="false"')
_OPEN_FORMAT = re.compile(r"<number:\w+-style\b((?:[^<]++|<(?!/?number:\w+-style\b))*+)")
_LAST_PARAGRAPH = re.compile(r"<text:p(?: [^<>]*)?>((?:[^<]++|<(?!/?text:p\b))*+)</text:p>\s*$")
_ONE_NUMBER = re.compile(r"(\D*?)([.,]?\d(?:[\d.,'’\s]*\d)?(?:E[-+]?\d+)?)(\D*|\s*[^\W\d]\S*)")

# Record types and built-in formats, as [MS-XLSB] numbers them.
_FORMAT, _CELL_STYLE, _SHEET, _START_OF_STYLES = 44, 47, 156, 278
_ROW, _COLUMNS, _FILTER_RANGE, _FILTER, _MARGINS = 0, 60, 161, 163, 479
# The byte and the bit that hide it, and the byte that has its depth in groups.
_HIDDEN_BITS = {_ROW: (11, 16, 11), _COLUMNS: (16, 1, 17)}
_PLAIN_NUMBERS, _PERCENTAGES = (1, 2, 3, 4, 11, 37, 38, 39, 40, 48), (9, 10)


def hidden_sheets(package: Package) -> Iterator[str]:
    """Their names, in a file of either format."""
    if "xl/workbook.bin" in package.names:
        for kind, body in records_in(package.read("xl/workbook.bin")):
            if kind == _SHEET and body[0]:
                yield body[16 + 2 * int.from_bytes(body[8:12], "little") :].decode("utf-16-le")
    for sheet in _hidden_open_sheets(package.text("content.xml")):
        yield html.unescape(attribute(sheet, "table:name"))


def _hidden_open_sheets(xml: str) -> list[str]:
    hidden = {attribute(style, "style:name") for style in _HIDDEN_STYLE.findall(xml)}
    return (
        [sheet for sheet in _OPEN_SHEET.findall(xml) if attribute(sheet, "table:style-name") in hidden]
        if hidden
        else []
    )


def is_struck(style: str) -> bool:
    line = attribute(style, "style:text-line-through-style") or attribute(style, "style:text-line-through-type")
    return line not in ("", "none")


def with_true_cells(xml: str, styles: Mapping[str, str], all_xml: str, unread: list[str]) -> str:
    """An ODS file's XML with its numbers unrounded, and without what is hidden or struck out."""
    for sheet in _hidden_open_sheets(xml):
        xml = xml.replace(sheet, "")
    formats = {attribute(found, "style:name"): found for found in _OPEN_FORMAT.findall(all_xml)}
    of_columns, of_row, column = list[str](), "", 0

    def part(found: re.Match[str]) -> str:
        nonlocal of_columns, of_row, column
        kind, own, content = found[1], found[2], found[3] or ""
        count = min(int(attribute(own, "table:number-columns-repeated") or 1), MOST_COLUMNS)
        if kind == "table":
            of_columns = []
        elif kind == "table-column":
            of_columns += [attribute(own, "table:default-cell-style-name")] * min(count, MOST_COLUMNS - len(of_columns))
        elif kind == "table-row":
            of_row, column = attribute(own, "table:default-cell-style-name"), 0
        else:
            name = attribute(own, "table:style-name") or of_row or "".join(of_columns[column : column + 1])
            column += count
            style = styles.get(name, "")
            style += styles.get(attribute(style, "style:parent-style-name"), "")
            if "<text:p" in content and is_struck(style):
                comment = "".join(COMMENT.findall(content))
                return f"<table:{kind}{VALUE.sub('', own)}>{comment}<text:p>{STRUCK}</text:p>"
            if (value := attribute(own, "office:value")) and (shown := _LAST_PARAGRAPH.search(content)):
                factor = attribute(formats.get(attribute(style, "style:data-style-name"), ""), "number:display-factor")
                scale = 100 if attribute(own, "office:value-type") == "percentage" else 1 / float(factor or 1)
                text = _in_place_of(re.sub("<[^<>]*>", " ", shown[1]), float(value) * scale)
                return f"<table:{kind}{own}>{content[: shown.start()]}<text:p>{text}</text:p>"
        return found[0]

    return _OPEN_SHEET.sub(lambda sheet: as_seen(sheet[0], unread), _OPEN_PART.sub(part, xml))


def _in_place_of(shown: str, value: float) -> str:
    """The currency and the unit stay, as do the zeros that lead a code."""
    if not (parts := _ONE_NUMBER.fullmatch(shown)):
        return f"{value:.15g}" if "/" in shown else shown
    before, digits, after = parts.groups()
    if value < 0:
        before, after = "-" + re.sub("[-−(]", "", before).lstrip(), after.rstrip(" )-")
    return f"{before}{abs(value):0{len(digits) if digits.isdecimal() else 1}.15g}{after}"


def repaired_xlsb(package: Package, unread: list[str]) -> bytes:
    tables = (package.read(name) for name in package.names if name.startswith("xl/tables/table"))
    filtered = [rows for table in tables for rows in _filtered(table)]
    unread += ["comments: save it as XLSX"] if any(name.startswith("xl/comments") for name in package.names) else []

    fonts = Fonts(package)

    def part(name: str, text: str) -> str:
        data = text.encode(errors="surrogateescape")
        records = _unrounded_styles(data) if name == "xl/styles.bin" else fonts.shown(_unfolded(data, filtered, unread))
        return joined(records).decode(errors="surrogateescape")

    return package.edited(re.compile(r"xl/(?:styles|worksheets/sheet\d+)\.bin"), part)


def _filtered(part: bytes) -> Iterator[range]:
    """The rows under each filter that has a condition."""
    for (kind, body), (next_kind, _) in pairwise(one for one in records_in(part) if one[0] in (_FILTER_RANGE, _FILTER)):
        if (kind, next_kind) == (_FILTER_RANGE, _FILTER):
            top, bottom = struct.unpack_from("<II", body)
            yield range(top + 1, bottom + 1)


def _has_margins(body: bytes) -> bool:
    """After the flags come six texts, each behind its length."""
    texts = re.split("[\0-\u0100]\0|\uffff+", body[2:].decode("utf-16-le", "replace"))
    return bool(labelled(sheet_margin(True, codes) for codes in texts))


def _unfolded(sheet: bytes, filtered: list[range], unread: list[str]) -> Iterator[Record]:
    """anydoc leaves out every row and column that is out of view, those in a group or under a filter too."""
    filtered = [*filtered, *_filtered(sheet)]
    for kind, body in records_in(sheet):
        if kind == _MARGINS and _has_margins(body):
            unread.append("print headers and footers: save it as XLSX")
        if kind in _HIDDEN_BITS and body[(bits := _HIDDEN_BITS[kind])[0]] & bits[1]:
            at, hidden, level_at = bits
            if body[level_at] & 7 or (
                kind == _ROW and any(int.from_bytes(body[:4], "little") in rows for rows in filtered)
            ):
                yield kind, body[:at] + bytes([body[at] ^ hidden]) + body[at + 1 :]
                continue
            unread.append("hidden rows" if kind == _ROW else "hidden columns")
        yield kind, body


def _unrounded_styles(data: bytes) -> Iterator[Record]:
    def format_record(number: int, code: str) -> Record:
        text = unrounded_format(code).encode("utf-16-le")
        return _FORMAT, struct.pack("<HI", number, len(text) // 2) + text

    for kind, body in records_in(data):
        if kind == _FORMAT:
            yield format_record(int.from_bytes(body[:2], "little"), body[6:].decode("utf-16-le"))
        elif kind == _CELL_STYLE and int.from_bytes(body[2:4], "little") in _PLAIN_NUMBERS:
            yield kind, body[:2] + bytes(2) + body[4:]
        else:
            yield kind, body
        if kind == _START_OF_STYLES:
            yield from (format_record(number, "0%") for number in _PERCENTAGES)
