"""The characters of a PDF's page, each with its place, its style and its link."""

import re
from collections.abc import Container, Iterator, Sequence
from ctypes import byref, c_double, c_int, create_string_buffer
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median_high
from typing import Any, NamedTuple

from ...evidence.text.words import UNSPACED
from .blocks import Run

# PDFium puts one of these in place of a hyphen at the end of a line.
_SPLIT_WORD = "\x02\ufffe"
_NARROWEST_SPACE = 0.16
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MONOSPACED = re.compile(rb"mono|courier|consol|menlo|cmtt", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|cmbx", re.IGNORECASE)
_ENDS_IN_AN_ADDRESS = re.compile(r"(?:https?://|www\.|doi:)\S*$|https?:/?$")
_REST_OF_AN_ADDRESS = re.compile(r"(?!https?:)(?:\S*[/=%_]|\S*\w[.-]\w|[^\sA-Z]+$)")


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    link: str
    bold: bool
    code: bool
    content_id: int
    """Which part of the page's tagged structure it belongs to."""

    @property
    def is_tagged(self) -> bool:
        return self.content_id >= 0


@dataclass(frozen=True)
class Line:
    glyphs: list[Glyph]
    text: str
    baseline: float
    size: float
    drawn: list[Glyph]
    """Its glyphs in the order that they were drawn, with the page's own spaces."""

    @property
    def left(self) -> float:
        return self.glyphs[0].left

    @property
    def right(self) -> float:
        return self.glyphs[-1].right

    def is_raised(self, glyph: Glyph) -> bool:
        return glyph.size < 0.9 * self.size and glyph.baseline > self.baseline + 0.12 * self.size


def read_glyphs(raw: Any, page: Any, layer: Any) -> Iterator[Glyph]:
    """`raw` is PDFium's own interface. The spaces and line ends that it makes up are left out."""
    links, x, y, font = list(_links(raw, page)), c_double(), c_double(), create_string_buffer(128)
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    for index in range(layer.count_chars()):
        code = raw.FPDFText_GetUnicode(layer, index)
        character = chr(code) if 0 < code < 0x110000 else "\ufffd"
        if character.isspace() and raw.FPDFText_IsGenerated(layer, index):
            continue
        raw.FPDFText_GetLooseCharBox(layer, index, box)
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        raw.FPDFText_GetFontInfo(layer, index, font, len(font), c_int())
        raw.FPDFText_GetMatrix(layer, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(layer, index) * complex(matrix.c, matrix.d))
        across, up = (box.left + box.right) / 2, y.value + size / 4
        link = next((url for url, x0, y0, x1, y1 in links if y0 <= up <= y1 and x0 <= across <= x1), "")
        content_id = raw.FPDFPageObj_GetMarkedContentID(raw.FPDFText_GetTextObject(layer, index))
        bold, mono = bool(_BOLD.search(font.value)), bool(_MONOSPACED.search(font.value))
        text = " " if character.isspace() else character
        yield Glyph(text, box.left, box.right, y.value, size, link, bold, mono, content_id)


def _links(raw: Any, page: Any) -> Iterator[tuple[str, float, float, float, float]]:
    position, link = c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, byref(position), byref(link)):
        action, address = raw.FPDFLink_GetAction(link), create_string_buffer(8192)
        raw.FPDFAction_GetURIPath(page.pdf, action, address, len(address))
        if not address.value:
            raw.FPDFAction_GetFilePath(action, address, len(address))
        if not (url := address.value.decode(errors="replace")):
            continue
        # A link that wraps has a quadrilateral for each line, and a rectangle around them all.
        areas: list[tuple[float, float, float, float]] = []
        for index in range(raw.FPDFLink_CountQuadPoints(link)):
            raw.FPDFLink_GetQuadPoints(link, index, quad := raw.FS_QUADPOINTSF())
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            areas.append((min(xs), min(ys), max(xs), max(ys)))
        raw.FPDFLink_GetAnnotRect(link, box := raw.FS_RECTF())
        whole = (box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top))
        yield from ((url, *area) for area in areas or [whole])


def lines_of(glyphs: Sequence[Glyph]) -> list[Line]:
    rows: list[list[Glyph]] = []
    for glyph in glyphs:
        if rows and abs(glyph.baseline - rows[-1][-1].baseline) < 0.75 * max(glyph.size, rows[-1][-1].size):
            rows[-1].append(glyph)
        elif glyph.text != " ":
            rows.append([glyph])
    return [_line(row) for row in rows]


def _line(row: list[Glyph]) -> Line:
    drawn = list(row)
    # Characters from a second font may be drawn after the rest of their line.
    if not any(_RIGHT_TO_LEFT.match(glyph.text) for glyph in row):
        row.sort(key=lambda glyph: glyph.left + glyph.right)
    glyphs: list[Glyph] = []
    after_a_space = False
    for glyph in row:
        if glyph.text != " ":
            if glyphs and (after_a_space or _is_a_gap(glyphs[-1], glyph)):
                glyphs.append(_space(glyphs[-1], glyph))
            glyphs.append(glyph)
        after_a_space = glyph.text == " "
    size = max(glyph.size for glyph in glyphs)
    baseline = median_high(glyph.baseline for glyph in glyphs if glyph.size >= 0.95 * size)
    return Line(glyphs, "".join(glyph.text for glyph in glyphs), baseline, size, drawn)


def _is_a_gap(before: Glyph, after: Glyph) -> bool:
    is_padded = UNSPACED.search(before.text + after.text) or (before.is_tagged and before.code != after.code)
    narrowest = 0.5 if is_padded else _NARROWEST_SPACE
    return max(after.left - before.right, before.left - after.right) > narrowest * max(before.size, after.size)


def _space(before: Glyph, after: Glyph) -> Glyph:
    """It has only the style that both of its neighbours have."""
    link, bold, code = (
        before.link if before.link == after.link else "",
        before.bold and after.bold,
        before.code and after.code,
    )
    return max(before, after, key=lambda glyph: glyph.size)._replace(text=" ", link=link, bold=bold, code=code)


def runs_of(lines: Sequence[Line], breaks: Container[int] = ()) -> list[Run]:
    """The lines as running text, with words and addresses that were split put together again.

    `breaks` has the places of the lines that the writer began anew.
    """
    runs: list[Run] = []
    address = ""
    for place, (line, following) in enumerate(zip_longest(lines, lines[1:]), 1):
        for glyph in line.glyphs:
            runs.append(Run(glyph.text, glyph.link, line.is_raised(glyph), glyph.bold, glyph.code))
        if following is None:
            break
        address = found[0] if (found := _ENDS_IN_AN_ADDRESS.search(address + line.text)) else ""
        if not (address and _REST_OF_AN_ADDRESS.match(following.text)):
            address = ""
        last, first = line.glyphs[-1], following.glyphs[0]
        if place in breaks and not address:
            runs.append(Run("\n"))
        elif last.text in _SPLIT_WORD and first.text.islower() and not (address or last.code or last.is_tagged):
            runs.pop()  # The programs that tag their PDFs seldom split words, so there a hyphen is the word's own.
        elif not (
            address or last.text in f"-/{_SPLIT_WORD}" or UNSPACED.match(last.text) or UNSPACED.match(first.text)
        ):
            space = _space(last, first)
            runs.append(Run(" ", space.link, bold=space.bold, code=space.code))
    return [Run("-", run.link, bold=run.bold, code=run.code) if run.text in _SPLIT_WORD else run for run in runs]
