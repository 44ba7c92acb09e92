"""Which passages of the pages that a search returned are worth a model's attention."""

import math
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import Stemmer

from .passages import Passage

# Chinese and Japanese have no spaces, so each pair of neighbouring characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
# The same words as _WORD finds, several times as fast: lower case, with a space for everything else.
_ASCII_WORDS = re.sub(rb"[\W_]", b" ", bytes(range(256)).lower())
_OBJECTIVE_WEIGHT = 0.15
_NEIGHBOUR_WEIGHT = 0.25
_OPENING_WEIGHT = 0.7
_PLACE_PENALTY = 0.4


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english: Any = Stemmer.Stemmer("english", 0)  # its own cache is slower than none


_stemmers = _Stemmers()


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    return _stemmers.english.stemWord(word)


def terms(text: str) -> list[str]:
    if text.isascii():
        return list(map(_stem, text.encode().translate(_ASCII_WORDS).decode().split()))
    return [*map(_stem, _WORD.findall(text.casefold())), *_PAIR.findall(text)]


def bm25(query: str, texts: Sequence[str]) -> list[float]:
    wanted = dict.fromkeys(terms(query), 1.0)
    return _bm25(wanted, [_match(wanted, text) for text in texts])


def best_first(query: str, texts: Sequence[str]) -> list[int]:
    scores = bm25(query, texts)
    return sorted(range(len(texts)), key=lambda place: -scores[place])


def rank_passages(
    pages: Sequence[Sequence[Passage]], places: Sequence[int], query: str, objective: str
) -> list[tuple[float, Passage]]:
    """Scored passages, best first. `places` counts from 0 where each page stood in its engine's results."""
    wanted = dict.fromkeys(terms(objective), _OBJECTIVE_WEIGHT) | dict.fromkeys(terms(query), 1.0)
    matches = [[_match(wanted, passage["text"]) for passage in page] for page in pages]
    among_all = iter(_bm25(wanted, [match for page in matches for match in page]))
    as_wholes = _bm25(wanted, [_joined(page) for page in matches])
    scored: list[tuple[float, Passage]] = []
    for page, its_matches, whole, place in zip(pages, matches, as_wholes, places, strict=True):
        weight = whole * max(islice(among_all, len(page)), default=0) / (1 + _PLACE_PENALTY * place)
        scored += (
            (weight * score, passage) for score, passage in zip(_within_page(wanted, its_matches), page, strict=True)
        )
    # Among passages that match nothing, as on a page in another language, the opening ones say most.
    return sorted(scored, key=lambda item: (-item[0], item[1]["index"]))


class _Match(NamedTuple):
    counts: Counter[str]
    length: int


def _match(wanted: Mapping[str, float], text: str) -> _Match:
    words = terms(text)
    return _Match(Counter(filter(wanted.__contains__, words)), len(words))


def _joined(matches: Sequence[_Match]) -> _Match:
    counts = Counter(term for match in matches for term in match.counts.elements())
    return _Match(counts, sum(match.length for match in matches))


def _within_page(wanted: Mapping[str, float], matches: Sequence[_Match]) -> list[float]:
    """Rarity is counted within the page, since its subject's name tells none of its passages apart.

    A passage gains from its neighbours, and from standing near the top, where a page says who, what and when.
    """
    scores = [0.0, *_bm25(wanted, matches), 0.0]
    best = max(scores) or 1
    return [
        (own + _NEIGHBOUR_WEIGHT * (before + after)) / best + _OPENING_WEIGHT / place
        for place, (before, own, after) in enumerate(zip(scores, scores[1:], scores[2:], strict=False), 1)
    ]


def _bm25(wanted: Mapping[str, float], matches: Sequence[_Match]) -> list[float]:
    holding = Counter(term for match in matches for term in match.counts)
    rarity = {term: math.log(1 + (len(matches) - count + 0.5) / (count + 0.5)) for term, count in holding.items()}
    mean_length = sum(match.length for match in matches) / max(len(matches), 1) or 1
    return [
        sum(
            wanted[term] * rarity[term] * count / (count + 0.3 + 0.9 * length / mean_length)
            for term, count in counts.items()
        )
        for counts, length in matches
    ]
