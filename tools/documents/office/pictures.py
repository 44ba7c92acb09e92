"""An Office file's drawings that are not read: charts, text boxes and pictures."""

import re
from collections.abc import Iterator

from ..pictures import Picture, stored_picture, unread_pictures
from .package import Package

_CENTIMETRES = {"": 1 / 360_000, "cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}
# Not headers, footers and slide masters, whose pictures are letterheads and backgrounds.
_PART = re.compile(r"(?:word/document\d*|ppt/slides/[^/]+|xl/drawings/[^/]+|content)\.xml")
_PICTURE = re.compile(
    r"<(?:\w+:)?pic[ >](?:[^<]++|<(?!/?(?:\w+:)?pic[ >]|(?:\w+:)?ext c))*+<(?:\w+:)?ext( c[^<>]*)"
    r"|<(?:\w+:)?ext( c[^<>]*)>\s*<(?:\w+:)?pic[ >]"
    r"|<draw:frame( [^<>]*)>\s*<draw:image"
    r"|<v:shape( [^<>]*)>\s*<v:imagedata"
)
_LENGTH = re.compile(r'[ ;":](?:c[xy]|width|height)(?:="|:)(\d{1,12}(?:\.\d+)?)(cm|mm|in|pt|)(?=[";])')
_SOURCE = re.compile(r'(?:r:embed|r:id|xlink:href)="([^"]*)"')
_SHEET_CHART = re.compile(r"xl/charts/chart[^/]*\.xml")
_OPEN_OBJECT = re.compile(r"[^/]+/content\.xml")
# Records of [MS-ODRAW] and [MS-XLS], known by their first bytes: a stored picture with its length, a chart, a text box.
_STORED_PICTURE = re.compile(
    rb"(?:[\x40\x50]\x3d\x1a|[\x60\x70]\x21\x1b|[\x20\x30]\x54\x1c|[\xa0\xb0]\x46\x1d|[\0\x10]\x6e\x1e|[\x80\x90]\x7a\x1f)"
    rb"\xf0(.{4})",
    re.DOTALL,
)
_OLD_CHART, _OLD_TEXT_BOX = b"\x09\x08\x10\0\0\x06\x20\0", b"\0\x15\0\x12\0\x06\0"


def unread_drawings(package: Package) -> list[str]:
    parts = {name: package.text(name) for name in package.names if _PART.fullmatch(name)}
    boxes = sum(
        bool(re.search(r"<a:t>\s*[^<\s]", box))
        for name, xml in parts.items()
        for box in (xml.split("txBody>")[1::2] if name.startswith("xl/") else ())
    )
    pictures = (picture for name, xml in parts.items() for picture in pictures_in(xml, package.links(name)))
    charts = sum(bool(_SHEET_CHART.fullmatch(name)) for name in package.names)
    charts += sum("<office:chart" in package.text(name) for name in package.names if _OPEN_OBJECT.fullmatch(name))
    return [*unread_pictures(pictures), *_counted(charts, boxes)]


def unread_old_drawings(data: bytes) -> list[str]:
    """In XLS and PPT, a picture goes by the size that it is stored in."""
    return [
        *unread_pictures(stored_pictures(data)),
        *_counted(data.count(_OLD_CHART), data.count(_OLD_TEXT_BOX)),
    ]


def _counted(charts: int, boxes: int) -> list[str]:
    return [f"{name}: {count}" for name, count in (("charts", charts), ("text boxes", boxes)) if count]


def stored_pictures(data: bytes) -> Iterator[Picture]:
    at = 0
    while record := _STORED_PICTURE.search(data, at):
        at, length = record.end(), int.from_bytes(record[1], "little")
        if at + length <= len(data):
            # One checksum or two, and a tag, stand before the picture's own bytes.
            yield stored_picture(data[at + (33 if record[0][0] & 0x10 else 17) : at + length])
            at += length


def pictures_in(xml: str, links: dict[str, tuple[str, str]]) -> Iterator[Picture]:
    for found in _PICTURE.finditer(xml):
        lengths = [float(number) * _CENTIMETRES[unit] for number, unit in _LENGTH.findall("".join(found.groups("")))]
        if len(lengths) == 2:
            source = _SOURCE.search(xml, found.start(), found.end() + 1000)
            yield Picture(lengths[0], lengths[1], links.get(source[1], source[1]) if source else found)
