"""A PDF report: its pages put together again, with each footnote after the paragraph that it interrupts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import accumulate, takewhile
from statistics import median_low
from typing import Any, NamedTuple

from ..documents import Unreadable
from ..documents.document import MissingExtra
from ..documents.pdf.reader import not_in_the_text
from .blocks import Block, Missed, Run
from .pdf_glyphs import Glyph, Line, lines_of, read_glyphs, runs_of
from .pdf_layout import ENDS_A_SENTENCE, Piece, finishes_row, laid_out, line_breaks, starts_an_item, with_empty_cells
from .pdf_tags import tagged_pieces

_MARGIN = 0.1
_PAGE_NUMBER = re.compile(r"\W*(?:\w+ )?\d+(?: ?(?:/|of) ?\d+)?\W*")
_NOTE_NUMBER = re.compile(r"\d{1,3}(?![.,]?\d|[.)] )|[ivx]{1,5}(?![a-z])")


class _Page(NamedTuple):
    tagged: list[Piece]
    untagged: list[Line]
    height: float

    def in_margin(self, line: Line) -> bool:
        return not _MARGIN < line.baseline / self.height < 1 - _MARGIN


class _Style(NamedTuple):
    body_size: float
    raised: frozenset[str]
    """Whatever stands raised anywhere."""


def pdf_blocks(data: bytes, most_characters: int, missed: Missed) -> list[Block]:
    """PDFium may not be entered by two threads, so this is for before a run starts to read its sources."""
    try:
        import pypdfium2
    except ImportError as error:
        raise MissingExtra("PDF") from error
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            _check_length(pdf, most_characters)
            pages = list(_pages(pdf))
            missed.pages, missed.parts = not_in_the_text(pdf)
    except pypdfium2.PdfiumError as error:
        raise Unreadable(
            "encrypted: save a copy without the password" if "password" in str(error) else "damaged, or not a PDF"
        ) from error
    lines = [line for page in pages for line in (*page.untagged, *(x for piece in page.tagged for x in piece.lines))]
    if not any(character.isalpha() for line in lines for character in line.text):
        raise Unreadable("a scan, which has no links to follow: give the file that it was printed from")
    raised = " ".join("".join(glyph.text if line.is_raised(glyph) else " " for glyph in line.glyphs) for line in lines)
    style = _Style(
        median_low(line.size for line in lines for _ in line.glyphs), frozenset(raised.replace(",", " ").split())
    )
    pieces = _joined(list(_without_furniture(pages, style)), style)
    return [_block(piece, style) for piece in with_empty_cells(pieces)]


def _check_length(pdf: Any, most_characters: int) -> None:
    """Counting characters is far quicker than placing them."""
    characters = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            characters += layer.count_chars()
        if characters > most_characters:
            raise Unreadable(f"over the limit of {most_characters:,} characters: check it in parts")


def _pages(pdf: Any) -> Iterator[_Page]:
    import pypdfium2.raw as raw

    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            glyphs = list(read_glyphs(raw, page, layer))
            content: dict[int, list[Glyph]] = {}
            for glyph in glyphs:
                content.setdefault(glyph.content_id, []).append(glyph)
            tagged = tagged_pieces(raw, page, content)
            yield _Page(tagged, lines_of([glyph for glyph in glyphs if glyph.content_id in content]), page.get_height())


def _without_furniture(pages: Sequence[_Page], style: _Style) -> Iterator[list[Piece]]:
    """Page numbers go, and so does a line that stands in the margin of several pages."""
    in_margins = Counter(_shape(line) for page in pages for line in page.untagged if page.in_margin(line))
    for page in pages:
        kept = [
            line
            for line in page.untagged
            if not page.in_margin(line)
            or not (
                _PAGE_NUMBER.fullmatch(line.text) or (in_margins[_shape(line)] > 1 and not _note_label(line, style))
            )
        ]
        yield [*page.tagged, *laid_out(kept, style.body_size)]


def _shape(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "", line.text), round(line.baseline)


def _note_label(line: Line, style: _Style) -> str:
    """A footnote starts with a raised number, or in small print with one that is raised elsewhere."""
    raised = "".join(glyph.text for glyph in takewhile(line.is_raised, line.glyphs)).strip()
    small = line.size < 0.93 * style.body_size and line.text[0].isdigit()
    number = _NOTE_NUMBER.fullmatch(raised) or (small and _NOTE_NUMBER.match(line.text))
    return number[0] if number and number[0] in style.raised and len(line.text) > len(number[0]) else ""


def _joined(pages: Sequence[list[Piece]], style: _Style) -> list[Piece]:
    pieces: list[Piece] = []
    last: Piece | None = None
    header: list[str] = []
    for page in pages:
        is_first = True
        for piece in page:
            if piece.kind == "paragraph" and _note_label(piece.lines[0], style):
                pieces.append(piece)
                continue
            if piece.kind == "row":
                cells = ["".join(line.text for line in cell) for cell in piece.cells]
                goes_on = last and last.kind == "row" and (is_first or not piece.level)
                piece.level, header = (0, header) if goes_on else (1, cells)
                if goes_on and cells[:-1] == header[:-1] and cells[-1].startswith(header[-1]):
                    # The end of a row that the page cut may stand right under the repeated header's last cell.
                    if not (rest := _after(piece.cells[-1], header[-1])):
                        continue
                    piece.cells = [*([] for _ in cells[:-1]), rest]
            if last and last.kind == "row" and is_first and finishes_row(last, piece):
                is_first = False
                continue
            if last and piece.kind == last.kind == "paragraph" and _goes_on(last.cells[0], piece.lines[0], is_first):
                last.cells[0] += piece.lines
            else:
                pieces.append(last := piece)
            is_first = False
    return pieces


def _after(lines: Sequence[Line], opening: str) -> list[Line]:
    ends = accumulate(len(line.text) for line in lines)
    return [line for line, end in zip(lines, ends, strict=True) if end > len(opening)]


def _goes_on(paragraph: Sequence[Line], line: Line, on_a_new_page: bool) -> bool:
    """Whether the end of a page or of a column cut a paragraph here."""
    above = paragraph[-1]
    if not (on_a_new_page or line.baseline > above.baseline) or starts_an_item(paragraph, line):
        return False
    is_cut = not ENDS_A_SENTENCE.search(above.text) and above.right - above.left > 15 * above.size
    return abs(above.size - line.size) < 0.1 * line.size and (is_cut or line.text[0].islower() or line.text[0] == "[")


def _block(piece: Piece, style: _Style) -> Block:
    lines = piece.lines
    if piece.kind == "paragraph" and all(glyph.code and not glyph.link for line in lines for glyph in line.glyphs):
        return Block("code", [runs_of(lines, range(len(lines)))])
    cells = [runs_of(cell, set(line_breaks(cell)) if piece.kind == "paragraph" else ()) for cell in piece.cells]
    if piece.kind == "paragraph" and (label := _note_label(lines[0], style)):
        cells = [[Run(f"[^{label}]: "), *cells[0][len(label) :]]]
    return Block(piece.kind, cells, piece.level, piece.prefix)
