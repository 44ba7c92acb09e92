"""Raised, lowered and struck-out text in PowerPoint 97 files, which anydoc gives as any other.

The file has no room for marks, and may keep one byte for a letter. So each such character is swapped for a letter that
the slides do not use, and swapped back once they are text. Names and numbers are those of the specification [MS-PPT].
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, Literal, cast

from ..omissions import STRUCK
from ..symbols import lowered, raised

_STREAM = "PowerPoint Document"
_BYTES_OF_A_LETTER = {4000: 2, 4008: 1}
_STYLES, _STRING, _OBJECT, _MARGINS = 4001, 4026, 4035, 4058
_COMMENT = b"\x0f\0\xe0\x2e"  # The start of its record, which lies inside another.
# The fields that a run's mask may announce, in their order, each with its size.
_TABS, _POSITION = 0x100000, 0x80000
_PARAGRAPH_FIELDS = {
    **{0xF: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2, 0x4000: 2, 0x100: 2},
    **{0x400: 2, 0x8000: 2, _TABS: 2, 0x10000: 2, 0xE0000: 2, 0x200000: 2},
}
_CHARACTER_FIELDS = {0xFFFF: 2, 0x10000: 2, 0x200000: 2, 0x400000: 2, 0x800000: 2, 0x20000: 2, 0x40000: 4, _POSITION: 2}
# The specification leaves this bit unused. Apache POI writes a strike there, and LibreOffice shows it.
_STRIKE = 0x100

Effect = Literal["raised", "lowered", "struck"]


class OldSlides:
    """`data` is the file to hand to anydoc. `is_whole` is false if it ran out of letters."""

    def __init__(self, data: bytes) -> None:
        import olefile

        container = cast("Any", olefile.OleFileIO(file := io.BytesIO(data), write_mode=True))
        stream = bytearray(container.openstream(_STREAM).read())
        self.margins = list(_margins(stream))
        self.comments = stream.count(_COMMENT)
        self.objects = sum(kind == _OBJECT for kind, _, _ in _records(stream))
        texts = list(_texts(stream))
        used = {
            ord(letter)
            for start, end, width, _ in texts
            for letter in stream[start:end].decode("latin-1" if width == 1 else "utf-16-le", "replace")
        }
        spare = [code for code in range(0xB0, 0x100) if code not in used]
        # One letter stands for all that are struck out, and is set aside first.
        codes: dict[tuple[str, Effect], int] = {(STRUCK, "struck"): spare.pop()} if spare else {}
        self.is_whole = True
        for start, end, width, styles in texts:
            for place, effect in _effects(styles, (end - start) // width):
                own = slice(start + place * width, start + (place + 1) * width)
                letter = chr(int.from_bytes(stream[own], "little"))
                if effect == "struck" and not letter.isspace():
                    letter = STRUCK
                elif effect == "struck" or not letter.isprintable():
                    continue
                if (letter, effect) not in codes and spare:
                    codes[letter, effect] = spare.pop()
                if code := codes.get((letter, effect)):
                    stream[own] = code.to_bytes(width, "little")
                else:
                    self.is_whole = False
        container.write_stream(_STREAM, bytes(stream))
        self.data, self._meanings = file.getvalue(), {chr(code): meaning for meaning, code in codes.items()}

    def restored(self, text: str) -> str:
        def run(found: re.Match[str]) -> str:
            shown = before = text[max(found.start() - 1, 0) : found.start()]
            for effect, meanings in groupby(map(self._meanings.__getitem__, found[0]), lambda meaning: meaning[1]):
                letters = "".join(letter for letter, _ in meanings)
                shown += {"raised": raised(letters), "lowered": lowered(letters, shown), "struck": STRUCK}[effect]
            return shown[len(before) :]

        return re.sub(f"[{''.join(self._meanings)}]+", run, text) if self._meanings else text


def _texts(stream: bytearray) -> Iterator[tuple[int, int, int, bytes]]:
    """Where each text starts and ends, the bytes that a letter takes, and its styles."""
    records = [*_records(stream), (0, 0, 0)]
    for (kind, start, end), (next_kind, next_start, next_end) in pairwise(records):
        if width := _BYTES_OF_A_LETTER.get(kind):
            yield start, end, width, bytes(stream[next_start:next_end]) if next_kind == _STYLES else b""


def _margins(stream: bytearray) -> Iterator[tuple[str, str]]:
    """The texts of a slide's header and footer follow the record of their settings."""
    follows = False
    for kind, start, end in _records(stream):
        if follows and kind == _STRING:
            yield "Slide footer", stream[start:end].decode("utf-16-le", "replace")
        else:
            follows = kind == _MARGINS


def _records(stream: bytearray) -> Iterator[tuple[int, int, int]]:
    at = 0
    while at + 8 <= len(stream):
        version, kind, size = struct.unpack_from("<HHI", stream, at)
        at += 8
        if version & 0xF != 0xF:  # Otherwise it only holds the records that follow.
            yield kind, at, (at := min(at + size, len(stream)))


def _effects(styles: bytes, length: int) -> Iterator[tuple[int, Effect]]:
    """The place of each letter that has one. The runs cover one letter more than the text has."""
    at = covered = 0
    with suppress(struct.error):
        while covered <= length:
            count, _, mask = struct.unpack_from("<IHI", styles, at)
            at, covered = at + 10, covered + count
            for field in (field for field in _PARAGRAPH_FIELDS if field & mask):
                at += _PARAGRAPH_FIELDS[field] + (4 * struct.unpack_from("<H", styles, at)[0] if field == _TABS else 0)
        covered = 0
        while covered < length:
            count, mask = struct.unpack_from("<II", styles, at)
            is_struck = mask & _STRIKE and struct.unpack_from("<H", styles, at + 8)[0] & _STRIKE
            at += 8 + sum(size for field, size in _CHARACTER_FIELDS.items() if field & mask)
            height = struct.unpack_from("<h", styles, at - 2)[0] if mask & _POSITION else 0
            if is_struck or height:
                effect: Effect = "struck" if is_struck else "raised" if height > 0 else "lowered"
                for place in range(covered, min(covered + count, length)):
                    yield place, effect
            covered += count
