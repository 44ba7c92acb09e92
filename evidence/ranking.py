"""Which passages of the pages that a search returned are worth a model's attention."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import sub
from typing import NamedTuple
from urllib.parse import unquote

from .names import file_name, file_names_in, name_terms, names_of_file, naming_terms
from .passages import CutPage
from .text.rarity import Match, rarity, weighted_bm25
from .text.words import STOP_TERMS, content_terms, terms

_OBJECTIVE_WEIGHT = 0.15
_NEIGHBOUR_WEIGHT = 0.4
_SECTION_WEIGHT = 0.5
_OPENING_WEIGHT = 0.7
_PHRASE_WEIGHT = 0.5
_PLACE_PENALTY = 0.4
# For each word of the query that is in a page's name.
_NAME_GAIN = 0.4
_NAMED_FILE_LEAD = 2
# A table is long, but is wanted for one of its rows.
_LONGEST_COUNTED = 2
_MOST_NAME_WORDS = 4
_OPENING_PASSAGES = 40
_CANDIDATES = 80
_READ_FOR_PHRASES = 20

Alike = Sequence[tuple[str, int]]
"""The URL and the place of each passage that is near to a query in meaning, nearest first."""


class Ranked(NamedTuple):
    score: float
    page: CutPage
    place: int


def rank_passages(pages: Sequence[CutPage], places: Sequence[int], query: str, objective: str) -> list[Ranked]:
    """The best passages, best first. `places` counts from 0 where each page stood in its engine's results."""
    wanted = dict.fromkeys(sorted(content_terms(objective)), _OBJECTIVE_WEIGHT) | dict.fromkeys(terms(query), 1.0)
    matched = [_Matches(page, wanted) for page in pages]
    ranked: list[Ranked] = []
    for matches, weight in zip(matched, _page_weights(matched, places, query, wanted), strict=True):
        ranked += (Ranked(weight * score, matches.page, place) for place, score in _within_page(matches, wanted))
    ranked = _best_first(ranked)
    pairs = _pairs(query)
    for number, (score, page, place) in enumerate(ranked[:_READ_FOR_PHRASES] if pairs else ()):
        shared = pairs & _pairs(page.layout.text_of(page.layout.pieces[place]))
        ranked[number] = Ranked(score * (1 + _PHRASE_WEIGHT * len(shared) / len(pairs)), page, place)
    return _best_first(ranked)


def interleaved(ranked: Sequence[Ranked], pages: Sequence[CutPage], alike: Alike) -> list[Ranked]:
    """The scores of words and of meaning cannot be compared, so the nth by meaning follows the nth by words."""
    by_url, merged = {page.url: page for page in pages}, list[Ranked]()
    for by_words, (url, place) in zip(ranked, alike, strict=False):
        merged += [by_words, Ranked(by_words.score, by_url[url], place)] if url in by_url else [by_words]
    return [*merged, *ranked[len(alike) :]]


class _Matches:
    """How strongly each passage of a page holds each wanted term, by BM25 without the term's rarity."""

    def __init__(self, page: CutPage, wanted: Mapping[str, float]) -> None:
        self.page, self.lengths = page, list(map(sub, page.layout.pieces.ends, page.layout.pieces.starts))
        self.counts = {term: counts for term in wanted if (counts := page.layout.counts(term))}
        mean = sum(self.lengths) / max(len(self.lengths), 1) or 1
        longest = _LONGEST_COUNTED * mean
        self._damping = [0.3 + 0.9 * (length if length < longest else longest) / mean for length in self.lengths]

    def scores(self, weights: Mapping[str, float]) -> dict[int, float]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term, counts in self.counts.items():
            weight, damping = weights[term], self._damping
            for place, count in counts.items():
                scores[place] += weight * count / (count + damping[place])
        return scores


def _page_weights(
    pages: Sequence[_Matches], places: Sequence[int], query: str, wanted: Mapping[str, float]
) -> list[float]:
    """A page counts by its best passage, its whole text, its place in the results, and how the query names it."""
    passages = sum(len(page.lengths) for page in pages)
    holders = Counter[str]()
    for page in pages:
        holders.update({term: len(counts) for term, counts in page.counts.items()})
    weights = {term: wanted[term] * rarity(count, passages) for term, count in holders.items()}
    wholes = [
        Match(Counter({term: counts.total() for term, counts in page.counts.items()}), sum(page.lengths))
        for page in pages
    ]
    naming = naming_terms(query) - STOP_TERMS
    own = [
        (whole * max(page.scores(weights).values(), default=0) or 1e-9)
        * _gain_by_name(page.page, naming)
        / (1 + _PLACE_PENALTY * place)
        for page, whole, place in zip(pages, weighted_bm25(wanted, wholes), places, strict=True)
    ]
    named, lead = file_names_in(query), _NAMED_FILE_LEAD * max(own, default=0)
    return [
        weight + lead if file_name(page.page.url) and named & names_of_file(unquote(page.page.url)) else weight
        for page, weight in zip(pages, own, strict=True)
    ]


def _gain_by_name(page: CutPage, naming: set[str]) -> float:
    shared = naming & set(name_terms(f"{page.title} {file_name(page.url)}"))
    return (1 + _NAME_GAIN) ** min(len(shared), _MOST_NAME_WORDS)


def _within_page(matches: _Matches, wanted: Mapping[str, float]) -> list[tuple[int, float]]:
    """Rarity is counted within the page, since its subject's name tells none of its passages apart.

    A passage gains from its neighbours, from its section, and from standing near the top, where a page says who, what
    and when.
    """
    pieces = matches.page.layout.pieces
    weights = {term: wanted[term] * rarity(len(counts), len(pieces)) for term, counts in matches.counts.items()}
    own = matches.scores(weights)
    leading = sorted(own, key=own.__getitem__, reverse=True)[:_CANDIDATES]
    best = own[leading[0]] if leading else 1
    near = {place + step for place in leading for step in (-2, -1, 0, 1, 2)} | set(range(_OPENING_PASSAGES))
    best_of_section: dict[tuple[int, int], float] = {}
    for place in leading:
        best_of_section.setdefault((pieces.sections[place], pieces.pages[place]), own[place])

    def score(place: int) -> float:
        key = pieces.sections[place], pieces.pages[place]
        neighbours = own.get(place - 1, 0) + own.get(place + 1, 0)
        section = best_of_section.get(key, 0) if pieces.sections[place] or matches.page.is_paged else 0
        matching = own.get(place, 0) + _NEIGHBOUR_WEIGHT * neighbours + _SECTION_WEIGHT * section
        return matching / best + _OPENING_WEIGHT / (place + 1)

    return [(place, score(place)) for place in near if 0 <= place < len(pieces)]


def _pairs(text: str) -> set[tuple[str, str]]:
    words = [word for word in terms(text) if word not in STOP_TERMS]
    return set(pairwise(words))


def _best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda item: (-item.score, item.place))
