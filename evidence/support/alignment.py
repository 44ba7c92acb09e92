"""Where in the source each part of a claim is found, and which sentences hold most of it."""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..text.plain import Span
from .document import ParsedText

_MAX_QUOTES = 4
_SMALLEST_GAIN = 0.08
_REACH = 4
"""The distance, in content words, at which a word counts half as much."""
_OTHER_SENTENCE = 0.5
_MAX_MENTIONS = 12


@dataclass(frozen=True, slots=True)
class Cue:
    """A word, figure or date of the claim, and the places where the source has it."""

    place: int
    found: list[int]
    sentences: frozenset[int]
    weight: float


class Alignment:
    def __init__(self, claim: ParsedText, source: ParsedText, found: dict[int, list[int]]) -> None:
        self.claim = claim
        self.source = source
        self.cues = [self._cue(place, places) for place, places in sorted(found.items())]

    def _cue(self, place: int, found: list[int]) -> Cue:
        sentences = frozenset(map(self.source.sentence_of, found))
        # A word that is all over the page says little about where the evidence is.
        return Cue(place, found, sentences, 1 / (1 + math.log(len(sentences) or 1)))

    @cached_property
    def sentence_scores(self) -> dict[int, float]:
        return _scores(self.cues)

    @cached_property
    def evidence(self) -> list[int]:
        """The few sentences that together hold most of the claim, best first."""
        chosen: list[int] = []
        left = self.cues
        floor = _SMALLEST_GAIN * sum(cue.weight for cue in self.cues)
        while len(chosen) < _MAX_QUOTES and (gains := _scores(left)):
            best = max(gains, key=lambda sentence: (gains[sentence], self.sentence_scores[sentence], -sentence))
            if chosen and gains[best] < floor:
                break
            chosen.append(best)
            left = [cue for cue in left if best not in cue.sentences]
        return chosen

    def coverage(self, sentences: Sequence[int]) -> float:
        return sum(not cue.sentences.isdisjoint(sentences) for cue in self.cues) / max(len(self.cues), 1)

    def fit(self, fact: Span, mentions: Sequence[range]) -> float:
        """How far the words around a fact of the claim also stand around one of these mentions: 0 to 1."""
        own = self.claim.places_in(fact)
        context = [(cue, cue.weight * _closeness(_gap(cue.place, own))) for cue in self.cues if cue.place not in own]
        total = sum(weight for _, weight in context)
        fits = (
            sum(weight * self._nearness(cue, _gap(cue.place, own), mention) for cue, weight in context)
            for mention in self._likeliest(mentions)
        )
        return max(fits, default=0) / total if total else 0

    def has_company(self, fact: Span, sentences: set[int]) -> bool:
        """Whether one of these sentences also holds a rare word of the claim, or several common ones."""
        own = self.claim.places_in(fact)
        others = [cue for cue in self.cues if cue.place not in own]
        return any(sum(cue.weight for cue in others if index in cue.sentences) >= 1 for index in sentences)

    def shared_neighbours(self, fact: Span, mentions: Sequence[range]) -> int:
        """How many of the two words on each side of a fact stand on the same side of one of these mentions."""
        own = self.claim.places_in(fact)
        before = [cue for cue in self.cues if cue.place < own.start][::-1][:2]
        after = [cue for cue in self.cues if cue.place >= own.stop][:2]
        matched = (
            self._run(before, mention.start, -1) + self._run(after, mention.stop - 1, 1)
            for mention in self._likeliest(mentions)
        )
        return max(matched, default=0)

    def _run(self, cues: list[Cue], edge: int, direction: int) -> int:
        sentence = self.source.sentence_of(edge)
        for count, cue in enumerate(cues):
            steps = (edge + direction * step for step in range(1, 2 + count))
            if not any(_holds(cue.found, place) and self.source.sentence_of(place) == sentence for place in steps):
                return count
        return len(cues)

    def _likeliest(self, mentions: Sequence[range]) -> list[range]:
        if len(mentions) <= _MAX_MENTIONS:
            return list(mentions)
        return heapq.nlargest(
            _MAX_MENTIONS, mentions, key=lambda at: self.sentence_scores.get(self.source.sentence_of(at.start), 0)
        )

    def _nearness(self, cue: Cue, gap_in_claim: int, mention: range) -> float:
        before, after = bisect_left(cue.found, mention.start), bisect_left(cue.found, mention.stop)
        sentence = self.source.sentence_of(mention.start)
        return max(
            (
                _closeness(max(_gap(place, mention) - gap_in_claim, 0))
                * (1 if self.source.sentence_of(place) == sentence else _OTHER_SENTENCE)
                for place in cue.found[max(before - 1, 0) : before] + cue.found[after : after + 1]
            ),
            default=0,
        )


def _scores(cues: list[Cue]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for cue in cues:
        for sentence in cue.sentences:
            scores[sentence] += cue.weight
    return scores


def _holds(places: list[int], place: int) -> bool:
    index = bisect_left(places, place)
    return places[index : index + 1] == [place]


def _gap(place: int, span: range) -> int:
    return max(span.start - place - 1, place - span.stop, 0)


def _closeness(gap: int) -> float:
    return _REACH / (_REACH + gap)
