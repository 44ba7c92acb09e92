"""Facts that the source lacks, or states about something else.

A fact's *rivals* are the other facts of its kind in the sentences closest to the claim. It is misattached when a rival
has taken its place among the claim's words, or when it stands far from all of them while a rival stands near.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeVar

from .alignment import Alignment
from .dates import Date
from .facts import Fact
from .figures import Figure
from .text import Span

_Spanned = TypeVar("_Spanned", bound=Span)

_MARGIN = 0.15
"""By how much a rival must fit better."""
_POOR_FIT = 0.15
_SUBJECT_MENTIONS = 3
_DATELINE_WORDS = 5
_MAX_RIVALS = 40


def fact_mismatches(facts: list[Fact], alignment: Alignment, *, same_language: bool) -> Iterator[str]:
    claim, source = alignment.claim, alignment.source
    claimed = {place for fact in facts for mention in fact.mentions for place in mention}
    for fact in facts:
        subject = f"the {fact.kind} {claim.written(fact.span)}"
        if fact.firm and not fact.mentions:
            yield f"{subject} is not in the source"
        elif same_language and (fact.firm or not fact.mentions):
            rivals = [span for span in _rivals(fact, alignment) if claimed.isdisjoint(source.places_in(span))]
            if rival := _displacing_rival(fact, rivals[:_MAX_RIVALS], alignment):
                problem = "is about something else in the source" if fact.mentions else "is not in the source"
                yield f"{subject} {problem}, which here has {source.written(rival)}"


def _displacing_rival(fact: Fact, rivals: list[Span], alignment: Alignment) -> Span | None:
    if not rivals:
        return None
    source = alignment.source
    own_fit = alignment.fit(fact.span, fact.mentions)
    own_neighbours = alignment.shared_neighbours(fact.span, fact.mentions)
    sentences = {source.sentence_of(mention.start) for mention in fact.mentions}
    page_wide = _holds_for_whole_page(fact, sentences, alignment)
    apart = alignment.evidence[0] not in sentences
    stranded = fact.firm and apart and not page_wide and own_fit < _POOR_FIT
    # Names of all kinds crowd a sentence, so one shared neighbour is too little where the name is close by anyway.
    needed = 2 if fact.kind == "name" and fact.mentions and (page_wide or not apart) else 1
    margin = _MARGIN if fact.firm else 2 * _MARGIN

    fits = {rival: alignment.fit(fact.span, [source.places_in(rival)]) for rival in rivals}
    for rival in sorted(rivals, key=lambda rival: -fits[rival]):
        if fits[rival] <= own_fit + margin:
            break
        neighbours = alignment.shared_neighbours(fact.span, [source.places_in(rival)])
        if stranded or neighbours >= max(needed, own_neighbours + 1):
            return rival
    return None


def _holds_for_whole_page(fact: Fact, sentences: set[int], alignment: Alignment) -> bool:
    """A page's subject and its dateline apply to sentences that do not repeat them."""
    source = alignment.source
    if fact.kind == "name":
        return 0 in sentences or len(sentences) >= _SUBJECT_MENTIONS
    if fact.kind == "date":
        return 0 in sentences or any(
            len(source.places_in(source.sentences[source.sentence_of(mention.start)])) - len(mention) <= _DATELINE_WORDS
            for mention in fact.mentions
        )
    return False


def _rivals(fact: Fact, alignment: Alignment) -> Iterator[Span]:
    source, own = alignment.source, fact.span
    for index in alignment.evidence:
        sentence = source.sentences[index]
        if isinstance(own, Figure):
            yield from filter(own.is_comparable_to, _within(source.figures, sentence))
        elif isinstance(own, Date):
            yield from filter(own.conflicts_with, _within(source.dates, sentence))
        else:
            for name in _within(source.names, sentence):
                if alignment.claim.places.keys().isdisjoint(source.terms[place] for place in source.places_in(name)):
                    yield name


def _within(spans: Sequence[_Spanned], sentence: Span) -> Sequence[_Spanned]:
    first, last = (bisect_left(spans, edge, key=lambda span: span.start) for edge in (sentence.start, sentence.end))
    return spans[first:last]
