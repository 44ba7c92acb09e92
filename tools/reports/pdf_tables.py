"""The tables of a PDF that has no tags.

Programs draw a table cell by cell, so the lines of a wrapped cell follow each other. Columns are parted by strips in
which nothing is drawn, and a row ends where the drawing goes back to the left.
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .pdf_glyphs import Glyph, Line, lines_of

Row = list[list[Line]]
_Column = tuple[float, float]

# All in units of the type's size.
_NARROWEST_GAP = 0.15
_WIDEST_SPACE = 0.8
_FARTHEST_ROW = 4
_CAPTION_STEP = 0.17
_MOST_LINES_OF_A_FIRST_CELL = 15
_BULLET = re.compile(r"[•◦▪■●○‣–*\uf0a7\uf0b7-]?")
_ITEM_NUMBER = re.compile(r"\W?(?:[\d.]{0,8}|[a-z]|[ivx]+)\W?")


class _Stretch(NamedTuple):
    """Glyphs that were drawn side by side."""

    glyphs: list[Glyph]
    left: float
    right: float
    baseline: float
    size: float


def with_tables(lines: Sequence[Line], line_step: float) -> Iterator[Line | Row]:
    """`line_step` is the farthest that one line of a paragraph stands from the next."""
    # Cells may stand no farther apart than words. Then one is known by starting just where another line's does.
    edges = {_edge(stretch.left) for line in lines for stretch in _stretches(line.drawn, ())}
    stretches = [list(_stretches(line.drawn, edges)) for line in lines]
    start = 0
    while start < len(lines):
        rows = _table_at(stretches, start, line_step)
        taken = sum(len(stretch.glyphs) for row in rows for cell in row for stretch in cell)
        end, drawn = start, 0
        while drawn < taken:
            drawn, end = drawn + sum(len(stretch.glyphs) for stretch in stretches[end]), end + 1
        if rows and drawn == taken:
            yield from ([_as_lines(cell) for cell in row] for row in rows)
        else:
            yield lines[start]
            end = start + 1
        start = end


def _edge(left: float) -> int:
    return round(left * 20)


def _stretches(drawn: Sequence[Glyph], edges: Container[int]) -> Iterator[_Stretch]:
    runs, before = [[drawn[0]]], drawn[0]
    for glyph in drawn[1:]:
        if glyph.text == " ":
            runs[-1].append(glyph)
            continue
        widest = _NARROWEST_GAP if _edge(glyph.left) in edges else _WIDEST_SPACE
        if glyph.left - before.right > widest * glyph.size or glyph.right < before.left - glyph.size:
            runs.append([])
        runs[-1].append(before := glyph)
    for run in runs:
        if seen := [glyph for glyph in run if glyph.text != " "]:
            largest = max(seen, key=lambda glyph: glyph.size)
            left, right = min(glyph.left for glyph in seen), max(glyph.right for glyph in seen)
            yield _Stretch(run, left, right, largest.baseline, largest.size)


def _table_at(lines: Sequence[list[_Stretch]], start: int, line_step: float) -> list[list[list[_Stretch]]]:
    """The rows of the table that starts with this line, if one does."""
    taken, columns = list[_Stretch](), list[_Column]()
    above = lines[start - 1][-1].baseline if start else 0
    ceiling = above if above > lines[start][0].baseline else float("inf")
    lowest = lines[start][0].baseline
    for place in range(start, len(lines)):
        line = lines[place]
        first = line[0]
        # Text that starts above the table is the page's next column.
        if first.baseline > ceiling or lowest - first.baseline > _FARTHEST_ROW * first.size:
            break
        if len(columns) == 1 and (
            place - start > _MOST_LINES_OF_A_FIRST_CELL or _ends_a_cell(taken[-1], first, line_step)
        ):
            break
        if any(_joins_columns(stretch, taken, columns, line_step) for stretch in line):
            break
        taken += line
        columns = _merged([*columns, *((stretch.left, stretch.right) for stretch in line)])
        lowest = min(lowest, *(stretch.baseline for stretch in line))
    rows = _rows(taken, columns, line_step) if len(columns) > 1 else []
    while rows and sum(map(bool, rows[-1])) < 2:
        rows.pop()
    # What stood under the table may have hidden a gap.
    taken = taken[: sum(len(cell) for row in rows for cell in row)]
    columns = _merged([(stretch.left, stretch.right) for stretch in taken])
    rows = _without_split_columns(_rows(taken, columns, line_step))
    is_a_table = _is_a_table(rows, opens_the_page=start == 0)
    return rows if is_a_table and not _opens_with_a_caption(rows[0], line_step) else []


def _opens_with_a_caption(row: Sequence[list[_Stretch]], line_step: float) -> bool:
    """A short line just above a table stands over the rest of the row, a little farther off than a wrapped one."""
    first, others = row[0], [stretch.baseline for cell in row[1:] for stretch in cell]
    if len(first) < 2 or first[0].baseline - max(others) < min(others) - first[-1].baseline + first[0].size / 2:
        return False
    return any(_ends_a_cell(above, below, line_step - _CAPTION_STEP) for above, below in pairwise(first))


def _ends_a_cell(above: _Stretch, below: _Stretch, line_step: float) -> bool:
    """Whether `below` stands under `above` as another paragraph would."""
    is_apart = (
        above.baseline - below.baseline > line_step * below.size or abs(above.size - below.size) > 0.08 * below.size
    )
    return below.left < above.right and is_apart


def _joins_columns(stretch: _Stretch, taken: Sequence[_Stretch], columns: Sequence[_Column], line_step: float) -> bool:
    """Text across a gap that two rows have is past the table. A gap in just one may be chance."""
    met = [place for place, (left, right) in enumerate(columns) if stretch.left < right and left < stretch.right]
    if len(met) < 2:
        return False
    rows = _rows(taken, columns, line_step)
    return len(met) == len(columns) or sum(sum(bool(row[place]) for place in met) > 1 for row in rows) > 1


def _merged(spans: Sequence[_Column]) -> list[_Column]:
    columns: list[_Column] = []
    for left, right in sorted(spans):
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(right, columns[-1][1])
        else:
            columns.append((left, right))
    return columns


def _rows(stretches: Sequence[_Stretch], columns: Sequence[_Column], line_step: float) -> list[list[list[_Stretch]]]:
    rows: list[list[list[_Stretch]]] = []
    edges, before, bottom = [left for left, _ in columns], len(columns), 0.0
    for stretch in stretches:
        place = bisect_right(edges, stretch.left) - 1
        is_under_the_row = place > before and stretch.baseline < bottom - stretch.size
        follows_a_lone_cell = place == before == 0 and _ends_a_cell(rows[-1][0][-1], stretch, line_step)
        if place < before or is_under_the_row or follows_a_lone_cell:
            rows.append([[] for _ in columns])
            bottom = stretch.baseline
        rows[-1][place].append(stretch)
        before, bottom = place, min(bottom, stretch.baseline)
    return rows


def _without_split_columns(rows: list[list[list[_Stretch]]]) -> list[list[list[_Stretch]]]:
    """A centred header may stand wholly beside its column's short values."""
    columns: list[list[list[_Stretch]]] = []
    for column in zip(*rows, strict=True):
        if columns and not any(one and other for one, other in zip(columns[-1], column, strict=True)):
            columns[-1] = [one or other for one, other in zip(columns[-1], column, strict=True)]
        else:
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]


def _is_a_table(rows: Sequence[list[list[_Stretch]]], *, opens_the_page: bool) -> bool:
    """A list has its bullets or numbers in a column too. One row alone is what a page's end left of a table."""
    wide = [row for row in rows if sum(map(bool, row)) > 1]
    if not wide or wide[0] is not rows[0]:
        return False
    labels = ["".join(glyph.text for stretch in row[0] for glyph in stretch.glyphs).strip() for row in wide]
    if any(labels) and all(map(_BULLET.fullmatch, labels)):
        return False
    columns = list(zip(*wide, strict=True))[1 if all(map(_ITEM_NUMBER.fullmatch, labels)) else 0 :]
    if len(wide) > 1:
        return sum(sum(map(bool, column)) > 1 for column in columns) > 1
    # Columns of running text are all of one width.
    widths = [max(one.right for one in cell) - min(one.left for one in cell) for cell in filter(None, rows[0])]
    is_uneven = len(widths) > 2 or min(widths) < 0.75 * max(widths)
    return opens_the_page and len(columns) > 1 and is_uneven and any(len(_as_lines(cell)) > 1 for cell in rows[0])


def _as_lines(cell: Sequence[_Stretch]) -> list[Line]:
    return lines_of([glyph for stretch in cell for glyph in stretch.glyphs])
