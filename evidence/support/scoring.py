"""How much of a claim's wording the source holds, as one number."""

import math
from typing import NamedTuple

from .alignment import Alignment


class Features(NamedTuple):
    in_evidence: float
    missing_words: float
    mismatches: float


WEIGHTS = Features(4.0, -0.5, -1.0)
BIAS = -1.8


def measure(alignment: Alignment, mismatches: int) -> Features:
    return Features(
        in_evidence=alignment.coverage(alignment.evidence),
        missing_words=math.log1p(sum(not cue.found for cue in alignment.cues)),
        mismatches=mismatches,
    )


def score(features: Features) -> float:
    odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True))
    return (1 + math.tanh(odds / 2)) / 2
