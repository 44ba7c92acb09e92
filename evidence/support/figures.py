"""Figures in a text, and whether one is an honest way to state another."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..text.plain import Span
from .numerals import (
    CARDINALS,
    CJK_DIGITS,
    CJK_SCALES,
    DIGITS,
    ENGLISH_SCALES,
    IMPLIED_COUNTS,
    ORDINALS,
    SCALES,
    Amount,
    any_of,
    read_cjk,
    read_digits,
    read_words,
)
from .units import CURRENCY_SIGNS, PERCENT, UNITS, Unit

Hedge = Literal["about", "above", "below"]

_ABOUT = 0.05
_BOUND = 0.25

_SMALL = any_of(CARDINALS)
_TENS = any_of(word for word, value in CARDINALS.items() if value >= 20)
_ONES = any_of(word for word, value in (CARDINALS | ORDINALS).items() if 0 < value < 10)
_BELOW_100 = rf"(?:{_TENS}[ -]{_ONES}|{_SMALL})\b"
_SCALE = rf"{any_of(ENGLISH_SCALES)}\b"
_CJK_NUMBER = f"[{CJK_DIGITS}十][{CJK_DIGITS}{CJK_SCALES}]{{0,20}}(?:点[{CJK_DIGITS}]{{1,6}}[{CJK_SCALES}]{{0,2}})?"
_NOT_SCALE = "(?![瓦米克分])"  # 千瓦, 千米, 千克 and 百分点 are units.
_PARTS = {"half": 2, "quarter": 4} | {word: value for word, value in ORDINALS.items() if 3 <= value <= 10}
_FIRST_WORD = any_of((*CARDINALS, *ORDINALS, *IMPLIED_COUNTS, "a ", "a-", "half"))
_NUMBER = re.compile(
    rf"""(?=[.\d{CJK_DIGITS}十百]|(?<![a-z]){_FIRST_WORD})(?:
      (?P<mixed>(?:\d[\d,]{{0,15}}(?:\.\d{{1,9}})?\ ?[多余]?[{CJK_SCALES}]{{1,3}}{_NOT_SCALE}){{1,4}}(?:\d{{1,4}})?)
    | (?P<ratio>(?P<some>\d|{_SMALL})\ (?:in|out\ of)\ (?:every\ )?(?P<every>\d\d?|{_SMALL})\b(?![.,]\d))
    | (?P<digits>{DIGITS})(?P<ordinal>(?:st|nd|rd|th)\b)?
    | (?P<fraction>(?:(?P<count>a|{_SMALL})[ -](?P<part>{any_of(_PARTS)})s?|half)\b(?!\ a\ {_SCALE}))
    | (?P<words>(?:(?:half\ )?a(?=\ {_SCALE})|{_BELOW_100})
        (?:[ -]{_SCALE}(?:\ (?:and\ )?{_BELOW_100})?){{0,6}}(?:\ and\ a\ half)?|{any_of(ORDINALS)}\b)
    | (?P<implied>{any_of(IMPLIED_COUNTS)}\b)
    | (?P<cjk_whole>百|{_CJK_NUMBER})分[之の](?P<cjk_part>{_CJK_NUMBER}|\d{{1,3}}(?:\.\d{{1,9}})?)
    | (?P<cjk>{_CJK_NUMBER})
    )""",
    re.VERBOSE,
)
_SCALE_AFTER = re.compile(rf"\s{{0,3}}-?({any_of(SCALES)})(?![a-z])|([mbt])(?![a-z])")
_SHORT_SCALES = {"m": 1e6, "b": 1e9, "t": 1e12}
_UNIT_AFTER = re.compile(rf"\+?\s{{0,3}}[-多余]?({any_of(UNITS)})(?!(?<=[a-z])[a-z])")
_SIGN_BEFORE = re.compile(rf"((?<![a-z]){any_of(CURRENCY_SIGNS)}|[$€£¥])\s{{0,3}}$")
_MINUS_BEFORE = re.compile(r"(?:(?:^|[\s(])-|minus |负)$")
_BULLET_BEFORE = re.compile(r"^[ \t]*-\Z", re.MULTILINE)
# Accounts put a negative amount in brackets.
_BRACKETED_CELL = re.compile(r"(?<=[:|] \()[^()]{1,20}\)(?: ?[;|(]|$)", re.MULTILINE)
_LOSS = re.compile(
    r"f[ae]ll|outflow|\b(?:drop|de[cf]|down|los[st]|(?:be)?low|less|cut|reduc|shr|contract|neg|sl[iu])|[-(降跌减減亏]"
)
_AFTERNOON = re.compile(r"(?::\d\d)? ?p\.?m\b")
_RANGE_LINK = re.compile(r" ?(?:-|~|—|to|and|or|至|到|から) ?")
_NOUN_AFTER = re.compile(r" (?!(?:in|for|of|to|and|or|on|at|from|by|per)\b)[a-z]")
_PERIODS = {
    spelling: spellings.split()[0]
    for spellings in (
        "second",
        "minute",
        "hour hr hourly",
        "day daily",
        "week wk weekly",
        "month mo monthly",
        "year yr annum yearly annually",
    )
    for spelling in spellings.split()
}
_PERIOD_AFTER = re.compile(
    rf"(?: per [a-z]+|/[a-z]+| [a-z]+)??(?:(?: (?:per|an?|each|every) |/)({any_of(_PERIODS)})\b"
    rf"(?! (?:ago|earlier|later|before|after))| ((?=[a-z]+ly){any_of(_PERIODS)})\b(?! [a-z]))"
)
_CJK_COUNTER = re.compile("[个個名人家次项项種种倍座位条件所台辆岁歳届国]")
_HEDGE_BEFORE = re.compile(
    r"""(?:(?P<above>\b(?:over|above|(?:more|greater|higher)\ than|at\ least|exceed\w*|surpass\w*|upwards\ of
        |uber|mehr\ als|mindestens|plus\ de|mas\ de|mais\ de|oltre)
        |>|超过?了?|逾|突破|至少)
      |(?P<below>\b(?:under|below|(?:less|fewer|lower)\ than|up\ to|at\ most
        |unter|weniger\ als|bis\ zu|moins\ de|menos\ de|meno\ di)|<|不到|不足|低于)
      |(?P<about>\b(?:about|around|approx\w*\.?|roughly|nearly|almost|some|close\ to|circa|estimated
        |rund|etwa|knapp|fast|gut|ca\.|environ|pres\ de|presque|casi|cerca\ de|quase|quasi)
        |[~≈约約近]|约为|およそ))\s{0,3}$""",
    re.VERBOSE,
)
_HEDGES: dict[str | None, Hedge] = {"about": "about", "above": "above", "below": "below"}
_HEDGE_AFTER = re.compile(r"(?P<above>\+|-plus| or more|以上|[多余超])|(?P<about>左右|前後|程度| or so)")


@dataclass(frozen=True, slots=True)
class Figure(Span):
    readings: tuple[Amount, ...]
    unit: Unit | None = None
    hedge: Hedge | None = None
    scale: float = 1.0
    ordinal: bool = False
    negative: bool = False
    may_be_negative: bool = False
    """By its sign or by the words around it: "fell 5%"."""
    per: str | None = None
    """The period of a rate: "day" in "420 litres a day"."""
    counts_a_noun: bool = False
    firm: bool = True
    """False where the word may be no figure at all: "one of them", "the two", "both", the 2 of CO2."""

    def is_stated_by(self, other: "Figure") -> bool:
        if {self.hedge, other.hedge} == {"above", "below"} or (self.per and other.per and self.per != other.per):
            return False
        if (self.negative and not other.may_be_negative) or (other.negative and not self.may_be_negative):
            return False
        if self.unit and other.unit:
            if self.unit.dimension != other.unit.dimension:
                return False
            mine, theirs = self.unit, other.unit
            found = [(value - theirs.zero) * theirs.size / mine.size + mine.zero for value, _ in other.readings]
        elif other.counts_a_noun and self.unit == PERCENT:
            return False
        elif other.unit == PERCENT:
            return any(math.isclose(a.value * 100, b.value) for a in self.readings for b in other.readings)
        else:
            found = [value for value, _ in other.readings]
        return any(self._covers(amount, value) for amount in self.readings for value in found)

    def is_comparable_to(self, other: "Figure") -> bool:
        """Whether the two could answer the same question."""
        if self.unit and other.unit:
            return self.unit.dimension == other.unit.dimension
        return self.unit == other.unit and self.ordinal == other.ordinal

    def _covers(self, amount: Amount, found: float) -> bool:
        value, step = amount
        if value >= 1000 or self.hedge:
            step = max(step, _roundness(value)) if step >= 1 else step
        slack = min(step / 2, value * _BOUND) * (1 + 1e-9)
        if self.hedge == "above":
            return value <= found * (1 + 1e-9) <= value + max(min(step, value), value * _BOUND)
        if self.hedge == "below":
            return value * (1 - _BOUND) <= found <= value * (1 + 1e-9)
        if self.hedge == "about":
            return abs(found - value) <= max(slack, value * _ABOUT)
        return abs(found - value) <= (min(slack, value * _ABOUT) if step > 1 else slack)


def _roundness(value: float) -> float:
    digits = f"{value:.0f}"
    return 10.0 ** (len(digits) - len(digits.rstrip("0")))


def find_figures(text: str, span: Span, *, decimal_comma: bool) -> list[Figure]:
    """The figures of a plain, lower-case text from which the dates have been blanked."""
    figures = [_in_context(text, figure) for figure in _numbers(text, span, decimal_comma)]
    for index in reversed(range(len(figures) - 1)):
        low, high = figures[index : index + 2]
        if _RANGE_LINK.fullmatch(text, low.end, high.start):
            figures[index : index + 2] = _as_range(low, high)
    return figures


def _numbers(text: str, span: Span, decimal_comma: bool) -> Iterator[Figure]:
    for match in _NUMBER.finditer(text, span.start, span.end):
        start, end = match.span()
        if digits := match["digits"]:
            readings = read_digits(digits, decimal_comma=decimal_comma)
            if " " in digits:  # Or neighbouring cells of a table.
                readings += [read_digits(cell, decimal_comma=decimal_comma)[0] for cell in digits.split()]
            if _AFTERNOON.match(text, end):
                readings.append(Amount(readings[0].value + 12, 0))
            in_identifier = text[start - 1 : start].isascii() and text[start - 1 : start].isalpha()
            yield Figure(start, end, tuple(readings), ordinal=bool(match["ordinal"]), firm=not in_identifier)
        elif words := match["words"]:
            amount, ordinal = read_words(words), re.split("[ -]", words)[-1] in ORDINALS
            firm = amount.value > 2 and not (
                ordinal and text.startswith(",", end) and start == span.start
            )  # "Third, …"
            yield Figure(start, end, (amount,), scale=amount.step, ordinal=ordinal, firm=firm)
        elif match["implied"]:
            yield Figure(start, end, (Amount(IMPLIED_COUNTS[match[0]], 0),), firm=False)
        elif match["mixed"]:
            amount = read_cjk(match[0])
            scale = read_cjk("1" + match[0].lstrip("0123456789., ")).value
            yield Figure(start, end, (amount,), scale=scale, hedge="above" if {*"多余"} & {*match[0]} else None)
        elif match["cjk"]:
            amount = read_cjk(match[0])
            counted = bool(_CJK_COUNTER.match(text, end) or _UNIT_AFTER.match(text, end))
            if counted or len(match[0]) > 1 or text[start - 1 : start] == "第":
                is_tenths = amount.value > 2 and text.startswith("成", end)
                yield Figure(start, end, (amount,), firm=is_tenths or (counted and amount.value > 9))
        else:
            yield from _shares(match)


def _shares(match: re.Match[str]) -> Iterator[Figure]:
    """A fraction as a percentage, and the plain numbers that its words may equally be ("a third album")."""
    start, end = match.span()
    if match["cjk_whole"]:
        part, whole = read_cjk(match["cjk_part"]), read_cjk(match["cjk_whole"]).value
    elif match["ratio"]:
        part, whole = Amount(_small(match["some"]), 0), _small(match["every"])
    else:
        part, whole = Amount(_small(match["count"] or "a"), 0), _PARTS[match["part"] or "half"]
    if whole:
        firm = bool(match["cjk_whole"]) or match.string.startswith(" of ", end)
        share = Amount(100 * part.value / whole, part.step if whole == 100 else 1)
        yield Figure(start, end, (share,), PERCENT, hedge=None if whole == 100 else "about", firm=firm)
    if match["ratio"] or match["part"]:
        yield Figure(start, end, (Amount(whole, 0), Amount(part.value, 0)), firm=False)


def _small(written: str) -> int:
    return int(written) if written.isdecimal() else CARDINALS.get(written, 1)


def _in_context(text: str, figure: Figure) -> Figure:
    """Adds the sign, scale, unit and hedge that stand around a bare number."""
    start, end, readings, unit, scale = figure.start, figure.end, figure.readings, figure.unit, figure.scale
    if sign := _SIGN_BEFORE.search(text, max(start - 6, 0), start):
        start, unit = sign.start(), UNITS[sign[1]]
    if word := _SCALE_AFTER.match(text, end):
        scale = SCALES[word[1]] if word[1] else _SHORT_SCALES[word[2]]
        scaled = tuple(amount.times(scale) for amount in readings)
        # With no currency, "100m" may as well be metres.
        end, readings = word.end(), scaled + readings if word[2] and not unit else scaled
    if not figure.ordinal and (suffix := _UNIT_AFTER.match(text, end)):
        end, unit = suffix.end(), unit or UNITS[suffix[1]]
    before = max(start - 18, 0)
    minus = _MINUS_BEFORE.search(text, before, start) and not _BULLET_BEFORE.search(text, before, start)
    negative = bool(minus or (text.startswith(")", end) and _BRACKETED_CELL.match(text, start)))
    hedge = _HEDGE_BEFORE.search(text, before, start) or _HEDGE_AFTER.match(text, end)
    return Figure(
        start,
        end,
        readings,
        unit,
        hedge=_HEDGES[hedge.lastgroup] if hedge else figure.hedge,
        scale=scale,
        ordinal=figure.ordinal,
        negative=negative,
        may_be_negative=negative or bool(_LOSS.search(text, max(start - 40, 0), end + 20)),
        per=_PERIODS[rate[1] or rate[2]] if (rate := _PERIOD_AFTER.match(text, end)) else None,
        counts_a_noun=bool(_NOUN_AFTER.match(text, end)),
        firm=figure.firm or (unit is not None and figure.unit is None and text[figure.start].isascii()),
    )


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """In "$3 to 5 million" each end borrows from the other."""
    readings = low.readings
    if low.scale == 1 and readings[0].value * high.scale <= high.readings[0].value:
        readings += tuple(amount.times(high.scale) for amount in readings)
    return (
        replace(low, readings=readings, unit=low.unit or high.unit),
        replace(high, unit=high.unit or (None if high.counts_a_noun else low.unit), hedge=low.hedge, negative=False),
    )
