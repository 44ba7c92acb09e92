"""Finding the texts that bear on a claim, without reading them all again for each claim."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

from .text.rarity import rarity
from .text.words import content_terms, terms

# Caps the work for one claim. A word that more texts hold than this tells little about any of them.
_MOST_HOLDERS = 200
_SMALLEST_GAIN = 0.15


class Lookup:
    """Answers with places in the list of texts that it was given."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._terms = [content_terms(text) for text in texts]
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for place, held in enumerate(self._terms):
            for term in held:
                self._holders[term].append(place)

    def closest(self, claim: str, most: int) -> list[int]:
        scores = self._scores(terms(claim))
        return heapq.nlargest(most, scores, key=lambda place: (scores[place], -place))

    def covering(self, claim: str, most: int) -> list[int]:
        """The closest text, then each that adds a fair part of what those before it lack."""
        left, chosen, best = set(terms(claim)), list[int](), 0.0
        while len(chosen) < most and (scores := self._scores(left)):
            place = max(scores, key=lambda place: (scores[place], -place))
            best = best or scores[place]
            if scores[place] < _SMALLEST_GAIN * best:
                break
            chosen.append(place)
            left -= self._terms[place]
        return chosen

    def _scores(self, wanted: Iterable[str]) -> dict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(self._holders.keys() & wanted):
            holders = self._holders[term]
            weight = rarity(len(holders), len(self._terms))
            for place in holders[:_MOST_HOLDERS]:
                scores[place] += weight
        return scores
