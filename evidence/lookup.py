"""Finding the texts that bear on a claim, without reading them all again for each claim."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice, zip_longest

from .text.rarity import rarity
from .text.words import content_terms, terms

# Caps the work for one claim. A word that more texts hold than this tells little about any of them.
_MOST_HOLDERS = 200
_SMALLEST_GAIN = 0.15
_CONTEXT_WEIGHT = 0.4
# Among a few texts, a word that all of them have would otherwise count for nothing.
_UNSEEN_TEXTS = 10


class Lookup:
    """Answers with places in the list of texts that it was given. A word in a text's context counts for less."""

    def __init__(self, texts: Iterable[str], contexts: Iterable[str] = ()) -> None:
        self._terms: list[frozenset[str]] = []
        self._holders: defaultdict[str, dict[int, float]] = defaultdict(dict)
        context_terms = cache(content_terms)  # Many texts share a context.
        for place, (text, context) in enumerate(zip_longest(texts, contexts, fillvalue="")):
            weights = dict.fromkeys(context_terms(context), _CONTEXT_WEIGHT) | dict.fromkeys(content_terms(text), 1)
            self._terms.append(frozenset(weights))
            for term, weight in weights.items():
                self._holders[term][place] = weight

    def closest(self, claim: str, most: int) -> list[int]:
        scores = self._scores(terms(claim))
        return heapq.nlargest(most, scores, key=lambda place: (scores[place], -place))

    def covering(self, claim: str, most: int, first: int | None = None) -> list[int]:
        """The closest text, or `first`, then each that adds a fair part of what those before it lack."""
        left, chosen = set(terms(claim)), [] if first is None else [first]
        overall = self._scores(left)
        least_gain = _SMALLEST_GAIN * max(overall.values(), default=0)
        while len(chosen) < most:
            left -= self._terms[chosen[-1]] if chosen else set[str]()
            gains = self._scores(left)
            place = max(gains, key=lambda place: (gains[place], overall[place], -place), default=None)
            if place is None or gains[place] < least_gain:
                break
            chosen.append(place)
        return chosen

    def _scores(self, wanted: Iterable[str]) -> dict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(self._holders.keys() & wanted):
            holders = self._holders[term]
            value = rarity(len(holders), len(self._terms) + _UNSEEN_TEXTS)
            for place, weight in islice(holders.items(), _MOST_HOLDERS):
                scores[place] += value * weight
        return scores
