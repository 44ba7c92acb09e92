"""Which documents answer a query: BM25 over their parts, then the documents that the best hits name."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import tantivy
from tantivy import Occur, Query, Searcher

from ...evidence.text.words import STOP_TERMS, index_terms
from .document import tidy
from .records import DOCUMENTS, MAX_NAME_TERMS, PART_CHARACTERS, SCHEMA, matching, stored

_MAX_QUERY_TERMS = 200
_HEADING_WEIGHT = 0.5
_PHRASE_WEIGHT = 0.25
_PARTS_PER_SEARCH = 50
_HITS_FOLLOWED = 2
# A named document closes this share of the gap to the hit that names it, so it never overtakes that hit.
_MENTION_PULL = 0.5
_MAX_MENTIONED = 20
# A name that more parts than this contain ("Notes", "Introduction") is just a common word.
_COMMON_NAME_PARTS = 20


@dataclass(frozen=True)
class _Hit:
    score: float
    start: int


def rank(searcher: Searcher, text: str, limit: int) -> list[tantivy.Document]:
    """The stored records of the best documents, best first."""
    query = _query(index_terms(tidy(text))[:_MAX_QUERY_TERMS])
    hits = _best_parts(searcher, query, limit)
    scores = {file: hit.score for file, hit in hits.items()}
    for file, hit in list(hits.items())[:_HITS_FOLLOWED]:
        part = stored(_whole(searcher, file), "text")[hit.start : hit.start + PART_CHARACTERS]
        named = _named_in(searcher, part)
        own = _best_parts(searcher, query.and_must_match(_among(named)), len(named))
        for other in named:
            score = own[other].score if other in own else 0
            scores[other] = max(scores.get(other, score), score + _MENTION_PULL * (hit.score - score))
    return [_whole(searcher, file) for file in sorted(scores, key=lambda file: -scores[file])[:limit]]


def _query(words: list[str]) -> Query:
    """Built from terms, never parsed, so no text is syntax."""
    telling = dict.fromkeys([word for word in words if word not in STOP_TERMS] or words)
    pairs = dict.fromkeys(pair for pair in pairwise(words) if all(word in telling for word in pair))
    clauses = [
        *(Query.term_query(SCHEMA, "body", word, "freq") for word in telling),
        *(Query.boost_query(Query.term_query(SCHEMA, "heading", word, "freq"), _HEADING_WEIGHT) for word in telling),
        *(Query.boost_query(Query.phrase_query(SCHEMA, "body", [*pair]), _PHRASE_WEIGHT) for pair in pairs),
    ]
    return Query.boolean_query([(Occur.Should, clause) for clause in clauses])


def _best_parts(searcher: Searcher, query: Query, limit: int) -> dict[int, _Hit]:
    """The best part of each of at least `limit` files, if so many match, best first."""
    hits: dict[int, _Hit] = {}
    while len(hits) < limit:
        # One long document can fill a whole page of results, so those already found are left out of the next.
        remaining = query.and_must_not_match(_among(hits)) if hits else query
        found = searcher.search(remaining, _PARTS_PER_SEARCH, count=False).hits
        addresses = [address for _, address in found]
        files, starts = (_numbers(searcher, field, addresses) for field in ("file", "start"))
        for (score, _), file, start in zip(found, files, starts, strict=True):
            hits.setdefault(file, _Hit(score, start))
        if len(found) < _PARTS_PER_SEARCH:
            break
    return hits


def _named_in(searcher: Searcher, text: str) -> list[int]:
    """The files whose name occurs in `text`."""
    words = index_terms(text)
    names = {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, MAX_NAME_TERMS + 1)
    }
    files: list[int] = []
    for name in sorted(names):
        if searcher.doc_freq("name", name) and _is_distinctive(searcher, name.split()):
            found = searcher.search(Query.term_query(SCHEMA, "name", name, "basic"), _MAX_MENTIONED, count=False).hits
            files += _numbers(searcher, "file", [address for _, address in found])
    return list(dict.fromkeys(files))[:_MAX_MENTIONED]


def _is_distinctive(searcher: Searcher, name: list[str]) -> bool:
    if all(word in STOP_TERMS or word.isdigit() for word in name):
        return False
    if len(name) == 1:
        return searcher.doc_freq("body", name[0]) <= _COMMON_NAME_PARTS
    found = searcher.search(Query.phrase_query(SCHEMA, "body", [*name]), _COMMON_NAME_PARTS + 1, count=False).hits
    return len(found) <= _COMMON_NAME_PARTS


def _among(files: Iterable[int]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, "file", list(files)), 0)


def _whole(searcher: Searcher, file: int) -> tantivy.Document:
    return next(matching(searcher, DOCUMENTS.and_must_match(_among([file])), 1))


def _numbers(searcher: Searcher, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
    return [int(value or 0) for value in searcher.fast_field_values(field, addresses)]
