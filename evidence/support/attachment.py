"""Facts that the source lacks, or states about something else."""

from collections.abc import Iterator

from .alignment import Alignment
from .dates import Date
from .facts import Fact
from .figures import Figure
from .text import Span

_MARGIN = 0.15


def fact_mismatches(facts: list[Fact], alignment: Alignment, *, same_language: bool) -> Iterator[str]:
    claim, source = alignment.claim, alignment.source
    claimed = {place for fact in facts for mention in fact.mentions for place in mention}
    for fact in facts:
        if not fact.firm:
            continue
        subject = f"the {fact.kind} {claim.written(fact.span)}"
        if not fact.mentions:
            yield f"{subject} is not in the source"
        elif same_language:
            rivals = [span for span in _rivals(fact, alignment) if claimed.isdisjoint(source.places_in(span))]
            fits = {rival: alignment.best_fit(fact.span, [source.places_in(rival)]) for rival in rivals}
            if fits and max(fits.values()) > alignment.best_fit(fact.span, fact.mentions) + _MARGIN:
                rival = source.written(max(fits, key=fits.__getitem__))
                yield f"{subject} is in the source, but about something else: here the source has {rival}"


def _rivals(fact: Fact, alignment: Alignment) -> Iterator[Span]:
    source, own = alignment.source, fact.span
    for index in alignment.evidence:
        sentence = source.sentences[index]
        if isinstance(own, Figure):
            yield from (
                f for f in source.figures if sentence.start <= f.start < sentence.end and own.is_comparable_to(f)
            )
        elif isinstance(own, Date):
            yield from (d for d in source.dates if sentence.start <= d.start < sentence.end and own.is_comparable_to(d))
        else:
            yield from (name for name in source.names_in(sentence) if name.firm)
