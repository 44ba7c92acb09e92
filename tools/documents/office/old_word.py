"""The same repairs for RTF and Word 97 files, where anydoc would also keep text that was deleted with tracking.

Neither has room for marks round an exponent, so raised text is handed over as struck out, once what was
really struck out has been replaced by its mark.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, cast

from ..omissions import HIDDEN, STRUCK, marked
from ..symbols import in_font, is_symbol_font

RTF_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?|\\'(?P<code>[0-9a-fA-F]{2})"
    rb"|\\.|[{}]|[\r\n]++|(?P<text>[^\\{}\r\n]++)",
    re.DOTALL,
)
_RTF_FONT = re.compile(rb"\{\\f(\d+)(?:\\\w++ ?|\{[^{}]{0,200}\})*+([^\\{};]{1,60})")
_RTF_SYMBOL_FIELD = re.compile(
    rb'\{\\field\{\\\*\\fldinst[^"]{0,200}?SYMBOL (\d+) \\\\f "([^"]{1,40})"'
    rb"[^{}]{0,100}\}{1,2}\{\\fldrslt[^{}]{0,100}\}\}"
)


@dataclass(frozen=True)
class _RtfStyle:
    font: str = ""
    deleted: bool = False
    struck: bool = False
    hidden: bool = False


def repaired_rtf(data: bytes) -> bytes:
    fonts = {number: name.decode("latin-1") for number, name in _RTF_FONT.findall(data)}
    data = _RTF_SYMBOL_FIELD.sub(lambda field: _rtf_text(in_font(chr(int(field[1])), field[2].decode("latin-1"))), data)
    styles, pieces, position = [_RtfStyle()], list[bytes](), 0
    while token := RTF_TOKEN.match(data, position):
        piece, position, style = token[0], token.end(), styles[-1]
        word, number = token["word"], token["number"]
        if piece == b"{":
            styles.append(style)
        elif piece == b"}" and len(styles) > 1:
            styles.pop()
        elif word == b"bin":
            piece += data[position : position + max(0, int(number or 0))]
            position = token.start() + len(piece)
        elif word == b"plain":
            styles[-1] = _RtfStyle()
        elif word == b"f" and not token.string.startswith(b"\\f", position):
            styles[-1] = replace(style, font=fonts.get(number, ""))
        elif word == b"deleted":
            styles[-1] = replace(style, deleted=number != b"0")
        elif word == b"v":
            styles[-1] = replace(style, hidden=number != b"0")
        elif word in (b"strike", b"striked"):
            styles[-1], piece = replace(style, struck=number != b"0"), b"{}"
        elif word in (b"super", b"up", b"nosupersub"):
            piece = b"\\strike0 " if word == b"nosupersub" or number == b"0" else b"\\strike "
        elif (token["text"] or token["code"] or word == b"u") and (style.deleted or style.struck or style.hidden):
            piece = (
                b"{}"
                if style.deleted
                else _rtf_text(marked(piece.decode("latin-1"), HIDDEN if style.hidden else STRUCK))
            )
        elif is_symbol_font(style.font):
            if word == b"u" and number:
                piece = b"\\u%d " % _signed(ord(in_font(chr(int(number) % 0x10000), style.font)))
                if fallback := re.compile(rb"\\'..|[^\\{}]").match(data, position):
                    piece, position = piece + b"?", fallback.end()
            elif text := token["text"] or bytes.fromhex((token["code"] or b"").decode()):
                piece = _rtf_text(in_font(text.decode("latin-1"), style.font))
        pieces.append(piece)
    return b"".join(pieces)


def _rtf_text(text: str) -> bytes:
    return b"{\\uc1" + b"".join(b"\\u%d?" % _signed(ord(character)) for character in text) + b"}"


def _signed(code: int) -> int:
    return -3 if code > 0xFFFF else code - 0x10000 if code > 0x7FFF else code  # -3 is the replacement character


# Names and places are those of the specification [MS-DOC].
_INSERTED, _HIDDEN = 0x0801, 0x083C
_DELETED, _STRUCK, _DOUBLE_STRUCK, _SCRIPT, _SYMBOL, _FONT = 0x0800, 0x0837, 0x2A53, 0x2A48, 0x6A09, 0x4A4F
_FLAGS_AT, _RUN_PAGES_AT, _FONTS_AT, _PIECES_AT = 0x0A, 0xFA, 0x112, 0x1A2
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE_BYTES = 512
_ONE_BYTE_TEXT = 0x40000000
_OPTIONAL_HYPHEN = "\x1f"


class WordFile:
    """`table` is empty if the file is encrypted, or older than Word 97: anydoc says so."""

    def __init__(self, data: bytes) -> None:
        import olefile

        self._file = io.BytesIO(data)
        self._container = cast("Any", olefile.OleFileIO(self._file, write_mode=True))
        self.word = bytearray(self.stream("WordDocument"))
        (flags,) = struct.unpack_from("<H", self.word, _FLAGS_AT)
        self.table = b"" if flags & 0x100 else self.stream("1Table" if flags & 0x200 else "0Table")

    def stream(self, name: str) -> bytes:
        return self._container.openstream(name).read() if self._container.exists(name) else b""

    def structure(self, at: int) -> bytes:
        start, size = struct.unpack_from("<II", self.word, at)
        return self.table[start : start + size]

    def pieces(self) -> Iterator[tuple[int, int, str]]:
        """Where each piece of the text starts and ends, and its encoding."""
        pieces, at = self.structure(_PIECES_AT), 0
        while pieces[at] == 1:
            at += 3 + struct.unpack_from("<H", pieces, at + 1)[0]
        count = (struct.unpack_from("<I", pieces, at + 1)[0] - 4) // 12
        for number, (first, last) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", pieces, at + 5))):
            (place,) = struct.unpack_from("<I", pieces, at + 5 + 4 * (count + 1) + 8 * number + 2)
            if place & _ONE_BYTE_TEXT:
                yield (start := (place - _ONE_BYTE_TEXT) // 2), start + last - first, "cp1252"
            else:
                yield place, place + 2 * (last - first), "utf-16-le"

    def text(self) -> str:
        return "".join(self.word[start:end].decode(codec, "replace") for start, end, codec in self.pieces())

    def saved(self) -> bytes:
        self._container.write_stream("WordDocument", bytes(self.word))
        return self._file.getvalue()


def repaired_doc(data: bytes) -> tuple[bytes, dict[int, str]]:
    """Also how to translate the text that is read from it."""
    if not (file := WordFile(data)).table:
        return data, {}
    # Text of one byte to a letter has no room for the marks, so letters that the file does not use stand in for them.
    spare = sorted(set(map(chr, range(0xC0, 0x100))) - set(file.text()) - {"×", "÷"}) or ["¸", "¨"]
    stand_ins = {STRUCK: spare[0], HIDDEN: spare[-1]}
    word, fonts = file.word, list(_font_names(file.structure(_FONTS_AT)))
    narrow = [(first, last) for first, last, codec in file.pieces() if codec == "cp1252"]
    for start, end, properties in list(_runs(word, file.structure(_RUN_PAGES_AT))):
        codec = "cp1252" if any(first <= start < last for first, last in narrow) else "utf-16-le"
        text = stored = word[start:end].decode(codec, "replace")
        on = {
            name
            for name in properties.keys() & {_DELETED, _STRUCK, _DOUBLE_STRUCK, _HIDDEN}
            if properties[name][0][0] & 1
        }
        if _DELETED in on:
            text = re.sub("[^\0-\x1f]", _OPTIONAL_HYPHEN, text)
        elif on:
            text = re.sub("[^\0- ]", stand_ins[HIDDEN if _HIDDEN in on else STRUCK], text)
        elif _SYMBOL in properties:
            font, code = struct.unpack("<HH", properties[_SYMBOL][0])
            text = text.replace("(", in_font(chr(code), fonts[font]))
        elif _FONT in properties:
            text = in_font(text, fonts[struct.unpack("<H", properties[_FONT][0])[0]])
        if text != stored:
            narrowed = text.replace("−", "-") if codec == "cp1252" else text
            word[start:end] = narrowed.encode(codec, "replace").ljust(end - start, b"\0")[: end - start]
        if _SCRIPT in properties and properties[_SCRIPT][0] == b"\1":
            struct.pack_into("<H", word, properties[_SCRIPT][1], _STRUCK)
    return file.saved(), {ord(letter): mark for mark, letter in stand_ins.items()}


def doc_has_tracked_changes(data: bytes) -> bool:
    if not (file := WordFile(data)).table:
        return False
    runs = (properties for _, _, properties in _runs(file.word, file.structure(_RUN_PAGES_AT)))
    return any(run[name][0][0] & 1 for run in runs for name in run.keys() & {_DELETED, _INSERTED})


def _runs(word: bytearray, pages: bytes) -> Iterator[tuple[int, int, dict[int, tuple[bytes, int]]]]:
    """Where each formatted run starts and ends, and its properties, each with its value and its place."""
    count = (len(pages) - 4) // 8
    for number in struct.unpack_from(f"<{count}I", pages, 4 * (count + 1)):
        page: int = (number & 0x3FFFFF) * _PAGE_BYTES
        runs = word[page + _PAGE_BYTES - 1]
        for run, (start, end) in enumerate(pairwise(struct.unpack_from(f"<{runs + 1}I", word, page))):
            if not (offset := 2 * word[page + 4 * (runs + 1) + run]):
                continue
            at, stop = page + offset + 1, page + offset + 1 + word[page + offset]
            properties: dict[int, tuple[bytes, int]] = {}
            while at + 2 < stop:
                (name,) = struct.unpack_from("<H", word, at)
                size = _OPERAND_BYTES[name >> 13] or word[at + 2] + 1
                properties[name] = bytes(word[at + 2 : at + 2 + size]), at
                at += 2 + size
            yield start, end, properties


def _font_names(table: bytes) -> Iterator[str]:
    at = 4
    while at < len(table):
        yield table[at + 40 : at + 1 + table[at]].decode("utf-16-le", "replace").partition("\0")[0]
        at += 1 + table[at]
