"""How much of a claim's wording the source holds, as one number."""

import math
from typing import NamedTuple

from ..text.function_words import word_set
from ..text.words import stem
from .alignment import Alignment
from .facts import Fact


class Features(NamedTuple):
    coverage: float
    """The share of the claim's words, figures and dates in its two closest sentences, drawn to a half when few."""
    ending: float
    """Whether those sentences hold the claim's last word: a sentence tends to end on its point."""
    doubtful: float
    """Whether the source lacks something that may be a name or a figure."""


# Fitted by `python -m bench.support`.
WEIGHTS = Features(coverage=4.59, ending=0.78, doubtful=-0.91)
BIAS = -2.56

# Words that a paraphrase adds and drops freely.
_LIGHT_WORDS = word_set(
    """include use make take give get go come become serve locate know call name consider describe note report say state
    show suggest indicate according various several many certain particular typically generally often currently
    previously later now well like example addition additionally furthermore moreover provide involve feature one part
    type way cannot doesn didn isn wasn aren weren hasn couldn wouldn shouldn"""
)
_LIGHT_TERMS = frozenset(map(stem, _LIGHT_WORDS))


def measure(alignment: Alignment, facts: list[Fact]) -> Features:
    closest = alignment.evidence[:2]
    telling = [cue for cue in alignment.cues if alignment.claim.terms[cue.place] not in _LIGHT_TERMS]
    held = [not cue.sentences.isdisjoint(closest) for cue in telling or alignment.cues]
    return Features(
        coverage=(sum(held) + 1) / (len(held) + 2),
        ending=any(held[-1:]),
        doubtful=any(not fact.mentions for fact in facts),
    )


def score(features: Features) -> float:
    odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True))
    return (1 + math.tanh(odds / 2)) / 2
