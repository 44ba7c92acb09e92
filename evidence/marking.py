"""Which of a report's marks are printed. Every claim keeps its citations, but a mark must tell the reader something."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from .markdown import ClaimSpan

_FEWEST_ROWS = 4
_FEW = 2
_LINES_OF_A_TABLE = re.compile(r"\|[^\r\n]*(?:\r?\n\|[^\r\n]*)*")


class Marked(NamedTuple):
    """`is_own` is for a conclusion that the writer drew and did not cite.

    `is_label` is for a part of a table's header that claims nothing, and whose marks stand for the rows.
    """

    span: ClaimSpan
    sources: frozenset[int]
    is_flagged: bool
    is_own: bool
    is_label: bool = False


class Marks(NamedTuple):
    """`under_tables` has the marks of whole tables, by the end of the last row's line."""

    after_claims: list[str]
    under_tables: dict[int, str]


def marks_of(claims: Sequence[Marked], text: str) -> Marks:
    premises = {source for claim in claims if not (claim.is_own or claim.is_label) for source in claim.sources}

    def needs_marks(claim: Marked) -> bool:
        # They would clutter code, and would pass the writer's conclusion off as a source's.
        return claim.span.kind != "code" and not (claim.is_own and claim.sources <= premises)

    shown = [claim.sources if needs_marks(claim) else frozenset[int]() for claim in claims]
    under_tables: dict[int, str] = {}
    for table, places in groupby(range(len(claims)), lambda place: claims[place].span.table):
        if table is None:
            continue
        labels, rows = list[int](), list[int]()
        for place in places:
            (labels if claims[place].is_label else rows).append(place)
        sources = frozenset[int]().union(*(shown[row] for row in rows))
        for label in labels:
            shown[label] &= sources
        if not (given := frozenset[int]().union(*(shown[label] for label in labels))):
            usual = _usual_sources([shown[row] for row in rows if shown[row]])
            holds = not any(claims[row].is_flagged for row in rows)
            if usual and holds and (end := _end_of_table(claims[rows[-1]].span, text)):
                given, under_tables[end] = usual, _written(usual)
        for row in rows:
            shown[row] -= set() if claims[row].is_flagged else given
    for place, (first, second) in enumerate(pairwise(claims)):
        if shown[place] == shown[place + 1] and _run_on(first, second, text):
            shown[place] = frozenset()
    return Marks([*map(_written, shown)], under_tables)


def _usual_sources(rows: Sequence[frozenset[int]]) -> frozenset[int]:
    """All of few, or else those that half of the rows cite, if that would clear enough rows of their marks."""
    counts = Counter(source for row in rows for source in row)
    usual = frozenset(source for source, count in counts.items() if len(counts) <= _FEW or 2 * count >= len(rows))
    return usual if sum(row <= usual for row in rows) >= _FEWEST_ROWS else frozenset()


def _run_on(first: Marked, second: Marked, text: str) -> bool:
    """Sentences in a row that hold, and cite the same sources, are marked once, after the last."""
    both_hold = all(one.span.kind == "sentence" and not one.is_flagged for one in (first, second))
    return both_hold and not text[first.span.end : second.span.start].strip(" ")


def _end_of_table(row: ClaimSpan, text: str) -> int | None:
    """None for a table inside a list or a quotation, which a line at the margin would end."""
    found = _LINES_OF_A_TABLE.match(text, text.rfind("\n", 0, row.start) + 1)
    return found.end() if found else None


def _written(sources: frozenset[int]) -> str:
    return "".join(f"[{number}]" for number in sorted(sources))
