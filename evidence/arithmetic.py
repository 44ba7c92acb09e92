"""Whether a figure that no premise states can be worked out from those that they do."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations
from typing import NamedTuple

from .support.document import ParsedText
from .support.figures import Figure
from .support.numerals import Amount
from .support.units import PERCENT, Unit

# Each further operand or operation makes it likelier that a wrong figure comes out by chance.
_MOST_OPERANDS = 12
_MOST_ADDED = 4
_ROUNDING = 0.02
# Among more figures than this, some pair gives almost any value, so the claim has to say that it calculates.
_FEW_OPERANDS = 4
_CALCULATING = re.compile(
    r"\b(?:together|total\w*|combined?|sum|overall|in all|both|than|gap|differ\w*|apart|after|before|later|earlier|by"
    r"|increase|rise|fall|drop|change|share|remain\w*)\b|[合共总總计計差比多少增减減占]"
)
_SCALING = re.compile(r"times|fold\b|\dx\b|×|\bper\b|\beach\b|average|\bmean\b|ratio|[倍每均]|当たり|あたり")


class _Operand(NamedTuple):
    value: float
    unit: Unit | None
    written: str
    is_year: bool = False


class _Result(NamedTuple):
    value: float
    unit: Unit | None
    working: str


def working(figure: Figure, claim: ParsedText, premises: ParsedText) -> str | None:
    """Such as "310 + 260": a sum, difference, share, change, product, ratio or mean of the premises' figures."""
    operands = _operands(premises)
    amounts = [operand for operand in operands if not operand.is_year]
    says_so = _CALCULATING.search(claim.lower) or _SCALING.search(claim.lower)
    if len(operands) > _FEW_OPERANDS and claim.language in ("en", "zh", "ja") and not says_so:
        return None
    results = [_differences(operands), _sums(amounts)]
    if figure.unit == PERCENT:
        results.append(_percentages(amounts))
    elif _SCALING.search(claim.lower):
        results.append(_scaled(amounts))
    return next((result.working for result in chain(*results) if _states(figure, result)), None)


def _operands(premises: ParsedText) -> list[_Operand]:
    figures = (figure for figure in premises.figures if figure.firm and not figure.ordinal)
    amounts = [_Operand(figure.readings[0].value, figure.unit, premises.written(figure)) for figure in figures]
    years = [_Operand(year, None, str(year), is_year=True) for year in sorted(premises.years) if year]
    return [*amounts[:_MOST_OPERANDS], *years[:_MOST_OPERANDS]]


def _alike(operands: Sequence[_Operand]) -> bool:
    return len({(operand.unit, operand.is_year) for operand in operands}) == 1


def _differences(operands: Sequence[_Operand]) -> Iterator[_Result]:
    for a, b in permutations(operands, 2):
        if a.value > b.value and _alike((a, b)):
            yield _Result(a.value - b.value, a.unit, f"{a.written} − {b.written}")


def _groups(operands: Sequence[_Operand]) -> Iterator[Sequence[_Operand]]:
    for unit in dict.fromkeys(operand.unit for operand in operands):
        alike = [operand for operand in operands if operand.unit == unit]
        for size in range(2, len(alike) + 1):
            if size <= _MOST_ADDED or size == len(alike):
                yield from combinations(alike, size)


def _sums(operands: Sequence[_Operand]) -> Iterator[_Result]:
    for group in _groups(operands):
        yield _Result(sum(part.value for part in group), group[0].unit, " + ".join(part.written for part in group))


def _percentages(operands: Sequence[_Operand]) -> Iterator[_Result]:
    for a, b in permutations(operands, 2):
        if b.value and _alike((a, b)):
            yield _Result(100 * a.value / b.value, PERCENT, f"{a.written} ÷ {b.written}")
            yield _Result(
                100 * abs(a.value - b.value) / b.value, PERCENT, f"the change from {b.written} to {a.written}"
            )
    for share in operands:
        if share.unit == PERCENT:
            yield _Result(100 - share.value, PERCENT, f"100% − {share.written}")


def _scaled(operands: Sequence[_Operand]) -> Iterator[_Result]:
    for a, b in permutations(operands, 2):
        yield _Result(a.value * b.value / (100 if b.unit == PERCENT else 1), None, f"{a.written} × {b.written}")
        if b.value:
            yield _Result(a.value / b.value, None, f"{a.written} ÷ {b.written}")
    for group in _groups(operands):
        mean = sum(part.value for part in group) / len(group)
        yield _Result(mean, group[0].unit, f"the mean of {', '.join(part.written for part in group)}")


def _states(figure: Figure, result: _Result) -> bool:
    # The claim's "percentage points" may carry no unit, but a percentage never comes out of plain counts.
    if figure.unit == PERCENT and result.unit != PERCENT:
        return False
    unit = result.unit if figure.unit else None
    if not replace(figure, negative=False).is_stated_by(Figure(0, 0, (Amount(result.value, 0),), unit)):
        return False
    close = any(math.isclose(amount.value, result.value, rel_tol=_ROUNDING) for amount in figure.readings)
    return close or bool(figure.hedge) or unit is not None
