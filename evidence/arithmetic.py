"""Whether a figure that no premise states can be worked out from those that they do."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations
from typing import NamedTuple

from .support.document import ParsedText, read
from .support.figures import Figure
from .support.numerals import Amount
from .support.units import PERCENT, Unit

# Each further operand or operation makes it likelier that a wrong figure comes out by chance.
_MOST_OPERANDS = 12
_MOST_ADDED = 4
_ROUNDING = 0.02
_ROUNDING_OF_A_ROUGH_FIGURE = 0.1
# Among more figures than this, some pair gives almost any value, so the claim has to say that it calculates.
_FEW_OPERANDS = 4
_CALCULATING = re.compile(
    r"\b(?:together|total\w*|combined?|sum|overall|in all|both|than|gap|differ\w*|apart|after|before|later|earlier|by"
    r"|increase|rise|fall|drop|change|share|remain\w*)\b|[合共总總计計差比多少增减減占]"
)
_SCALING = re.compile(r"times|fold\b|\dx\b|×|\bper\b|\beach\b|average|\bmean\b|ratio|[倍每均]|当たり|あたり")
_OPERATORS = str.maketrans({"×": "*", "÷": "/", "−": "-", "$": None})
# With commas or units, it is not sure how the figures are to be read. The length bounds the depth of its brackets.
_ARITHMETIC = re.compile(r"(?=.{,200}\Z)[-(\d. ]+[-+*/][-+*/()\d. ]+")
_OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SCALES = (1, 100, 1e4, 1e3, 1e6, 1e9, 1e12, 1e-3, 1e-6)


class _Operand(NamedTuple):
    value: float
    unit: Unit | None
    written: str
    is_year: bool = False


class _Result(NamedTuple):
    value: float
    unit: Unit | None
    working: str


def miscalculates(written: str, answer: str, claim_text: str = "") -> bool:
    """Whether the answer is bare arithmetic that does not come to the figure, at any scale or as a percentage.

    The claim shows whether the figure is a rough one, as in "nearly 60%".
    """
    expression = answer.partition("=")[0].translate(_OPERATORS)
    claim = read(claim_text)
    figures = [one for one in claim.figures if claim.written(one) == written] or read(written).figures
    if not (figures and _ARITHMETIC.fullmatch(expression)):
        return False
    try:
        value = abs(_evaluate(ast.parse(expression.strip(), mode="eval").body))
    except (SyntaxError, ValueError, ZeroDivisionError):
        return False
    stated = (amount for figure in figures for amount in figure.readings)
    results = [value * scale for scale in _SCALES]
    if "/" in expression and any(figure.unit == PERCENT for figure in figures):
        results.append(100 * abs(value - 1))  # A change is often given as the bare ratio of new to old.
    tolerance = _ROUNDING_OF_A_ROUGH_FIGURE if any(figure.hedge for figure in figures) else _ROUNDING
    return not any(
        math.isclose(amount.value, result, rel_tol=tolerance, abs_tol=amount.step / 2)
        for amount in stated
        for result in results
    )


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATIONS:
            return _OPERATIONS[type(op)](_evaluate(left), _evaluate(right))
        case _:
            raise ValueError("not plain arithmetic")


def working(written: str, claim_text: str, premises: str) -> str | None:
    """Such as "310 + 260": a sum, difference, share, change, product, ratio or mean of the premises' figures."""
    claim, operands = read(claim_text), _operands(read(premises))
    if not (figure := next((one for one in claim.figures if claim.written(one) == written), None)):
        return None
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
