"""Rows and columns that a sheet's author has hidden are left out and named, as hidden sheets are.

Those that a filter hides, or that are folded into a group, are only out of view, so they are read.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..document import one_line

_MOST_NAMED = 10


@dataclass
class Hidden:
    """Rows and columns are counted from 0."""

    rows: set[int] = field(default_factory=set[int])
    columns: set[int] = field(default_factory=set[int])
    _used_rows: set[int] = field(default_factory=set[int])
    _used_columns: set[int] = field(default_factory=set[int])

    def hides(self, row: int, column: int) -> bool:
        """Ask it of each cell that holds something: an empty row or column is not worth naming."""
        if row in self.rows:
            self._used_rows.add(row)
        elif column in self.columns:
            self._used_columns.add(column)
        return row in self.rows or column in self.columns

    def visible(self, rows: Iterable[list[str]], comments: Mapping[tuple[int, int], str]) -> list[list[str]]:
        cells = list(rows)
        for (row, column), comment in comments.items():
            if row >= len(cells):
                cells += ([] for _ in range(row + 1 - len(cells)))
            cells[row] += [""] * (column + 1 - len(cells[row]))
            cells[row][column] = f"{cells[row][column]} {as_comment(comment)}".strip()
        if not (self.rows or self.columns):
            return cells
        kept = (
            [
                text
                for column, text in enumerate(row)
                if not (self.hides(at, column) if text else column in self.columns)
            ]
            for at, row in enumerate(cells)
        )
        return [row for at, row in enumerate(kept) if at not in self.rows]

    def named(self, sheet: str) -> list[str]:
        places = {
            "rows": [str(row + 1) for row in sorted(self._used_rows)],
            "columns": list(map(_letters, sorted(self._used_columns))),
        }
        return [f"sheet {sheet} has hidden {kind}: {_first_few(names)}" for kind, names in places.items() if names]


def as_comment(text: str) -> str:
    return f"(comment: {one_line(text)})" if text.strip() else ""


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _first_few(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more
