"""The checkable parts of a claim, each with the places where the source states it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..text.plain import Span
from .dates import Date, Day
from .document import ParsedText
from .figures import Figure
from .numerals import Amount


@dataclass(frozen=True)
class Fact:
    kind: Literal["figure", "date", "name"]
    span: Span
    mentions: list[range]
    firm: bool = True
    """Whether its absence from the source is a mismatch in itself."""

    @cached_property
    def places(self) -> frozenset[int]:
        return frozenset(place for mention in self.mentions for place in mention)


def figure_facts(claim: ParsedText, source: ParsedText) -> list[Fact]:
    if not claim.figures:
        return []
    # A number such as 1500 reads as a year, but may be a count.
    stated = source.figures + [_as_figure(date) for date in source.dates if _is_bare_year(date)]
    stated += [cell.scaled for cell in source.cells if cell.scaled]
    facts: list[Fact] = []
    for figure in claim.figures:
        mentions: list[Span] = [other for other in stated if figure.is_stated_by(other)]
        if figure.ordinal and claim.lower.startswith("quarter", figure.end + 1):
            mentions += [date for date in source.dates if (date.readings[0].month + 2) // 3 == figure.readings[0].value]
        facts.append(Fact("figure", figure, [source.places_in(mention) for mention in mentions], figure.firm))
    return facts


def date_facts(claim: ParsedText, source: ParsedText) -> list[Fact]:
    facts: list[Fact] = []
    for date in claim.dates:
        mentions: list[Span] = [other for other in source.dates if date.is_stated_by(other, source.years)]
        if _is_bare_year(date) and not mentions:
            mentions += [other for other in source.figures if Day(int(other.readings[0].value)) in date.readings]
        facts.append(Fact("date", date, [source.places_in(mention) for mention in mentions]))
    return facts


def _is_bare_year(date: Date) -> bool:
    return date.end - date.start == 4 and len(date.readings) == 1 and not date.readings[0].month


def _as_figure(date: Date) -> Figure:
    return Figure(date.start, date.end, (Amount(date.readings[0].year, 0),))
