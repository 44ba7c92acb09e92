"""Finds the tables among a page's lines, and puts each value under the name of its column."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..tables import pipe_table
from .lines import VALUE, Cell, Line

_YEAR = re.compile(r"(?:19|20)\d\d[*⁰¹²³⁴-⁹⁽⁾]*")
_MOST_LINES_BETWEEN_ROWS = 5
_MOST_HEADER_LINES = 40
_MOST_COLUMNS = 60


class Table(NamedTuple):
    """It stands for the lines from `start` up to `end`."""

    start: int
    end: int
    text: str


def find_tables(lines: Sequence[Line]) -> Iterator[Table]:
    done = at = 0
    while at < len(lines):
        if not lines[at].cells:
            at += 1
            continue
        end = _end_of_figures(lines, at) if _has_values(lines[at]) else at + 1
        table = _table_of_figures(lines, done, at, end) if _has_values(lines[at]) else _table_of_words(lines, at)
        if table:
            yield table
            done = end = table.end
        at = end


def _has_values(line: Line) -> bool:
    return any(VALUE.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text) for cell in line.cells[:0:-1])


def _table_of_words(lines: Sequence[Line], start: int) -> Table | None:
    first, end = lines[start], start + 1
    while end < len(lines) and len(lines[end].cells) == len(first.cells) and not _has_values(lines[end]):
        if any(abs(own.left - top.left) > 2 for own, top in zip(lines[end].cells, first.cells, strict=True)):
            break
        end += 1
    if end - start < 3 or (end < len(lines) and _has_values(lines[end])):
        return None
    header, *rows = ([cell.text for cell in line.cells] for line in lines[start:end])
    return Table(start, end, "\n".join(pipe_table(header, rows)))


def _end_of_figures(lines: Sequence[Line], start: int) -> int:
    """The rows may have labels between them, but no running text and no new header."""
    end, values_left = start + 1, lines[start].cells[1].left
    for at in range(start + 1, len(lines)):
        line, above = lines[at], lines[at - 1]
        gap = above.bottom - line.top
        if at - end > _MOST_LINES_BETWEEN_ROWS or abs(gap) > 4 * line.height:
            break
        if _has_values(line):
            end = at + 1
        elif line.right > values_left:
            is_prose = not line.cells and line.left < values_left - 10 * line.height
            if is_prose or gap > 0.6 * line.height or any(_YEAR.search(cell.text) for cell in line.cells[-2:]):
                break
    return end


def _table_of_figures(lines: Sequence[Line], earliest: int, first: int, end: int) -> Table | None:
    rows = [line for line in lines[first:end] if _has_values(line)]
    columns = _columns(rows)
    if len(columns) > _MOST_COLUMNS:
        return None
    start, body = _header_lines(lines, earliest, first, columns)
    if len(rows) < 2 and start == body:
        return None
    captions, names = _column_names(lines[start:body], columns)
    return Table(start, end, "\n".join([*captions, *pipe_table(names, _body(lines[body:end], columns))]))


def _columns(rows: Sequence[Line]) -> list[Cell]:
    """The stretches that cells cover. The first is that of the labels, however far some of them reach."""
    second = min(row.cells[1].left for row in rows)
    cells = (cell for row in rows for place, cell in enumerate(row.cells) if place or cell.left >= second - row.height)
    columns: list[Cell] = []
    for cell in sorted(cells, key=lambda cell: cell.left):
        if columns and cell.left < columns[-1].right:
            if cell.right > columns[-1].right:
                columns[-1] = Cell("", columns[-1].left, cell.right)
        else:
            columns.append(cell)
    labels_right = max(row.cells[0].right for row in rows if row.cells[0].left < second)
    return [Cell("", min(row.left for row in rows), min(labels_right, columns[0].left)), *columns]


def _column_of(cell: Cell, columns: Sequence[Cell]) -> int:
    """The one that it overlaps most, or else lies nearest to."""
    overlaps = [min(cell.right, column.right) - max(cell.left, column.left) for column in columns]
    return overlaps.index(max(overlaps))


def _header_lines(lines: Sequence[Line], earliest: int, first: int, columns: Sequence[Cell]) -> tuple[int, int]:
    """Where the header starts and where the body does. Labels of sections may stand between it and the first row."""
    start = body = first
    top, labels, middle = lines[first].top, 0, (columns[0].left + columns[-1].right) / 2
    for at in range(first - 1, max(earliest, first - _MOST_HEADER_LINES) - 1, -1):
        line, last = lines[at], lines[at].parts[-1]
        if line.bottom - top > 2.2 * line.height or line.bottom < lines[first].bottom:
            break
        if last.right < columns[1].left and _column_of(last, columns) == 0:
            if start < first or (labels := labels + 1) > _MOST_LINES_BETWEEN_ROWS:
                break
        elif not line.cells and (
            line.left < min(columns[0].right, columns[1].left - 4 * line.height)
            or (abs(last.middle - middle) < line.height and line.bottom > top and len(line.text) > 18)
        ):
            break  # Running text, or a centred title.
        else:
            start, body = at, at + 1 if start == first else body
        top = max(top, line.top)
    return start, body


def _column_names(header: Sequence[Line], columns: Sequence[Cell]) -> tuple[list[str], list[str]]:
    """What is said of all columns, and each one's name. Names are built from the lowest line up."""
    levels: list[tuple[Line, list[Cell]]] = []
    for line in sorted(header, key=lambda line: line.bottom):
        if not (levels and levels[-1][0].is_level_with(line)):
            levels.append((line, []))
        levels[-1][1].extend(line.parts)
    captions, names = list[str](), [""] * len(columns)
    for _, cells in levels:
        added: list[list[str]] = [[] for _ in columns]
        for cell, covered in zip(cells, _spans(cells, columns, names), strict=True):
            if len(covered) == len(columns) - 1 > 1 and any(names[1:]):
                captions.insert(0, cell.text)
            else:
                for at in covered:
                    added[at].append(cell.text)
        names = [" ".join([*above, name]).strip() for above, name in zip(added, names, strict=True)]
    return captions, names


def _spans(cells: Sequence[Cell], columns: Sequence[Cell], names: Sequence[str]) -> list[list[int]]:
    """The columns that each cell of one header line names, given the names below it."""
    spans = [
        [at for at in range(1, len(columns)) if cell.left < columns[at].middle < cell.right]
        or [_column_of(cell, columns)]
        for cell in cells
    ]
    if len(cells) == 1 and len(columns) > 3 and _YEAR.search(cells[0].text) and all(names[1:]):
        return [[*range(1, len(columns))]] if _is_centred(cells[0], columns[1:]) else spans
    # A name such as "Year ended" is narrower than the group of years, or of repeating names, that it stands over.
    grouped = {at for at, name in enumerate(names) if at and name and (_YEAR.search(name) or names.count(name) > 1)}
    heads = [number for number, span in enumerate(spans) if grouped.issuperset(span)]
    groups = {number: list(spans[number]) for number in heads}
    for at in grouped.difference(*spans) if heads else ():
        groups[min(heads, key=lambda number: abs(cells[number].middle - columns[at].middle))].append(at)
    for number, group in groups.items():
        tells_apart = len(heads) > 1 and all(names.count(names[at]) > 1 for at in group)
        if tells_apart or _is_centred(cells[number], columns[min(group) : max(group) + 1]):
            spans[number] = group
    return spans


def _is_centred(cell: Cell, columns: Sequence[Cell]) -> bool:
    left, right = columns[0].left, columns[-1].right
    return abs(cell.middle - (left + right) / 2) < 0.4 * (right - left) / len(columns)


def _body(lines: Sequence[Line], columns: Sequence[Cell]) -> list[list[str]]:
    rows: list[list[str]] = []
    label_ran_on = False
    for line in lines:
        row = [""] * len(columns)
        if len(line.cells) == len(columns):
            row = [cell.text for cell in line.cells]
        else:
            for cell in line.parts:
                at = _column_of(cell, columns)
                row[at] = f"{row[at]} {cell.text}".lstrip()
        follows_a_label = bool(rows) and not any(rows[-1][1:]) and not rows[-1][0].endswith(":")
        if follows_a_label and (label_ran_on or not row[0] or row[0][0].islower()):
            rows[-1] = [f"{rows[-1][0]} {row[0]}".rstrip(), *row[1:]]
        elif rows and not any(row[1:]) and row[0][:1].islower() > rows[-1][0][:1].islower():
            rows[-1][0] += f" {row[0]}"
        else:
            rows.append(row)
        label_ran_on = line.right > columns[1].left - 5 * line.height and len(line.text) > 45
    return rows
