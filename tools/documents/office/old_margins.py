"""The text and the pictures that anydoc passes over in RTF and Word 97 files."""

import re
import struct
from collections.abc import Callable, Iterator
from itertools import accumulate, cycle, pairwise

from ..pictures import Picture, unread_pictures
from .margins import FOOTER, HEADER, Margin
from .old_word import RTF_TOKEN, WordFile
from .pictures import stored_pictures

_TWIP = 2.54 / 1440  # in centimetres
_RTF_ASIDE = re.compile(rb"\{(?:\\\*)?\\(header|footer|annotation|fonttbl)[lrf]?(?![a-z])")
_RTF_LABELS = {b"header": HEADER, b"footer": FOOTER, b"annotation": "Comment"}
_RTF_LETTERING = re.compile(rb"\{\\sn gtextUNICODE\}\s*\{\\sv ([^{}]*)")
_RTF_PICTURE = re.compile(rb"(nonshppict\s*)?\{\\pict(.{0,4000}?)([0-9a-fA-F]{32}[^{}]*+)", re.DOTALL)

# Names and places are those of the specification [MS-DOC].
_STORY_LENGTHS_AT, _HEADERS_AT, _NOTE_SEPARATORS = 0x4C, 0xF2, 6
_STORIES = {4: "Comment", 6: "Text box", 7: "Text box"}
_OF_A_SECTION = (HEADER, HEADER, FOOTER, FOOTER, HEADER, FOOTER)
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_PICTURE_HEADER = re.compile(rb"(.{4})\x44\0[\x64\x66]\0.{20}(.{8})", re.DOTALL)
_PICTURE_STORE = b"\x07\xf0"
# A shape's properties, of six bytes each, among which is the length of its lettering. That follows the last of them.
_LETTERING = re.compile(rb"(..)\x0b\xf0..\0\0(?=((?:.{6}){0,40}?)\xc0\xc0(..)\0\0)", re.DOTALL)


def round_rtf(data: bytes, read: Callable[[bytes], str]) -> tuple[list[Margin], list[str]]:
    """Its margins, each `read` as a file of its own, and what is still unread."""
    opening = b"{\\rtf1\\ansi" + b"".join(re.findall(rb"\\(?:ansicpg|deff|uc)\d+", data[:200]))
    asides, body, at = list[tuple[str, bytes]](), list[bytes](), 0
    while found := _RTF_ASIDE.search(data, at):
        body.append(data[at : found.start()])
        at = _end_of_group(data, found.end())
        if label := _RTF_LABELS.get(found[1]):
            asides.append((label, b"{" + data[found.end() : at]))
        else:
            opening += data[found.start() : at]
    asides += (("Shape", b"{" + text + b"}") for text in _RTF_LETTERING.findall(data))
    margins = [(label, read(opening + group + b"\\par}")) for label, group in dict.fromkeys(asides)]
    return margins, unread_pictures(_rtf_pictures(b"".join([*body, data[at:]])))


def _end_of_group(data: bytes, at: int) -> int:
    depth = 1
    for token in RTF_TOKEN.finditer(data, at):
        if not (depth := depth + (token[0] == b"{") - (token[0] == b"}")):
            return token.end()
    return len(data)


def _rtf_pictures(data: bytes) -> Iterator[Picture]:
    for is_a_copy_for_older_readers, header, content in _RTF_PICTURE.findall(data):
        shape = {name: int(n) for name, n in re.findall(rb"\\pic([a-z]+)(\d{1,9})", header)}
        if not is_a_copy_for_older_readers:
            width = shape.get(b"wgoal", 0) * shape.get(b"scalex", 100) / 100 * _TWIP
            yield Picture(width, shape.get(b"hgoal", 0) * shape.get(b"scaley", 100) / 100 * _TWIP, hash(content))


def round_doc(data: bytes) -> tuple[list[Margin], list[str]]:
    """Its margins, and what is still unread."""
    file = WordFile(data)
    # Places count the halves of a character such as an emoji.
    text = re.sub("[\U00010000-\U0010ffff]", "\\g<0>\x1f", file.text())
    starts = [0, *accumulate(struct.unpack_from("<8I", file.word, _STORY_LENGTHS_AT))]
    stories = [text[start:end] for start, end in pairwise(starts)]
    places = [place for (place,) in struct.iter_unpack("<I", file.structure(_HEADERS_AT))][_NOTE_SEPARATORS:-1]
    margins = [(label, stories[2][start:end]) for label, (start, end) in zip(cycle(_OF_A_SECTION), pairwise(places))]
    margins += ((label, line) for story, label in _STORIES.items() for line in stories[story].split("\r"))
    margins += (("Shape", text) for text in _lettering(file.table))
    # A picture that floats is kept with the text, and one in a line apart from it.
    pictures = [*stored_pictures(bytes(file.word)), *_inline_pictures(file.stream("Data"))]
    return [(label, _as_printed(text)) for label, text in margins], unread_pictures(pictures)


def _lettering(table: bytes) -> Iterator[str]:
    """As in a watermark."""
    for found in _LETTERING.finditer(table):
        start = found.start(2) + 6 * (count := int.from_bytes(found[1], "little") >> 4)
        if len(found[2]) < 6 * count:
            yield table[start : start + int.from_bytes(found[3], "little")].decode("utf-16-le", "replace")


def _as_printed(text: str) -> str:
    text = _FIELD_CODE.sub("", _FIELD_CODE.sub("", text)).replace("\x07", " ").replace("\x1e", "-")
    return re.sub("[\0-\x08\x0e-\x1f]", "", text)


def _inline_pictures(data: bytes) -> Iterator[Picture]:
    for found in _PICTURE_HEADER.finditer(data):
        width, height, x, y = struct.unpack("<4H", found[2])
        own = data[found.end() : found.start() + int.from_bytes(found[1], "little")]
        if _PICTURE_STORE not in own:  # It only holds the place of a text box.
            continue
        content = next((picture.content for picture in stored_pictures(own)), found.start())
        yield Picture(width * x / 1000 * _TWIP, height * y / 1000 * _TWIP, content)
