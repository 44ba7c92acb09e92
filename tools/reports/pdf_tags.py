"""A PDF's own account of its paragraphs, lists and tables, which Word, LibreOffice and browsers write."""

from collections.abc import Iterator
from ctypes import create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from math import inf
from typing import Any

from .pdf_glyphs import Glyph, lines_of
from .pdf_layout import Piece, laid_out

_HEADINGS = {"Title": 1, **{f"H{level}": level for level in range(1, 7)}}
_RUNNING_TEXT = {
    "Span",
    "Link",
    "NonStruct",
    "Em",
    "Strong",
    "Code",
    "Lbl",
    "LBody",
    "Reference",
    "Quote",
    "Sub",
    "Form",
}
_CONTAINERS = {"Document", "Part", "Art", "Sect", "Div", "NonStruct"}
_DEEPEST = 100


@dataclass(frozen=True)
class _Element:
    tag: str
    children: "list[_Element | int]"
    """A number names marked content."""


def tagged_pieces(raw: Any, page: Any, content: dict[int, list[Glyph]]) -> list[Piece]:
    """Takes out of `content` the glyphs that the structure accounts for."""
    if not (tree := raw.FPDF_StructTree_GetForPage(page)):
        return []
    try:
        roots = (raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(raw.FPDF_StructTree_CountChildren(tree)))
        return list(_pieces(_Element("Document", [_element(raw, root, 0) for root in roots if root]), content))
    finally:
        raw.FPDF_StructTree_Close(tree)


def _element(raw: Any, handle: Any, depth: int) -> _Element:
    raw.FPDF_StructElement_GetType(handle, name := create_string_buffer(128), len(name))
    children: list[_Element | int] = []
    for at in range(raw.FPDF_StructElement_CountChildren(handle) if depth < _DEEPEST else 0):
        if child := raw.FPDF_StructElement_GetChildAtIndex(handle, at):
            children.append(_element(raw, child, depth + 1))
        elif (content_id := raw.FPDF_StructElement_GetChildMarkedContentID(handle, at)) >= 0:
            children.append(content_id)
    return _Element(name.raw.decode("utf-16-le", "replace").rstrip("\0"), children)


def _glyphs(element: _Element | int, content: dict[int, list[Glyph]]) -> list[Glyph]:
    if isinstance(element, int):
        return content.pop(element, [])
    return [glyph for child in element.children for glyph in _glyphs(child, content)]


def _is_running_text(element: _Element | int) -> bool:
    return isinstance(element, int) or (element.tag in _RUNNING_TEXT and all(map(_is_running_text, element.children)))


def _pieces(element: _Element, content: dict[int, list[Glyph]]) -> Iterator[Piece]:
    if element.tag in _HEADINGS:
        yield Piece("heading", [lines_of(_glyphs(element, content))], level=_HEADINGS[element.tag])
    elif element.tag == "TR":
        yield Piece("row", [lines_of(_glyphs(cell, content)) for cell in element.children])
    elif element.tag in ("LI", "Note", "FENote") and element.children and _is_label(label := element.children[0]):
        label_lines, body = lines_of(_glyphs(label, content)), list(_parts(element, content))
        if label_lines and body and (first := body[0].cells[0]):
            first[:1] = lines_of([*label_lines[0].glyphs, *first[0].glyphs])
        yield from body
    else:
        pieces = list(_parts(element, content))
        if element.tag == "Table" and (header := next((piece for piece in pieces if piece.kind == "row"), None)):
            header.level = 1
        for piece in pieces if element.tag == "BlockQuote" else ():
            piece.prefix = "> "
        yield from pieces


def _is_label(element: _Element | int) -> bool:
    return isinstance(element, _Element) and element.tag == "Lbl"


def _parts(element: _Element, content: dict[int, list[Glyph]]) -> Iterator[Piece]:
    """Its blocks, and a paragraph for each stretch of text between them."""
    for is_text, children in groupby(element.children, key=_is_running_text):
        if not is_text:
            blocks = (child for child in children if isinstance(child, _Element))
            yield from (piece for block in blocks for piece in _pieces(block, content) if piece.lines)
        elif lines := lines_of([glyph for child in children for glyph in _glyphs(child, content)]):
            # A browser tags a `<div>` as it tags a `<span>`, so outside a paragraph only the layout can part them.
            yield from laid_out(lines, inf) if element.tag in _CONTAINERS else [Piece("paragraph", [lines])]
