"""Struck-out and raised text in XLSB cells, whose fonts anydoc does not look at."""

import struct
from collections.abc import Iterable, Iterator
from itertools import dropwhile, pairwise

from ..omissions import STRUCK, marked
from ..symbols import raised
from .package import Package
from .xlsb_records import Record, records_in

_SHARED_TEXT, _FONT, _STYLE, _START_OF_CELL_STYLES = 19, 43, 47, 617
_TEXT_CELL, _SHARED_CELL, _TEXT_FORMULA, _RICH_CELL = 6, 7, 8, 62
_CELLS = {*range(2, 12), _RICH_CELL}
_STRIKE, _SUPERSCRIPT = 8, 1


class Fonts:
    def __init__(self, package: Package) -> None:
        styles = list(_records_of(package, "xl/styles.bin"))
        fonts = [body for kind, body in styles if kind == _FONT]
        self._struck = {number for number, font in enumerate(fonts) if font[2] & _STRIKE}
        self._raised = {number for number, font in enumerate(fonts) if font[6] == _SUPERSCRIPT}
        of_cells = dropwhile(lambda record: record[0] != _START_OF_CELL_STYLES, styles)
        self._by_style = dict(
            enumerate(int.from_bytes(body[4:6], "little") for kind, body in of_cells if kind == _STYLE)
        )
        shared = _records_of(package, "xl/sharedStrings.bin") if self._struck or self._raised else ()
        self._shared = [body for kind, body in shared if kind == _SHARED_TEXT]

    def shown(self, sheet: Iterable[Record]) -> Iterable[Record]:
        """A cell whose meaning a font changes becomes plain text."""
        return (
            (self._cell(*one) if one[0] in _CELLS else one for one in sheet) if self._struck or self._raised else sheet
        )

    def _cell(self, kind: int, body: bytes) -> Record:
        font = self._by_style.get(int.from_bytes(body[4:7], "little"), 0)
        if kind == _SHARED_CELL:
            text = self._in_fonts(self._shared[int.from_bytes(body[8:12], "little")], font)
        elif kind in (_RICH_CELL, _TEXT_CELL, _TEXT_FORMULA):
            text = self._in_fonts(body[8:] if kind == _RICH_CELL else b"\0" + body[8:], font)
        else:
            text = STRUCK if font in self._struck else None
        if text is None:
            return kind, body
        letters = text.encode("utf-16-le")
        return _TEXT_CELL, body[:8] + struct.pack("<I", len(letters) // 2) + letters

    def _in_fonts(self, rich: bytes, cell_font: int) -> str | None:
        """None if they change nothing. The text is followed by where each run starts, and its font."""
        flags, length = struct.unpack_from("<BI", rich)
        letters, rest = rich[5 : 5 + 2 * length], rich[5 + 2 * length :]
        count = int.from_bytes(rest[:4], "little") if flags & 1 else 0
        runs = [(0, cell_font), *struct.iter_unpack("<HH", rest[4 : 4 + 4 * count])]
        if not any(font in self._struck or font in self._raised for _, font in runs):
            return None
        return "".join(
            self._in_font(letters[2 * start : 2 * end].decode("utf-16-le", "replace"), font)
            for (start, font), (end, _) in pairwise([*runs, (length, 0)])
        )

    def _in_font(self, text: str, font: int) -> str:
        return marked(text, STRUCK) if font in self._struck else raised(text) if text and font in self._raised else text


def _records_of(package: Package, name: str) -> Iterator[Record]:
    return records_in(package.read(name) if name in package.names else b"")
