"""Dates in a text, from a century down to a day."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..text.plain import Span
from .numerals import CJK_DIGITS, CJK_SCALES, ORDINALS, SCALES, any_of, read_cjk, read_words
from .units import UNITS

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari",
    "february feb februar fevrier febrero fevereiro febbraio februari",
    "march mar marz mars marzo marco maart",
    "april apr avril abril aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug aout agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember decembre diciembre dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ENGLISH_MONTHS = [names.split()[0] for names in _MONTH_NAMES]
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}

_ORDINAL = f"twenty-first|{any_of(ORDINALS)}"
_MONTH = rf"{any_of(_MONTHS)}\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d|[.,:]\d\d?(?!\d)|%)"
_TH = "(?:st|nd|rd|th|er)?"
_YEAR = r"(?:1\d|20|21)\d\d(?!\d)"
_TO = r"\ ?(?:-|to|and)\ ?"
_CJK = rf"(?:\d\d?|[{CJK_DIGITS}十]{{1,3}})"
_MEASURE = any_of(word for word in (*UNITS, *SCALES) if word not in ("年", "成", "周", "天", "ha"))
_DATE = re.compile(
    rf"""(?=[\d{CJK_DIGITS}十令平昭]|(?<![a-z])[adefgjlmnost])(?<![\d$€£¥])(?<!\d[.,])(?:
      (?P<year_a>{_YEAR})[-/.](?P<month_a>1[0-2]|0?[1-9])[-/.](?P<day_a>3[01]|[12]\d|0?[1-9])(?!\d)
    | (?P<either>{_DAY}|\d\d?(?=\.))[-/.](?P<other>\d\d?)(?:[-/.](?P<year_b>{_YEAR})|/(?P<short_b>\d\d)(?!\d))
    | (?:(?:(?P<year_c>\d{{4}}|[{CJK_DIGITS}]{{4}})|(?P<era>{any_of(_ERAS)})(?P<reign>{_CJK}|元))\ ?年(?!代)\ ?
        |(?={_CJK}\ ?月))(?:(?P<month_c>{_CJK})\ ?月\ ?(?:(?P<day_c>{_CJK})\ ?[日号])?)?
    | (?P<day_d>{_DAY}){_TH}(?:{_TO}(?P<last_d>{_DAY}){_TH})?\.?[ -]{{1,3}}(?:of\ |de\ )?(?P<month_d>{_MONTH})
        (?!\.?\ {_DAY}{_TH},)(?:\.?,?[ -]{{1,3}}(?:de\ )?(?P<year_d>{_YEAR}))?
    | (?P<month_e>{_MONTH})(?:\.?\ {{1,3}}(?:the\ )?(?P<day_e>{_DAY}){_TH}(?:-(?P<last_e>{_DAY}){_TH})?)?
        (?:\.?\ ?,?\s{{0,3}}(?:of\ |de\ )?(?P<year_e>{_YEAR}))?
    | (?P<century>\d\d|{_ORDINAL})(?:{_TH}[ -]century|\ ?世[纪紀])
    | (?P<decade>(?:1\d|20)\d0)(?:'?s\b|年代)
    | (?P<year_f>{_YEAR})(?![.,]\d\d?\d?(?!\d)|\ ?(?:{_MEASURE}(?![a-z])|[{CJK_SCALES}]))
        (?:[-/](?P<short_f>\d\d)(?![\d%]))?
    )""",
    re.VERBOSE,
)


class Day(NamedTuple):
    """Zero stands for a part that is not given."""

    year: int
    month: int = 0
    day: int = 0


@dataclass(frozen=True, slots=True)
class Date(Span):
    readings: tuple[Day, ...]
    """More than one for 3/4/2020, and for a decade or a century."""

    def is_stated_by(self, other: "Date", source_years: frozenset[int]) -> bool:
        """A page often gives the year once and then only days, so a day with no year borrows any year on the page."""
        if other.is_period and len(other.readings) > len(self.readings):
            return False
        return any(
            mine.month in (0, theirs.month)
            and mine.day in (0, theirs.day)
            and (mine.year in (0, theirs.year) or (mine.month and not theirs.year and mine.year in source_years))
            for mine in self.readings
            for theirs in other.readings
        )

    def conflicts_with(self, other: "Date") -> bool:
        """Whether some part that both give is different."""
        return all(
            any(one and two and one != two for one, two in zip(mine, theirs, strict=True))
            for mine in self.readings
            for theirs in other.readings
        )

    @property
    def is_period(self) -> bool:
        return len(self.readings) >= 10


def find_dates(text: str, lower: str) -> list[Date]:
    """The dates of a plain text, given also in lower case."""
    dates: list[Date] = []
    for match in _DATE.finditer(lower):
        parts = {name.split("_")[0]: part for name, part in match.groupdict().items() if part}
        if not parts or (parts.keys() == {"month"} and not _is_month_alone(text, match)):
            continue
        start, end = match.span()
        readings = _readings(parts)
        dates.append(Date(start, end, readings))
        first = readings[0]
        if "last" in parts:
            dates.append(Date(start, end, (first._replace(day=int(parts["last"])),)))
        elif short := match["short_f"]:
            dates[-1:] = _year_and_suffix(start, end, first.year, int(short))
    return dates


def _is_month_alone(text: str, match: re.Match[str]) -> bool:
    """With no day or year, only "in May" is a date: not "may rise", "Theresa May" or "April Smith"."""
    if match["month_c"]:
        return True
    before = text[max(match.start() - 12, 0) : match.start()]
    return (
        match[0] in _ENGLISH_MONTHS
        and text[match.start()].isupper()
        and bool(re.search(r"(?:\b[a-z]+|\b(?:In|By|On|Since|Last|From)|,)[ -]+$", before))
    )


def _readings(parts: dict[str, str]) -> tuple[Day, ...]:
    def number(name: str) -> int:
        part = parts.get(name, "0")
        return _MONTHS.get(part) or (int(part) if part.isdecimal() else int(read_cjk(part).value))

    if century := parts.get("century"):
        end = 100 * int(century if century.isdecimal() else read_words(century).value)
        return tuple(Day(year) for year in range(max(end - 100, 1), end + 1)) or (Day(0),)
    if "decade" in parts:
        return tuple(Day(number("decade") + year) for year in range(10))
    if "either" in parts:
        years = [number("year")] if "year" in parts else [2000 + number("short"), 1900 + number("short")]
        one, other = number("either"), number("other")
        return tuple(Day(year, month, day) for year in years for month, day in ((one, other), (other, one)))
    year = _ERAS[parts["era"]] + (number("reign") or 1) if "era" in parts else number("year")
    return (Day(year, number("month"), number("day")),)


def _year_and_suffix(start: int, end: int, year: int, suffix: int) -> list[Date]:
    """2019-21 is two years, and 2019-03 a month."""
    last = year + (suffix - year) % 100
    if last - year > 50 and 1 <= suffix <= 12:
        return [Date(start, end, (Day(year, suffix),))]
    return [Date(start, end, (Day(year),)), Date(start, end, (Day(last),))]
