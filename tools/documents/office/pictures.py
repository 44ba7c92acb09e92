"""The pictures of an Office file that are large enough to hold a table or a scan, which a logo is not."""

import re
from collections.abc import Iterable, Iterator

from .package import Package

Size = tuple[float, float]
"""Width and height in centimetres."""

_LEAST_AREA, _LEAST_SIDE = 40, 2.5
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


def large_pictures(sizes: Iterable[Size]) -> list[str]:
    count = sum(width * height > _LEAST_AREA and min(width, height) > _LEAST_SIDE for width, height in sizes)
    return [f"large pictures, which may hold text: {count}"] if count else []


def unread_drawings(package: Package) -> list[str]:
    parts = {name: package.text(name) for name in package.names if _PART.fullmatch(name)}
    boxes = sum(
        bool(re.search(r"<a:t>\s*[^<\s]", box))
        for name, xml in parts.items()
        for box in (xml.split("txBody>")[1::2] if name.startswith("xl/") else ())
    )
    sizes = (size for xml in parts.values() for size in _sizes(xml))
    return [*large_pictures(sizes), *([f"text boxes: {boxes}"] if boxes else [])]


def _sizes(xml: str) -> Iterator[Size]:
    for found in _PICTURE.findall(xml):
        lengths = [float(number) * _CENTIMETRES[unit] for number, unit in _LENGTH.findall("".join(found))]
        if len(lengths) == 2:
            yield lengths[0], lengths[1]
