"""A printed line, and the cells into which wide gaps divide it. Positions are from the page's bottom left corner."""

import re
from dataclasses import dataclass
from typing import NamedTuple

VALUE = re.compile(r"[-+−(]?(?:[A-Z]{0,2}[$€£¥] ?)?[-+−(]?(?:\.?\d[\d.,]*+|[-–—]++) ?[%)x*]{0,3}[⁰¹²³⁴-⁹⁽⁾]*")
SIGN = re.compile(r"\(?[A-Z]{0,2}[$€£¥]\(?")
_CLOSER = re.compile(r"[%)]{1,2}|[⁰¹²³⁴-⁹⁽⁾]+")
_LIST_MARKER = re.compile(r"[^\w\s$€£¥]|o|\(?\w{1,3}[.)]|[⁰¹²³⁴-⁹⁽⁾]+")


class Cell(NamedTuple):
    text: str
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Line:
    """`cells` is empty unless there are several."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    height: float
    cells: tuple[Cell, ...] = ()
    bold: bool = False

    @property
    def parts(self) -> tuple[Cell, ...]:
        return self.cells or (Cell(self.text, self.left, self.right),)

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.bottom - other.bottom) < 0.5 * min(self.height, other.height)

    def divide(self, parts: list[Cell]) -> None:
        """Takes `parts`, from left to right, as its content. A sign joins its figure, and a bullet its text."""
        cells: list[Cell] = []
        for part in parts:
            if cells and _make_one_value(cells[-1].text, part.text):
                cells[-1] = Cell(cells[-1].text + part.text, cells[-1].left, part.right)
            else:
                cells.append(part)
        self.text = " ".join(cell.text for cell in cells)
        self.left, self.right = min(self.left, cells[0].left), max(self.right, cells[-1].right)
        is_list_item = len(cells) == 2 and _LIST_MARKER.fullmatch(cells[0].text) and not VALUE.fullmatch(cells[1].text)
        self.cells = tuple(cells) if len(cells) > 1 and not is_list_item else ()

    def take_in(self, other: "Line") -> None:
        self.divide(sorted([*self.parts, *other.parts], key=lambda cell: cell.left))


def _make_one_value(left: str, right: str) -> bool:
    if len(left) < 5 and SIGN.fullmatch(left):
        return bool(VALUE.fullmatch(right))
    return len(right) < 6 and bool(_CLOSER.fullmatch(right)) and (right[0] not in "%)" or bool(VALUE.fullmatch(left)))


def with_rows_joined(lines: list[Line]) -> list[Line]:
    """Some programs draw a table by columns, and OCR finds each cell alone. Figures go back beside their label."""
    joined: list[Line] = []
    by_level: dict[int, list[Line]] = {}
    for line in lines:
        level = round(line.bottom / 4)
        beside = None
        if line.text[-1] in "0123456789%)—–$" and all(VALUE.fullmatch(cell.text) for cell in line.parts):
            near = (other for at in (level - 1, level, level + 1) for other in by_level.get(at, [])[-8:])
            to_the_left = (other for other in near if other.right < line.left and other.is_level_with(line))
            beside = max(to_the_left, key=lambda other: other.right, default=None)
        if beside and len(beside.cells) < 50:
            beside.take_in(line)
        else:
            joined.append(line)
            by_level.setdefault(level, []).append(line)
    return joined
