"""Where passages speak of a column: under its name, by its name, or with another amount in its unit."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...evidence.matching import Phrase
from ...evidence.passages import Passage
from ...evidence.quotes import Quote
from ...evidence.support.document import read
from ...evidence.text.plain import plain
from ...evidence.text.sentences import split_sentences
from .columns import label_of
from .state import Column

_FIELD_START = r"(?:^[-+>#| \t]*|(?<=[.;]\s)[ \t]*|(?<=[。；]))"
_NEXT_FIELD = r"(?:[.;] +|[。；])[^\n.;:：]{1,60}[:：]"
# An indented line, or one that starts with a small letter, goes on with a field's value.
_FIELD_VALUE = rf"(?:(?!{_NEXT_FIELD})[^\n]|\n(?=[ \t]+\S|(?-i:[a-z]))(?![^\n]*:\s))+"


class Labelled(NamedTuple):
    value: str
    quote: Quote


def labelled_values(column: Column, passages: Sequence[Passage]) -> Iterator[Labelled]:
    """As in "Status: Final" or "The fee is $40."."""
    field, sentence = _patterns(column["name"])
    for passage in passages:
        words = plain(text := passage["text"])
        spans = split_sentences(text) if sentence.search(words) else ()
        for found in filter(None, (*field.finditer(words), *(sentence.match(words, s.start, s.end) for s in spans))):
            yield Labelled(found["value"], Quote(text[found.start() : found.end()].strip(), passage))


def rivals(value: str, passages: Sequence[Passage], known: str = "") -> list[Passage]:
    """Those with another amount in the value's unit, apart from the amounts in `known`."""
    own = read(value).figures
    if len(own) != 1 or not own[0].unit:
        return []
    amounts = [figure.readings for figure in (*own, *read(known).figures)]
    return [
        passage
        for passage in passages
        if any(one.unit == own[0].unit and one.readings not in amounts for one in read(passage["text"]).figures)
    ]


def mentions(column: Column, passages: Sequence[Passage]) -> list[Passage]:
    """A passage for each use of the column's name."""
    name = Phrase(label_of(column["name"]))
    return [one for one in passages for _ in name.spans(one["text"], one["text"].lower())]


def has_words(text: str, words: str) -> bool:
    """As whole words, so that 40 is not found in 400."""
    return bool(words.strip() and Phrase(words).spans(text, text.lower()))


@lru_cache(maxsize=512)
def _patterns(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For the column's name as a field's label, and as a sentence's subject."""
    label = r"[- \t]+".join(map(re.escape, re.split(r"[- ]+", plain(label_of(name)).strip())))
    field = rf"{_FIELD_START}{label}[ \t]*[:：=][ \t]*(?P<value>{_FIELD_VALUE})"
    sentence = rf"(?:the )?{label}\s+(?:is|are)\s+(?P<value>.+)"
    return re.compile(field, re.IGNORECASE | re.MULTILINE), re.compile(sentence, re.IGNORECASE | re.DOTALL)
