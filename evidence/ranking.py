"""Which passages of the pages that a search returned are worth a model's attention."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from .passages import Passage
from .text.rarity import Match, match, weighted_bm25
from .text.words import terms

_OBJECTIVE_WEIGHT = 0.15
_NEIGHBOUR_WEIGHT = 0.25
_OPENING_WEIGHT = 0.7
_PLACE_PENALTY = 0.4


def rank_passages(
    pages: Sequence[Sequence[Passage]], places: Sequence[int], query: str, objective: str
) -> list[tuple[float, Passage]]:
    """Scored passages, best first. `places` counts from 0 where each page stood in its engine's results."""
    wanted = dict.fromkeys(terms(objective), _OBJECTIVE_WEIGHT) | dict.fromkeys(terms(query), 1.0)
    matches = [[match(wanted, passage["text"]) for passage in page] for page in pages]
    among_all = iter(weighted_bm25(wanted, [found for page in matches for found in page]))
    as_wholes = weighted_bm25(wanted, [_joined(page) for page in matches])
    scored: list[tuple[float, Passage]] = []
    for page, its_matches, whole, place in zip(pages, matches, as_wholes, places, strict=True):
        weight = whole * max(islice(among_all, len(page)), default=0) / (1 + _PLACE_PENALTY * place)
        scored += (
            (weight * score, passage) for score, passage in zip(_within_page(wanted, its_matches), page, strict=True)
        )
    # Among passages that match nothing, as on a page in another language, the opening ones say most.
    return sorted(scored, key=lambda item: (-item[0], item[1]["index"]))


def _joined(matches: Sequence[Match]) -> Match:
    counts = Counter(term for found in matches for term in found.counts.elements())
    return Match(counts, sum(found.length for found in matches))


def _within_page(wanted: Mapping[str, float], matches: Sequence[Match]) -> list[float]:
    """Rarity is counted within the page, since its subject's name tells none of its passages apart.

    A passage gains from its neighbours, and from standing near the top, where a page says who, what and when.
    """
    scores = [0.0, *weighted_bm25(wanted, matches), 0.0]
    best = max(scores) or 1
    return [
        (own + _NEIGHBOUR_WEIGHT * (before + after)) / best + _OPENING_WEIGHT / place
        for place, (before, own, after) in enumerate(zip(scores, scores[1:], scores[2:], strict=False), 1)
    ]
