"""How much of a claim's wording the source holds, as one number."""

import math
from typing import NamedTuple

from .alignment import Alignment


class Features(NamedTuple):
    in_best_two: float
    """The share of the claim's words, figures and dates that the two closest sentences hold."""


WEIGHTS = Features(4.24)
BIAS = -1.94


def measure(alignment: Alignment) -> Features:
    return Features(alignment.coverage(alignment.evidence[:2]))


def score(features: Features) -> float:
    odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, features, strict=True))
    return (1 + math.tanh(odds / 2)) / 2
