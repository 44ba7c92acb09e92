"""Which of a report's marks are printed. Every claim keeps its citations, but a mark must tell the reader something."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from .markdown import ClaimSpan

_FEWEST_ROWS = 4
_MOST_SOURCES_OF_A_TABLE = 2


class Marked(NamedTuple):
    """`is_own` is for a conclusion that the writer drew and did not cite."""

    span: ClaimSpan
    sources: frozenset[int]
    is_flagged: bool
    is_own: bool


class Marks(NamedTuple):
    """`under_tables` has the marks of whole tables, by the end of the last row's line."""

    after_claims: list[str]
    under_tables: dict[int, str]


def marks_of(claims: Sequence[Marked], text: str) -> Marks:
    premises = {source for claim in claims if not claim.is_own for source in claim.sources}

    def needs_marks(claim: Marked) -> bool:
        # They would clutter code, and would pass the writer's conclusion off as a source's.
        return claim.span.kind != "code" and not (claim.is_own and claim.sources <= premises)

    shown = [claim.sources if needs_marks(claim) else frozenset[int]() for claim in claims]
    under_tables: dict[int, str] = {}
    for end, rows in _tables(claims, text):
        sources = frozenset[int]().union(*(shown[row] for row in rows))
        is_uniform = sum(bool(shown[row]) for row in rows) >= _FEWEST_ROWS and len(sources) <= _MOST_SOURCES_OF_A_TABLE
        if is_uniform and not any(claims[row].is_flagged for row in rows):
            under_tables[end] = _written(sources)
            shown[rows[0] : rows[-1] + 1] = [frozenset[int]()] * len(rows)
    for place, (first, second) in enumerate(pairwise(claims)):
        if shown[place] == shown[place + 1] and _run_on(first, second, text):
            shown[place] = frozenset()
    return Marks([*map(_written, shown)], under_tables)


def _run_on(first: Marked, second: Marked, text: str) -> bool:
    """Sentences in a row that hold, and cite the same sources, are marked once, after the last."""
    both_hold = all(one.span.kind == "sentence" and not one.is_flagged for one in (first, second))
    return both_hold and not text[first.span.end : second.span.start].strip(" ")


def _tables(claims: Sequence[Marked], text: str) -> Iterator[tuple[int, list[int]]]:
    """The end of each table that stands at the margin, and the places of its claims."""
    end = 0

    def end_of_table(place: int) -> int | None:
        nonlocal end
        span = claims[place].span
        if span.kind != "row" or not text.startswith("|", text.rfind("\n", 0, span.start) + 1):
            return None
        if span.start > end:
            end = _end_of_line(text, span.end)
            while text.startswith("\n|", end):
                end = _end_of_line(text, end + 1)
        return end

    return ((end, list(rows)) for end, rows in groupby(range(len(claims)), end_of_table) if end)


def _end_of_line(text: str, place: int) -> int:
    return end if (end := text.find("\n", place)) >= 0 else len(text)


def _written(sources: frozenset[int]) -> str:
    return "".join(f"[{number}]" for number in sorted(sources))
