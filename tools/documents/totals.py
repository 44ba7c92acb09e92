"""The lines of a spreadsheet that sum up others.

Neither sign is enough alone. A firm may be called Total, and 3 may follow 1 and 2 by chance.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import isclose

# A column, and the decimal mark that its figures are read with.
_Reading = tuple[int, str]

_ROUNDING = 0.002
_TOTAL = re.compile(
    r"\b(?:(?:sub-?)?tota(?:l|ls|le|al|ux)|sum|summe|(?:ins)?gesamt|zwischensumme|suma|somme|razem|toplam|итого|всего)\b"
    r"|[合总總小][计計]|합계",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[^\w(−-]*([(−-]?)\W*(\d[\d\s.,'’]*)\W*")


def without_totals(rows: Sequence[list[str]], tell: Callable[[str], None]) -> Iterator[list[str]]:
    """A total has no name, or is called one, and adds up all the lines above it or those since the last total."""
    overall, recent = defaultdict[_Reading, float](float), defaultdict[_Reading, float](float)
    names_above = 0
    for place, row in enumerate(rows):
        figures = dict(_figures(row))
        names = [cell for cell in row if any(map(str.isalpha, cell))]
        adds_up = any(
            value and isclose(value, sums[reading], rel_tol=_ROUNDING)
            for reading, value in figures.items()
            for sums in (overall, recent)
        )
        label = names[0].strip(" :") if len(names) == 1 else ""
        is_unnamed = not names and place > 1 and names_above
        # In a sheet that is yet to be filled in there is nothing to add up, but a total lacks the others' details.
        closes_the_sheet = place == len(rows) - 1 and _TOTAL.fullmatch(label) and names_above > 1
        if (adds_up and (_TOTAL.search(label) or is_unnamed)) or closes_the_sheet:
            tell(f"Left out as a total: {', '.join(filter(None, row))}")
            recent.clear()
            continue
        for reading, value in figures.items():
            overall[reading] += value
            recent[reading] += value
        names_above = len(names)
        yield row


def _figures(row: Sequence[str]) -> Iterator[tuple[_Reading, float]]:
    for column, cell in enumerate(row):
        if found := _FIGURE.fullmatch(cell):
            for mark in ".,":
                whole, _, fraction = (re.sub(r"\D", "", part) for part in found[2].partition(mark))
                yield (column, mark), float(f"{'-' if found[1] else ''}{whole}.{fraction}")
