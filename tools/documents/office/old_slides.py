"""Raised and lowered text in PowerPoint 97 files, which anydoc sets on the line.

The file has no room for marks, and may keep one byte for a letter. So each such character is swapped for a letter that
the slides do not use, and swapped back once they are text. Names and numbers are those of the specification [MS-PPT].
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, cast

from ..symbols import lowered, raised

_STREAM = "PowerPoint Document"
_BYTES_OF_A_LETTER = {4000: 2, 4008: 1}
_STYLES, _STRING, _MARGINS = 4001, 4026, 4058
_COMMENT = b"\x0f\0\xe0\x2e"  # The start of its record, which lies inside another.
# The fields that a run's mask may announce, in their order, each with its size.
_TABS, _POSITION = 0x100000, 0x80000
_PARAGRAPH_FIELDS = {
    **{0xF: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2, 0x4000: 2, 0x100: 2},
    **{0x400: 2, 0x8000: 2, _TABS: 2, 0x10000: 2, 0xE0000: 2, 0x200000: 2},
}
_CHARACTER_FIELDS = {0xFFFF: 2, 0x10000: 2, 0x200000: 2, 0x400000: 2, 0x800000: 2, 0x20000: 2, 0x40000: 4, _POSITION: 2}


class OldSlides:
    """`data` is the file to hand to anydoc. `is_whole` is false if it ran out of letters."""

    def __init__(self, data: bytes) -> None:
        import olefile

        container = cast("Any", olefile.OleFileIO(file := io.BytesIO(data), write_mode=True))
        stream = bytearray(container.openstream(_STREAM).read())
        self.margins = list(_margins(stream))
        self.comments = stream.count(_COMMENT)
        texts = list(_texts(stream))
        used = {letter for start, end, _, _ in texts for letter in stream[start:end]}
        spare = [code for code in range(0xB0, 0x100) if code not in used]
        codes: dict[tuple[str, bool], int] = {}
        self.is_whole = True
        for start, end, width, styles in texts:
            for place, is_raised in _off_the_line(styles, (end - start) // width):
                own = slice(start + place * width, start + (place + 1) * width)
                if not (letter := chr(int.from_bytes(stream[own], "little"))).isprintable():
                    continue
                if (letter, is_raised) not in codes and spare:
                    codes[letter, is_raised] = spare.pop()
                if code := codes.get((letter, is_raised)):
                    stream[own] = code.to_bytes(width, "little")
                else:
                    self.is_whole = False
        container.write_stream(_STREAM, bytes(stream))
        self.data, self._meanings = file.getvalue(), {chr(code): meaning for meaning, code in codes.items()}

    def restored(self, text: str) -> str:
        def run(found: re.Match[str]) -> str:
            shown = before = text[max(found.start() - 1, 0) : found.start()]
            for is_raised, meanings in groupby(map(self._meanings.__getitem__, found[0]), lambda meaning: meaning[1]):
                letters = "".join(letter for letter, _ in meanings)
                shown += raised(letters) if is_raised else lowered(letters, shown)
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


def _off_the_line(styles: bytes, length: int) -> Iterator[tuple[int, bool]]:
    """The place of each such letter, and whether it is raised. The runs cover one letter more than the text has."""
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
            at += 8 + sum(size for field, size in _CHARACTER_FIELDS.items() if field & mask)
            if mask & _POSITION and (height := struct.unpack_from("<h", styles, at - 2)[0]):
                yield from ((place, height > 0) for place in range(covered, min(covered + count, length)))
            covered += count
