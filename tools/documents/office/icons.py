"""The icons in a word processor's lists and tables, written into its text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..icons import Icon, is_icon, words_for
from .package import attribute
from .pictures import pictures_in

_STRUCTURE = re.compile(
    r"<(?P<table>w:tbl|table:table)[ >]|</(?P<end>w:tbl|table:table)>|<(?P<row>w:tr|table:table-row)[ >]"
    r"|<(?P<cell>w:tc|table:table-cell)[ >/]"
    r"|<(?:w|text):p[ >](?P<paragraph>(?:[^<]++|<(?!/?(?:w|text):p[ >]))*+)"
)
_DRAWING = re.compile(r"<(w:drawing|w:pict|draw:frame)[ >](?:[^<]++|<(?!/?\1[ >]))*+</\1>")
_ALT = re.compile(r' (?:descr|alt|title)="([^"]+)|<svg:(?:title|desc)>([^<]+)')
_TAG = re.compile(r"<[^<>]*>")


@dataclass
class _Table:
    start: int
    row: int = 0
    column: int = 0


def with_icons(xml: str, links: dict[str, tuple[str, str]]) -> str:
    found = list(_icons(xml, links)) if _DRAWING.search(xml) else []
    pieces, done = list[str](), 0
    for (end, _), words in zip(found, words_for([icon for _, icon in found], {}), strict=True):
        if words:
            text = html.escape(words)
            is_word = not xml.endswith("</draw:frame>", 0, end)
            pieces += [xml[done:end], f'<w:t xml:space="preserve">{text}</w:t>' if is_word else text]
            done = end
    return "".join([*pieces, xml[done:]])


def _icons(xml: str, links: dict[str, tuple[str, str]]) -> Iterator[tuple[int, Icon]]:
    """Each with where it ends. Outside a table, a run of paragraphs with icons is a list, however it was typed."""
    tables, run = list[_Table](), 0
    for part in _STRUCTURE.finditer(xml):
        if part["table"]:
            tables.append(_Table(part.start()))
        elif tables and part["end"]:
            tables.pop()
        elif tables and part["row"]:
            tables[-1].row, tables[-1].column = tables[-1].row + 1, 0
        elif tables and part["cell"]:
            tables[-1].column += 1
        elif paragraph := part["paragraph"]:
            drawings = [
                (drawing, picture)
                for drawing in _DRAWING.finditer(xml, *part.span())
                for picture in pictures_in(drawing[0], links)
                if is_icon(picture)
            ]
            has_text = bool(_TAG.sub("", _DRAWING.sub("", part[0])).strip())
            run += has_text and not drawings
            for drawing, picture in drawings:
                alt = html.unescape("".join(named.groups(""))) if (named := _ALT.search(drawing[0])) else ""
                if tables:
                    table = tables[-1]
                    fills_it = table.row > 1 and table.column > 1 and not has_text
                    is_listed = table.row > 1
                    if is_listed or has_text:
                        yield drawing.end(), Icon(picture.content, table.start, part.start(), alt, is_listed, fills_it)
                elif has_text:
                    level = run, attribute(paragraph, "w:ilvl w:val")
                    yield drawing.end(), Icon(picture.content, level, part.start(), alt, "<w:numPr" in paragraph)
