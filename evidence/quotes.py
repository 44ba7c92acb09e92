"""The fewest whole sentences of some passages that show a claim."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .lookup import Lookup
from .passages import Passage
from .text.plain import plain
from .text.sentences import split_sentences

MOST_QUOTES = 3
_BLOCK_OF_CODE = re.compile(r"[^\n]+(?:\n[^\n]+){0,11}")
_TABLE_RULE = re.compile(r"[-:|=~^#*`\s]+")
_TABLE_HEADER = re.compile(r"^\|.*\|(?=\n\|[-:| ]+$)", re.MULTILINE)


class Quote(NamedTuple):
    text: str
    passage: Passage


def quotes_for(claim: str, passages: Sequence[Passage], most: int = MOST_QUOTES, pointer: str = "") -> list[Quote]:
    """The deciding one first: the sentence that holds `pointer`, or else the one with most of the claim's words.

    Each further sentence adds a fair part of what those before it lack.
    """
    quotes, contexts = list[Quote](), list[str]()
    for passage in passages:
        sentences = _sentences(passage["text"], passage.get("code", False))
        quotes += (Quote(text, passage) for text in sentences)
        # A sentence often leaves its subject to its title and headings, and a row to its table's header.
        contexts += [_context(passage)] * len(sentences)
    lookup = Lookup((quote.text for quote in quotes), contexts)
    pointed = next((place for place, quote in enumerate(quotes) if holds(quote.text, pointer)), None)
    return [quotes[place] for place in lookup.covering(claim, most, first=pointed)] or quotes[:1]


def holds(text: str, words: str) -> bool:
    """Whether `text` has these very words, whatever their case, spacing and punctuation."""
    return bool(wanted := _letters(words)) and wanted in _letters(text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", plain(text).casefold())


def _context(passage: Passage) -> str:
    return " ".join([passage["title"], *passage.get("headings", ()), *_TABLE_HEADER.findall(passage["text"])])


@lru_cache(maxsize=1024)
def _sentences(text: str, is_code: bool) -> list[str]:
    if is_code:
        return _BLOCK_OF_CODE.findall(text)
    sentences, headers = (text[span.start : span.end] for span in split_sentences(text)), _TABLE_HEADER.findall(text)
    return [one for one in sentences if one not in headers and not _TABLE_RULE.fullmatch(one)] or [text]
