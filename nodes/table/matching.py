"""The values that code can pass without a judge.

That a value is somewhere in a passage proves little: it may be another column's, another year's or in another unit.
So it must stand alone under the column's own name, as in "Status: Final" or "The fee is $40."
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...evidence.findings import evidence_text
from ...evidence.matching import Phrase
from ...evidence.passages import Passage
from ...evidence.quotes import Quote
from ...evidence.support.document import read
from ...evidence.support.numerals import SCALES, any_of
from ...evidence.support.rows import SCALE_NOTE
from ...evidence.support.units import UNITS
from ...evidence.text.plain import plain
from ...evidence.text.sentences import split_sentences
from .columns import label_of
from .scales import has_note
from .schemas import date_in, number_in
from .state import Column

_FIELD_START = r"(?:^[-+>#| \t]*|(?<=[.;]\s)[ \t]*|(?<=[。；]))"
_NEXT_FIELD = r"(?:[.;] +|[。；])[^\n.;:：]{1,60}[:：]"
# An indented line, or one that starts with a small letter, goes on with a field's value.
_FIELD_VALUE = rf"(?:(?!{_NEXT_FIELD})[^\n]|\n(?=[ \t]+\S|(?-i:[a-z]))(?![^\n]*:\s))+"
_NAMED = re.compile(rf"{_FIELD_START}(?:[^\n.;:：]+[:：=]|the(?: \w+){{1,3}} (?:is|are))\W*$", re.I | re.MULTILINE)
_LONGEST_NAME = 60
_UNIT = re.compile(
    rf"(?<![a-z])(?:{any_of(w for w in (*SCALES, *UNITS) if len(w) > 2 or not w.isalpha())})s?\b|[$€£¥%]", re.I
)


class Labelled(NamedTuple):
    value: str
    quote: Quote


def labelled_values(column: Column, passages: Sequence[Passage]) -> Iterator[Labelled]:
    field, sentence = _patterns(column["name"])
    for passage in passages:
        words = plain(text := passage["text"])
        spans = split_sentences(text) if sentence.search(words) else ()
        for found in filter(None, (*field.finditer(words), *(sentence.match(words, s.start, s.end) for s in spans))):
            yield Labelled(_bare(found["value"]), Quote(text[found.start() : found.end()].strip(), passage))


def rivals(found: Labelled, column: Column, passages: Sequence[Passage]) -> Iterator[Passage]:
    """Those with another amount in the value's unit, which no name of its own shows to be something else's."""
    own = read(found.value).figures
    if len(own) != 1 or not own[0].unit:
        return
    for passage in (one for one in passages if one["url"] == found.quote.passage["url"]):
        words, figures = plain(passage["text"]), read(passage["text"]).figures
        others = (one for one in figures if one.unit == own[0].unit and one.readings != own[0].readings)
        names = (_NAMED.search(words, max(one.start - _LONGEST_NAME, 0), one.start) for one in others)
        if any(not name or has_words(name[0], label_of(column["name"])) for name in names):
            yield passage


def other_mentions(found: Labelled, column: Column, passages: Sequence[Passage]) -> Iterator[Passage]:
    """Those that use the column's name in another way, as in "The fee was waived."."""
    name = Phrase(label_of(column["name"]))
    for passage in (one for one in passages if one["url"] == found.quote.passage["url"]):
        if len(name.spans(text := passage["text"], text.lower())) > len([*labelled_values(column, [passage])]):
            yield passage


def has_words(text: str, words: str) -> bool:
    """As whole words, so that 40 is not found in 400."""
    return bool(words.strip() and Phrase(words).spans(text, text.lower()))


def plain_match(
    value: Any, column: Column, ask: str, cited: Sequence[Passage], seen: Sequence[Passage]
) -> Quote | None:
    """The words of a cited passage that give the value, unless anything that was seen calls for judgement."""
    if not all(_is_spelt(value, other.value) for other in labelled_values(column, seen)):
        return None
    if not (found := next(labelled_values(column, cited), None)):
        return None
    # As a number, version 3.10 would become 3.1.
    if isinstance(value, float) and not column["schema"] and re.fullmatch(r"\d+\.\d*0", found.value):
        return None
    is_amount = number_in(found.value) is not None
    if any(rivals(found, column, seen)) or any(other_mentions(found, column, seen)):
        return None
    if is_amount and (column["description"] or _UNIT.search(ask) or _has_a_scale(seen)):
        return None
    # A request for one year's values is not met by a passage of another's.
    years = read(f"{ask}\n{column['description']}").years
    return found.quote if not years or years == read(evidence_text([found.quote.passage])).years else None


def _has_a_scale(passages: Sequence[Passage]) -> bool:
    return any(SCALE_NOTE.search(text := evidence_text([one])) or has_note(text) for one in passages)


def _is_spelt(value: Any, text: str) -> bool:
    if type(value) in (int, float):
        return number_in(text) == value
    if isinstance(value, bool):
        return text.casefold() in (("yes", "true") if value else ("no", "false"))
    if not isinstance(value, str):
        return False
    return _bare(plain(value)).casefold() == text.casefold() or date_in(text) == value


def _bare(text: str) -> str:
    return " ".join(text.split()).rstrip(".。")


@lru_cache(maxsize=512)
def _patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For the column's name as a field's label, and as a sentence's subject."""
    label = r"[- \t]+".join(map(re.escape, re.split(r"[- ]+", plain(label_of(name)).strip())))
    field = rf"{_FIELD_START}{label}[ \t]*[:：=][ \t]*(?P<value>{_FIELD_VALUE})"
    sentence = rf"(?:the )?{label}\s+(?:is|are)\s+(?P<value>.+)"
    return re.compile(field, re.IGNORECASE | re.MULTILINE), re.compile(sentence, re.IGNORECASE | re.DOTALL)
