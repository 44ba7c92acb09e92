"""The icons of a page's lists and tables, as marks on the lines that they stand beside."""

from collections import Counter
from collections.abc import Hashable
from itertools import islice
from typing import Any

from ..icons import Icon, words_for
from .layer import TextLayer
from .lines import Line
from .pictures import icons_on

_MOST_ON_A_PAGE = 500
_SAME_COLUMN = 3


def with_icons(lines: list[Line], page: Any, layer: TextLayer, letters: dict[Hashable, str]) -> list[Line]:
    """Icons that stand one above another are a list's, or a column's."""
    placed: list[tuple[int, float, Line, Line]] = []
    for content, box in islice(icons_on(page), _MOST_ON_A_PAGE):
        left, bottom, right, top = layer.upright(*box)
        mark, middle = Line("", left, right, top, bottom, top - bottom), (left + right) / 2
        if level := [line for line in lines if line.bottom < top and bottom < line.top]:
            column = next((x for _, x, other, _ in placed if _are_aligned(mark, other)), middle)
            placed.append((content, column, mark, min(level, key=lambda line, mark=mark: _distance(mark, line))))
    sizes = Counter(column for _, column, _, _ in placed)
    icons = [
        Icon(content, column, id(line), fills_a_cell=sizes[column] > 1 and _is_a_cell(mark, line))
        for content, column, mark, line in placed
    ]
    for (_, _, mark, line), words in zip(placed, words_for(icons, letters), strict=True):
        if words:
            mark.text = words
            line.take_in(mark)
            line.cells, line.bold = line.cells if len(line.cells) > 2 else (), False
    return lines


def _are_aligned(one: Line, other: Line) -> bool:
    return min(abs(one.left - other.left), abs(one.left + one.right - other.left - other.right) / 2) < _SAME_COLUMN


def _distance(mark: Line, line: Line) -> float:
    return max(line.left - mark.right, mark.left - line.right, 0) + abs(line.bottom - mark.bottom)


def _is_a_cell(mark: Line, line: Line) -> bool:
    """It comes after its row's name, and apart from it."""
    return mark.left > line.parts[0].right + line.height
