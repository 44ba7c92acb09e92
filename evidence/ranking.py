"""Which passages of the pages that a search returned are worth a model's attention."""

import math
import re
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

import Stemmer

from .passages import Passage

# Chinese and Japanese have no spaces, so each pair of neighbouring characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
_NEIGHBOUR_WEIGHT = 0.3


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english: Any = Stemmer.Stemmer("english")


_stemmers = _Stemmers()


def terms(text: str) -> list[str]:
    words: list[str] = _stemmers.english.stemWords(_WORD.findall(text.casefold()))
    return words if text.isascii() else words + _PAIR.findall(text)


def bm25(query: str, texts: Sequence[str]) -> list[float]:
    return _bm25(Counter(set(terms(query))), [terms(text) for text in texts])


def best_first(query: str, texts: Sequence[str]) -> list[int]:
    scores = bm25(query, texts)
    return sorted(range(len(texts)), key=lambda place: -scores[place])


def rank_passages(pages: Sequence[Sequence[Passage]], query: str, objective: str) -> list[Passage]:
    """Best first. A passage gains from its neighbours and from how well its whole page matches."""
    wanted = Counter({**dict.fromkeys(terms(objective), 1), **dict.fromkeys(terms(query), 4)})
    page_terms = [[terms(passage["text"]) for passage in page] for page in pages]
    own = iter(_bm25(wanted, [words for page in page_terms for words in page]))
    whole = _bm25(wanted, [[word for words in page for word in words] for page in page_terms])
    scored: list[tuple[float, Passage]] = []
    for page, page_score in zip(pages, whole, strict=True):
        weight = (page_score / max(whole)) ** 2 if page_score else 0
        scores = [0.0, *(next(own) for _ in page), 0.0]
        for before, score, after, passage in zip(scores, scores[1:], scores[2:], page, strict=False):
            scored.append(((score + _NEIGHBOUR_WEIGHT * (before + after)) * weight, passage))
    # Among passages that match nothing, as on a page in another language, the opening ones say most.
    return [passage for _, passage in sorted(scored, key=lambda item: (-item[0], item[1]["index"]))]


def _bm25(wanted: Counter[str], documents: Sequence[Sequence[str]]) -> list[float]:
    counts = [Counter(filter(wanted.__contains__, words)) for words in documents]
    holding = Counter(term for found in counts for term in found)
    rarity = {term: math.log(1 + (len(documents) - count + 0.5) / (count + 0.5)) for term, count in holding.items()}
    mean_length = sum(map(len, documents)) / max(len(documents), 1) or 1
    return [
        sum(
            wanted[term] * rarity[term] * count / (count + 0.3 + 0.9 * len(words) / mean_length)
            for term, count in found.items()
        )
        for found, words in zip(counts, documents, strict=True)
    ]
