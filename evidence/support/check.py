"""The support check: align a claim with its source, list the disagreements and score the rest."""

import re
from dataclasses import dataclass, replace

from ...runtime.text import one_line
from .alignment import Alignment
from .attachment import fact_mismatches
from .document import ParsedText, read
from .facts import Fact, date_facts, figure_facts
from .mismatches import Mismatch
from .name_matching import name_facts
from .negation import polarity_mismatches
from .quotations import quotation_mismatches
from .scoring import measure, score

THRESHOLD = 0.5
# Each part of a claim is weighed against each other part, so the work grows with the square of its length.
_MOST_CHARACTERS = 10_000
_MOST_WORDS = 500
_MOST_FIGURES = 100
_OPENING = 200
_SHARED_VOCABULARY = 0.9
_LIST_NUMBER = re.compile(r"^\W*?(\**)(?:\d{1,2}[.)、]|(?:Step|Option|Finding|Reason|Risk) \d{1,2}:\**)\s")


@dataclass(frozen=True)
class Support:
    supported: bool
    score: float
    """From 0 to 1; a supported claim has at least 0.5."""
    quotes: list[str]
    """Exact spans of the source: the few sentences closest to the claim, best first."""
    reasons: list[str]
    """Why the claim is not supported."""
    mismatches: list[str]
    """The reasons that are checkable disagreements, as opposed to few shared words."""
    abstained: bool
    """The two are in different languages, so only figures and dates were compared."""


@dataclass(frozen=True)
class Comparison:
    alignment: Alignment
    facts: list[Fact]
    mismatches: list[Mismatch]
    same_language: bool


def check_support(claim: str, source: str) -> Support:
    """Whether `source` says what `claim` says, as far as wording, figures, dates, names and negation can tell."""
    comparison = compare(claim, source)
    alignment, mismatches = comparison.alignment, [*map(str, comparison.mismatches)]
    spans = (alignment.source.sentences[index] for index in alignment.evidence)
    quotes = [source[span.start : span.end] for span in spans]
    if not comparison.same_language:
        agrees = not mismatches and any(fact.firm and fact.kind == "figure" for fact in comparison.facts)
        reasons = [] if agrees else [*mismatches, "the claim and the source are in different languages"]
        return Support(agrees, THRESHOLD if agrees else 0.0, quotes, reasons, mismatches, abstained=True)
    value = score(measure(alignment, comparison.facts)) if quotes else 0.0
    if mismatches:
        return Support(False, value * THRESHOLD, quotes, list(mismatches), mismatches, abstained=False)
    reasons = [] if value >= THRESHOLD else ["too little of the claim's wording is in the source"]
    return Support(not reasons, value, quotes, reasons, [], abstained=False)


def compare(claim_text: str, source_text: str) -> Comparison:
    claim, source = read(_LIST_NUMBER.sub(r"\1", claim_text)), read(source_text)
    if not _is_too_long(claim):
        return _compare(claim, source)
    is_copied = one_line(claim.lower) in one_line(source.lower)
    opening = _compare(read(claim.text[:_OPENING]), source)  # Enough to find the quotes by.
    return replace(opening, mismatches=[] if is_copied else [Mismatch("length", absent=True)])


def _is_too_long(claim: ParsedText) -> bool:
    return (
        len(claim.text) > _MOST_CHARACTERS
        or len(claim.terms) > _MOST_WORDS
        or len(claim.figures) + len(claim.dates) > _MOST_FIGURES
    )


def _compare(claim: ParsedText, source: ParsedText) -> Comparison:
    same_language = claim.language in source.languages or not source.terms or _shares_vocabulary(claim, source)
    if not same_language and _shares_vocabulary(reread := ParsedText(claim.text, source.language), source):
        claim, same_language = reread, True
    facts = figure_facts(claim, source) + date_facts(claim, source)
    if same_language:
        facts += name_facts(claim, source)
    alignment = Alignment(claim, source, _locate(claim, source, facts))
    mismatches = list(fact_mismatches(facts, alignment, same_language=same_language))
    if same_language:
        mismatches += polarity_mismatches(alignment)
    if same_language and len(source.languages) == 1:  # Otherwise a quotation may be a translation.
        mismatches += quotation_mismatches(claim, source)
    return Comparison(alignment, facts, list(dict.fromkeys(mismatches)), same_language)


def _shares_vocabulary(claim: ParsedText, source: ParsedText) -> bool:
    """A short text is easily mistaken for another language, and a page may have only a few lines in the claim's."""
    return sum(term in source.places for term in claim.terms) >= _SHARED_VOCABULARY * len(claim.terms)


def _locate(claim: ParsedText, source: ParsedText, facts: list[Fact]) -> dict[int, list[int]]:
    """For each place in the claim, the matching places in the source. A figure or a date counts as one word."""
    found = {place: source.related_places(term) for place, term in enumerate(claim.terms)}
    for fact in facts:
        places = claim.places_in(fact.span)
        mentioned = sorted(fact.places)
        if fact.kind == "name":
            # "Curie" stands for each word of "Marie Curie".
            found |= {place: sorted({*found.get(place, ()), *mentioned}) for place in places}
        elif places:
            for place in places:
                found.pop(place, None)
            found[places.start] = mentioned
    return found
