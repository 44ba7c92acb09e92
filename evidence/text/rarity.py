"""How much a word tells texts apart, and the ranking that rests on it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .words import terms


def rarity(holders: int, texts: int) -> float:
    """The weight of a word that `holders` of `texts` texts have: BM25's inverse document frequency."""
    return math.log(1 + (texts - holders + 0.5) / (holders + 0.5))


class Match(NamedTuple):
    """How often a text has each wanted term, and its length in terms."""

    counts: Counter[str]
    length: int


def match(wanted: Mapping[str, float], text: str) -> Match:
    words = terms(text)
    return Match(Counter(filter(wanted.__contains__, words)), len(words))


def weighted_bm25(wanted: Mapping[str, float], matches: Sequence[Match]) -> list[float]:
    holding = Counter(term for found in matches for term in found.counts)
    weights = {term: wanted[term] * rarity(count, len(matches)) for term, count in holding.items()}
    mean_length = sum(found.length for found in matches) / max(len(matches), 1) or 1
    return [
        sum(weights[term] * count / (count + 0.3 + 0.9 * length / mean_length) for term, count in counts.items())
        for counts, length in matches
    ]


def bm25(query: str, texts: Sequence[str]) -> list[float]:
    wanted = dict.fromkeys(terms(query), 1.0)
    return weighted_bm25(wanted, [match(wanted, text) for text in texts])


def best_first(query: str, texts: Sequence[str]) -> list[int]:
    scores = bm25(query, texts)
    return sorted(range(len(texts)), key=lambda place: -scores[place])
