"""Which documents answer a query: the files that it names, BM25 over their parts, and those that best hits name."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import tantivy
from tantivy import Occur, Query, Searcher

from ...evidence.names import file_names_in, naming_terms, runs
from ...evidence.text.words import STOP_TERMS, index_terms
from .document import tidy
from .records import PART_CHARACTERS, SCHEMA, among

_MAX_QUERY_TERMS = 200
_LONGEST_QUERY = 2000
_LABEL_WEIGHT = 0.5
_FUNCTION_WORD_WEIGHT = 0.15
_PHRASE_WEIGHT = 0.25
_PARTS_PER_SEARCH = 50
_HITS_FOLLOWED = 2
# A named document closes this share of the gap to the hit that names it, so it never overtakes that hit.
_MENTION_PULL = 0.5
_MAX_MENTIONED = 20
_MOST_NAMESAKES = 3
# A name that more parts than this contain ("Notes", "Introduction") is just a common word.
_COMMON_NAME_PARTS = 20


@dataclass(frozen=True)
class _Hit:
    score: float
    start: int


def rank(searcher: Searcher, text: str, limit: int, text_of: Callable[[int], str]) -> list[int]:
    """The numbers of the best files, best first."""
    query = _query(text := tidy(text[:_LONGEST_QUERY]))
    hits = _best_parts(searcher, query, limit)
    scores = {file: hit.score for file, hit in hits.items()}
    for file, hit in list(hits.items())[:_HITS_FOLLOWED]:
        part = text_of(file)[hit.start : hit.start + PART_CHARACTERS]
        named = _named_in(searcher, part)
        own = _best_parts(searcher, query.and_must_match(among(named)), len(named))
        for other in named:
            score = own[other].score if other in own else 0
            scores[other] = max(scores.get(other, score), score + _MENTION_PULL * (hit.score - score))
    asked_for = _files_named(searcher, text)
    own = _best_parts(searcher, query.and_must_match(among(asked_for)), len(asked_for))
    return list(dict.fromkeys([*own, *sorted(scores, key=lambda file: -scores[file])]))[:limit]


def _query(text: str) -> Query:
    """Built from terms, never parsed, so no text is syntax."""
    words = index_terms(text)[:_MAX_QUERY_TERMS]
    telling = dict.fromkeys([word for word in words if word not in STOP_TERMS] or words)
    pairs = dict.fromkeys(pair for pair in pairwise(words) if all(word in telling for word in pair))
    rest = sorted(set(words) - telling.keys())
    naming = sorted(naming_terms(text) - STOP_TERMS)
    clauses = [
        *(Query.term_query(SCHEMA, "body", word, "freq") for word in telling),
        *(Query.boost_query(Query.term_query(SCHEMA, "body", word, "freq"), _FUNCTION_WORD_WEIGHT) for word in rest),
        *(Query.boost_query(Query.term_query(SCHEMA, "label", word, "basic"), _LABEL_WEIGHT) for word in naming),
        *(Query.boost_query(Query.phrase_query(SCHEMA, "body", [*pair]), _PHRASE_WEIGHT) for pair in pairs),
    ]
    return Query.boolean_query([(Occur.Should, clause) for clause in clauses])


def _best_parts(searcher: Searcher, query: Query, limit: int) -> dict[int, _Hit]:
    """The best part of each of at least `limit` files, if so many match, best first."""
    hits: dict[int, _Hit] = {}
    while len(hits) < limit:
        # One long document can fill a whole page of results, so those already found are left out of the next.
        remaining = query.and_must_not_match(among(hits)) if hits else query
        found = searcher.search(remaining, _PARTS_PER_SEARCH, count=False).hits
        addresses = [address for _, address in found]
        files, starts = (_numbers(searcher, field, addresses) for field in ("file", "start"))
        for (score, _), file, start in zip(found, files, starts, strict=True):
            hits.setdefault(file, _Hit(score, start))
        if len(found) < _PARTS_PER_SEARCH:
            break
    return hits


def _files_named(searcher: Searcher, query: str) -> list[int]:
    found = (_files_with(searcher, "file_name", name) for name in sorted(file_names_in(query)))
    return list(dict.fromkeys(file for files in found if len(files) <= _MOST_NAMESAKES for file in files))


def _named_in(searcher: Searcher, text: str) -> list[int]:
    """The files whose name occurs in `text`."""
    names = (name for name in runs(index_terms(text)) if searcher.doc_freq("name", name))
    found = (_files_with(searcher, "name", name) for name in names if _is_distinctive(searcher, name.split()))
    return list(dict.fromkeys(file for files in found for file in files))[:_MAX_MENTIONED]


def _files_with(searcher: Searcher, field: str, name: str) -> list[int]:
    if not searcher.doc_freq(field, name):
        return []
    found = searcher.search(Query.term_query(SCHEMA, field, name, "basic"), _MAX_MENTIONED, count=False).hits
    return _numbers(searcher, "file", [address for _, address in found])


def _is_distinctive(searcher: Searcher, name: list[str]) -> bool:
    if all(word in STOP_TERMS or word.isdigit() for word in name):
        return False
    if len(name) == 1:
        return searcher.doc_freq("body", name[0]) <= _COMMON_NAME_PARTS
    found = searcher.search(Query.phrase_query(SCHEMA, "body", [*name]), _COMMON_NAME_PARTS + 1, count=False).hits
    return len(found) <= _COMMON_NAME_PARTS


def _numbers(searcher: Searcher, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
    return [int(value or 0) for value in searcher.fast_field_values(field, addresses)]
