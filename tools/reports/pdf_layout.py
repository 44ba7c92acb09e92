"""Paragraphs, headings and rows, told from where lines stand, for text that a PDF does not tag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low
from typing import Literal

from ...evidence.text.words import UNSPACED
from .pdf_glyphs import Line, lines_of
from .pdf_tables import with_tables

_BULLET = re.compile(r"[•◦▪■●○‣\uf0a7\uf0b7]|[–*-]\s")
_NUMBER = re.compile(r"\d{1,3}[.)]\s")
_LABEL = re.compile(r"[\[【]\d{1,3}[\]】]\s*+(?![\[【]\d)\S")
ENDS_A_SENTENCE = re.compile(r"[.!?:。！？：\]][\"”’)\d,–]*$")
_COLUMN_GAP = 1.2
_LARGER = 1.12


@dataclass
class Piece:
    """A block, or as much of it as stands on one page."""

    kind: Literal["paragraph", "heading", "row"]
    cells: list[list[Line]]
    level: int = 0
    prefix: str = ""

    @property
    def lines(self) -> list[Line]:
        return [line for cell in self.cells for line in cell]


def laid_out(lines: Sequence[Line], body_size: float) -> Iterator[Piece]:
    step = _farthest_step(lines)
    for is_text, parts in groupby(with_tables(lines, step), key=lambda part: isinstance(part, Line)):
        if is_text:
            yield from _as_text([part for part in parts if isinstance(part, Line)], body_size, step)
        else:
            yield from (Piece("row", part) for part in parts if not isinstance(part, Line))


def _as_text(lines: Sequence[Line], body_size: float, farthest_step: float) -> Iterator[Piece]:
    for group in _set_apart(lines, farthest_step):
        margin, pieces = max(line.right for line in group), list[Piece]()
        for line in group:
            cells = _cells(line)
            if len(cells) > 1:
                pieces.append(Piece("row", cells))
            elif pieces and pieces[-1].kind != "row" and _wraps(pieces[-1].cells[0], line, margin):
                pieces[-1].cells[0].append(line)
            elif line.size > _LARGER * body_size:
                pieces.append(Piece("heading", cells, level=1 if line.size > 1.6 * body_size else 2))
            else:
                pieces.append(Piece("paragraph", cells))
        yield from pieces


def _steps(lines: Sequence[Line]) -> Iterator[tuple[float, Line]]:
    return (((above.baseline - line.baseline) / (line.size or 1), line) for above, line in pairwise(lines))


def _farthest_step(lines: Sequence[Line]) -> float:
    """A little more than the page's usual distance between the lines of a sentence."""
    return median_low([step for step, line in _steps(lines) if step > 0.9 and line.text[0].islower()] or [1.3]) + 0.25


def _set_apart(lines: Sequence[Line], farthest_step: float) -> Iterator[list[Line]]:
    """Lines of one size that follow each other closely."""
    group = list(lines[:1])
    for step, line in _steps(lines):
        if not 0 < step < farthest_step or abs(line.size - group[-1].size) > 0.08 * line.size:
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def line_breaks(paragraph: Sequence[Line]) -> Iterator[int]:
    """The places of the lines that the writer began anew."""
    first = 0
    for place, line in enumerate(paragraph[1:], 1):
        column = (
            other for other in paragraph[max(place - 5, 0) : place + 5] if other.left < paragraph[place - 1].right
        )
        if not _wraps(
            [paragraph[first], paragraph[place - 1]], line, max((other.right for other in column), default=0)
        ):
            yield (first := place)


def starts_an_item(above: Sequence[Line], line: Line) -> bool:
    """A sentence may wrap just before its mark or a figure, so a number starts an item only after its like."""
    first = above[0]
    if line.is_raised(line.glyphs[0]):
        return first.is_raised(first.glyphs[0])
    if _NUMBER.match(line.text):
        return bool(_NUMBER.match(first.text) or ENDS_A_SENTENCE.search(above[-1].text))
    return bool(_BULLET.match(line.text) or (_LABEL.match(line.text) and _LABEL.match(first.text)))


def _wraps(above: Sequence[Line], line: Line, margin: float) -> bool:
    """Whether the line above ended for lack of room."""
    if starts_an_item(above, line):
        return False
    word_ends = (glyph for glyph in line.glyphs[1:] if glyph.text == " " or UNSPACED.match(glyph.text))
    first_word = next(word_ends, line.glyphs[-1]).right - line.left
    return line.text[0].islower() or above[-1].right + first_word + 3 * line.size > margin


def with_empty_cells(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """A PDF has nothing for an empty cell, so a short row's cells go under the columns that they stand in."""
    tables: list[list[Piece]] = []
    for row in (piece for piece in pieces if piece.kind == "row"):
        if row.level or not tables:
            tables.append([])
        tables[-1].append(row)
    for rows in tables:
        width = max(len(row.cells) for row in rows)
        full = [row.cells for row in rows if len(row.cells) == width and all(row.cells)]
        columns = [_extent([line for cell in column for line in cell]) for column in zip(*full, strict=True)]
        for row in (row for row in rows if columns and len(row.cells) < width):
            cells: list[list[Line]] = [[] for _ in columns]
            for cell in filter(None, row.cells):
                cells[_nearest(cell, columns)] += cell
            row.cells = cells
    return pieces


def finishes_row(row: Piece, rest: Piece) -> bool:
    """Adds to a row what the end of its page cut off it, if that is what `rest` is."""
    cells, own = list(filter(None, rest.cells)), list(filter(None, row.cells))
    if not (cells and own):
        return False
    columns = list(map(_extent, own))
    pairs = [(cell, _nearest(cell, columns)) for cell in cells]
    fits = all(place + 1 == len(own) or _extent(cell)[1] < columns[place + 1][0] for cell, place in pairs)
    # A new row's cell may open in lower case too, but then so did the one above it.
    going_on = sum(_is_mid_sentence(cell) and not _is_mid_sentence(own[place]) for cell, place in pairs)
    is_a_scrap = rest.kind == "row" and len(cells) <= len(own) / 2
    if not (fits and (going_on > len(cells) / 2 or (pairs[0][1] and (going_on or is_a_scrap)))):
        return False
    for cell, place in pairs:
        own[place] += cell
    return True


def _is_mid_sentence(cell: Sequence[Line]) -> bool:
    return cell[0].text[0].islower() or cell[0].text[0] in "(["


def _nearest(cell: Sequence[Line], columns: Sequence[tuple[float, float]]) -> int:
    left, right = _extent(cell)
    overlaps = [min(right, column[1]) - max(left, column[0]) for column in columns]
    return overlaps.index(max(overlaps))


def _extent(lines: Sequence[Line]) -> tuple[float, float]:
    return min(line.left for line in lines), max(line.right for line in lines)


def _cells(line: Line) -> list[list[Line]]:
    """Wide gaps part a table's cells. The gap after a bullet or a note's number does not."""
    cells, last = [line.glyphs[:1]], line.glyphs[0]
    for glyph in line.glyphs[1:]:
        if glyph.text != " ":
            if glyph.left - last.right > _COLUMN_GAP * line.size:
                cells.append([])
            last = glyph
        cells[-1].append(glyph)
    is_labelled = len(cells) == 2 and re.fullmatch(r"\W?\d{0,3}\W? *", "".join(glyph.text for glyph in cells[0]))
    return [[line]] if len(cells) == 1 or is_labelled else list(map(lines_of, cells))
