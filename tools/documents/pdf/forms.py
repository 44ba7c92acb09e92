"""What was filled into a form, or typed or noted onto a page. None of it is in the text layer."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from ..document import one_line
from ..symbols import tick_box
from .layer import Box, TextLayer, pdfium
from .lines import Line

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
# A pop-up repeats the note that it belongs to.
_NO_NOTES = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_WIDGET)


def with_entries(lines: list[Line], page: Any, layer: TextLayer) -> list[Line]:
    """An entry joins the line that it stands on. Otherwise it follows the line above it, under its field's name."""
    printed = list(lines)
    following: dict[int, list[Line]] = {}
    for name, text, box in _entries(page):
        left, bottom, right, top = layer.upright(*box)
        entry = Line(text, left, right, top, bottom, max(top - bottom, 1))
        level = [line for line in printed if entry.bottom - 2 < line.bottom + line.height / 2 < entry.top + 2]
        nearest = min(level, key=lambda line: max(line.left - entry.right, entry.left - line.right), default=None)
        if nearest and entry.height < 3 * nearest.height and not name.startswith("Comment"):
            nearest.take_in(entry)
            nearest.cells, nearest.bold = nearest.cells if len(nearest.cells) > 2 else (), False
            continue
        above = [at for at, line in enumerate(printed) if line.top > entry.top - 2 and line.left < entry.right]
        entry.text, entry.height = f"{name}: {entry.text}" if name else entry.text, min(entry.height, 10)
        following.setdefault(min(above, key=lambda at: printed[at].bottom, default=-1), []).append(entry)
    if not following:
        return lines
    return [*following.get(-1, []), *(each for at, line in enumerate(lines) for each in (line, *following.get(at, [])))]


def has_entries(page: Any) -> bool:
    return bool(list(_entries(page)))


def _entries(page: Any) -> Iterator[tuple[str, str, Box]]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, number)
        try:
            name, text = _entry(annotation, page.pdf.formenv)
            if (text := one_line(text)) and not pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
                place = pdfium.FS_RECTF()
                pdfium.FPDFAnnot_GetRect(annotation, place)
                (left, right), (bottom, top) = sorted((place.left, place.right)), sorted((place.bottom, place.top))
                yield name, text, (left, bottom, right, top)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _entry(annotation: Any, form: Any) -> tuple[str, str]:
    """Its name and its value."""
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if kind not in _NO_NOTES:
        text = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == pdfium.FPDF_ANNOT_STAMP:  # Its name is what it says, such as "NotApproved".
            text = text or f"a stamp {_string(pdfium.FPDFAnnot_GetStringValue, annotation, b'Name')[:30]}"
        return "" if kind == pdfium.FPDF_ANNOT_FREETEXT else "Comment", text
    if kind != pdfium.FPDF_ANNOT_WIDGET:
        return "", ""
    if not form:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"T"), _string(
            pdfium.FPDFAnnot_GetStringValue, annotation, b"V"
        )
    field = form.raw, annotation
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, *field) or _string(
        pdfium.FPDFAnnot_GetFormFieldName, *field
    )
    kind = pdfium.FPDFAnnot_GetFormFieldType(*field)
    if kind in _TICKED:
        return name, tick_box(pdfium.FPDFAnnot_IsChecked(*field))
    options = range(pdfium.FPDFAnnot_GetOptionCount(*field) if kind in _CHOSEN else 0)
    chosen = [at for at in options if pdfium.FPDFAnnot_IsOptionSelected(*field, at)]
    labels = ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, *field, at) for at in chosen)
    return name, labels or _string(pdfium.FPDFAnnot_GetFormFieldValue, *field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw[: max(0, size - 2)].decode("utf-16-le", "replace")
