"""Moving through a page as a reader does: by its outline, a heading, or a range of pages or lines."""

from bisect import bisect_right
from collections.abc import Sequence
from math import ceil

from ..runtime.text import estimate_tokens, one_line
from .cutting import Piece
from .cutting.lines import opening_line
from .passages import CutPage
from .text.words import terms

_LONGEST_ENTRY = 70
_LANDMARKS = 30
# In an outline of code, a class and its methods.
_DEFINITION_DEPTH = 1


def extent(page: CutPage) -> str:
    return f"{page.text.count(chr(12)) + 1} pages" if page.is_paged else f"{page.text.count(chr(10)) + 1} lines"


def outline(page: CutPage, tokens: int) -> str:
    """The headings to the depth that fits, each with its place. A text that has none is sampled instead."""
    entries = _definitions(page) if page.code else _headings(page)
    if len(entries) < 2:
        pieces = _spread(range(len(page.layout.pieces)), _LANDMARKS)
        entries = [(0, page.layout.text_of(piece), piece) for piece in map(page.layout.pieces.__getitem__, pieces)]
    lines = [
        (depth, f"{' ' * depth}{one_line(name, _LONGEST_ENTRY)} ({piece.page if page.is_paged else piece.line})")
        for depth, name, piece in entries
    ]
    depths = sorted({depth for depth, _ in lines})
    while (size := sum(estimate_tokens(line) for _, line in lines)) > tokens and len(depths) > 1:
        deepest = depths.pop()
        if len(shallower := [line for line in lines if line[0] < deepest]) < _LANDMARKS // 3:
            break
        lines = shallower
    kept = [lines[number][1] for number in _spread(range(len(lines)), len(lines) * tokens // max(size, 1))]
    what = "Outline" if len(kept) == len(lines) else "Part of the outline"
    return "\n".join([f"{what} of its {extent(page)}, with each entry's {'page' if page.is_paged else 'line'}:", *kept])


def section(page: CutPage, heading: str) -> list[int]:
    """The passages under the heading that is closest to the one asked for, with those under its subheadings."""
    layout, asked = page.layout, set(terms(heading))
    last = set(terms(heading.rpartition(" > ")[2]))

    def likeness(path: Sequence[str]) -> tuple[float, int]:
        own = set(terms(path[-1]))
        return len(last & own) / (len(last | own) or 1), len(asked & set(terms(" ".join(path))))

    paths = [_path(page, piece) for piece in layout.pieces]
    known = dict.fromkeys(path[:depth] for path in dict.fromkeys(paths) for depth in range(1, len(path) + 1))
    best = max(known, key=likeness, default=None)
    if not best or len(last & set(terms(best[-1]))) <= len(last) / 2:
        return []
    return [place for place, path in enumerate(paths) if path[: len(best)] == best]


def on_pages(page: CutPage, first: int, last: int) -> list[int]:
    return [place for place, piece in enumerate(page.layout.pieces) if first <= piece.page <= last]


def on_lines(page: CutPage, first: int, last: int) -> list[int]:
    return [
        place
        for place, piece in enumerate(page.layout.pieces)
        if piece.line <= last and piece.line + page.text.count("\n", piece.start, piece.end) >= first
    ]


def place_at(page: CutPage, offset: int) -> int:
    """The passage in which an offset of the text lies."""
    return max(bisect_right(page.layout.pieces.starts, offset) - 1, 0)


def _path(page: CutPage, piece: Piece) -> tuple[str, ...]:
    """In code, a definition's own opening line is its heading."""
    above = page.layout.sections[piece.section]
    opening = opening_line(page.layout.text_of(piece)) if page.code else ""
    return (*above, opening) if opening and opening not in above else tuple(above)


def _headings(page: CutPage) -> list[tuple[int, str, Piece]]:
    entries: list[tuple[int, str, Piece]] = []
    previous: list[str] = []
    for piece in page.layout.pieces:
        path = page.layout.sections[piece.section]
        entries += [
            (depth, name, piece) for depth, name in enumerate(path) if path[: depth + 1] != previous[: depth + 1]
        ]
        previous = path
    return entries


def _definitions(page: CutPage) -> list[tuple[int, str, Piece]]:
    paths = ((_path(page, piece), piece) for piece in page.layout.pieces)
    return [(len(path) - 1, path[-1], piece) for path, piece in paths if 0 < len(path) <= _DEFINITION_DEPTH + 1]


def _spread(numbers: range, most: int) -> range:
    return numbers[:: max(ceil(len(numbers) / max(most, 1)), 1)]
