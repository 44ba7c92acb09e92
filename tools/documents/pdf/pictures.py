"""The pictures on a page of text, which may say what the text does not."""

import ctypes
import math
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix

from ..icons import is_icon
from ..pictures import Picture
from .layer import Box, pdfium
from .objects import objects_on

_POINTS_IN_A_CM = 72 / 2.54
_TOP_MARGIN = 1.8 * _POINTS_IN_A_CM
_DEEPEST_GROUP = 15
_SAMPLED_CHARACTERS = 9
_MAY_SHOW_ONE = (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM)


class Pictures(NamedTuple):
    """If they fill the page, `backdrop` is a checksum of them, by which a background is known on other pages."""

    shown: list[Picture]
    backdrop: int | None = None


def pictures_on(page: Any, text_page: Any, longest_stamp: int) -> Pictures:
    """Not the scan that the page's own text was read from."""
    images = list(_images(objects_on(page, *_MAY_SHOW_ONE), PdfMatrix(), 0))
    margin = page.get_cropbox()[3] - _TOP_MARGIN if images and not page.get_rotation() else math.inf
    areas, most_of_the_page = [x * y for _, x, y, _ in images], 0.8 * math.prod(page.get_size())
    fills_the_page = sum(areas) > most_of_the_page
    # A stamp in the margin may be drawn first too.
    may_be_covered = max(areas, default=0) > most_of_the_page and text_page.count_chars() > longest_stamp
    if fills_the_page and (_is_invisible(text_page) or (may_be_covered and _lies_under_a_picture(page))):
        return Pictures([])
    shown = [
        Picture(x / _POINTS_IN_A_CM, y / _POINTS_IN_A_CM, _checksum(image), _top(matrix) > margin)
        for image, x, y, matrix in images
    ]
    return Pictures(shown, sum(hash(picture.content) for picture in shown) if fills_the_page else None)


def icons_on(page: Any) -> Iterator[tuple[int, Box]]:
    """Each with its checksum."""
    for image, x, y, matrix in _images(objects_on(page, *_MAY_SHOW_ONE), PdfMatrix(), 0):
        if is_icon(Picture(x / _POINTS_IN_A_CM, y / _POINTS_IN_A_CM, None)):
            yield _checksum(image), matrix.on_rect(0, 0, 1, 1)


def _images(items: Iterable[Any], outer: Any, depth: int) -> Iterator[tuple[Any, float, float, Any]]:
    """Each with its width, height and matrix on the page, which every group round it has a part in."""
    for item in items:
        if (kind := pdfium.FPDFPageObj_GetType(item)) not in _MAY_SHOW_ONE:
            continue
        pdfium.FPDFPageObj_GetMatrix(item, own := pdfium.FS_MATRIX())
        matrix: Any = PdfMatrix.from_raw(own).multiply(outer)  # pyright: ignore[reportUnknownMemberType]
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            yield (
                item,
                math.hypot(matrix.a, matrix.b),
                math.hypot(matrix.c, matrix.d),
                matrix,
            )
        elif depth < _DEEPEST_GROUP:
            members = (pdfium.FPDFFormObj_GetObject(item, at) for at in range(pdfium.FPDFFormObj_CountObjects(item)))
            yield from _images(members, matrix, depth + 1)


def _top(matrix: Any) -> float:
    return matrix.f + max(matrix.b, 0) + max(matrix.d, 0)


def _is_invisible(text_page: Any) -> bool:
    """As OCR programs write their text, unless they put it under the scan."""
    places = (text_page.count_chars() * n // _SAMPLED_CHARACTERS for n in range(_SAMPLED_CHARACTERS))
    items = filter(None, (pdfium.FPDFText_GetTextObject(text_page.raw, at) for at in places))
    modes = [pdfium.FPDFTextObj_GetTextRenderMode(item) for item in items]
    return modes.count(pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2


def _lies_under_a_picture(page: Any) -> bool:
    """Most of the text is drawn before any picture is."""
    kinds = [item.type for item in page.get_objects(max_depth=_DEEPEST_GROUP + 1)]
    under = kinds[: kinds.index(pdfium.FPDF_PAGEOBJ_IMAGE)].count(pdfium.FPDF_PAGEOBJ_TEXT)
    return under > kinds.count(pdfium.FPDF_PAGEOBJ_TEXT) / 2


def _checksum(image: Any) -> int:
    data = ctypes.create_string_buffer(pdfium.FPDFImageObj_GetImageDataRaw(image, None, 0))
    pdfium.FPDFImageObj_GetImageDataRaw(image, data, len(data))
    return zlib.crc32(data)
