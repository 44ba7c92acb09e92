"""Text that is struck out, as in a contract printed with its changes. A PDF only draws a line over it."""

import ctypes
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

from .layer import pdfium
from .objects import objects_on

_THICKEST = 2.5  # points
_MOST_RULES = 300
_ANY_WIDTH = 100_000


def struck_out(page: Any, text_page: Any) -> set[int]:
    """The places of such characters in the page's text."""
    struck: set[int] = set()

    # Each look goes through all the characters, and the rules of a table's row share one level.
    @cache
    def meets_text(level: float) -> bool:
        return pdfium.FPDFText_GetCharIndexAtPos(text_page.raw, 0, level, _ANY_WIDTH, 0.01) >= 0

    for left, right, level in chain(_marked_up(page), islice(_rules(page), _MOST_RULES)):
        if not meets_text(level):
            continue
        if (middle := pdfium.FPDFText_GetCharIndexAtPos(text_page.raw, (left + right) / 2, level, 8, 0.01)) < 0:
            continue
        crossed: dict[int, tuple[float, ...]] = {}
        for places in (range(middle, -1, -1), range(middle + 1, text_page.count_chars())):
            for at in places:
                box = text_page.get_charbox(at)
                if not (left - 0.5 <= (box[0] + box[2]) / 2 <= right + 0.5 and abs(box[1] - level) < 15):
                    break
                crossed[at] = box
        letters = [box for box in crossed.values() if box[3] - box[1] > 2]
        through = sum(
            bottom + 0.2 * (top - bottom) < level < top - 0.1 * (top - bottom) for _, bottom, _, top in letters
        )
        # A rule of a table or a chart reaches well beyond any text that it happens to cross.
        if through > 0.8 * len(letters) and (len(letters) > 1 or text_page.get_text_range(middle, 1).isdigit()):
            width = max(box[2] for box in letters) - min(box[0] for box in letters)
            if right - left - width < 12:
                struck.update(at for at, box in crossed.items() if box[2] > box[0])
    return struck


def _marked_up(page: Any) -> Iterator[tuple[float, float, float]]:
    """The lines that a reviewer's tool draws, which are notes on the page and no part of it."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        note, box = pdfium.FPDFPage_GetAnnot(page.raw, number), pdfium.FS_QUADPOINTSF()
        if pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for line in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
                pdfium.FPDFAnnot_GetAttachmentPoints(note, line, box)
                yield min(box.x1, box.x2), max(box.x1, box.x2), (box.y1 + box.y2 + box.y3 + box.y4) / 4
        pdfium.FPDFPage_CloseAnnot(note)


def _rules(page: Any) -> Iterator[tuple[float, float, float]]:
    """The left end, the right end and the height of each thin level line."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for item in objects_on(page, pdfium.FPDF_PAGEOBJ_PATH):
        pdfium.FPDFPageObj_GetBounds(item, left, bottom, right, top)
        if top.value - bottom.value < _THICKEST < right.value - left.value:
            yield left.value, right.value, (top.value + bottom.value) / 2
