"""What code can find against a claim. Code is exact and cannot read, so a doubt is a question for the judge."""

from collections.abc import Sequence
from functools import lru_cache

from .findings import evidence_text
from .passages import Passage
from .statements import Statement
from .support.check import compare
from .support.document import read
from .support.mismatches import Mismatch
from .text.language import languages_in

# With less than this share of its words in the evidence, a claim may well be about something else.
_LEAST_SHARED_WORDING = 0.25
_FEWEST_WORDS = 3


def doubts_on(claim: Statement, passages: Sequence[Passage], given: str = "") -> list[Mismatch]:
    """Whatever `given`, the user's own words, states is in no doubt."""
    if claim.kind == "code":  # Its values are mostly examples, and its words are not prose.
        return []
    evidence = evidence_text(passages)
    return [*_doubts(claim.as_checked(evidence), evidence, given)]


# They are put to the judge, and worked out again for the ruling.
@lru_cache(maxsize=1024)
def _doubts(text: str, evidence: str, given: str) -> Sequence[Mismatch]:
    comparison = compare(text, evidence)
    doubts = [one for one in comparison.mismatches if one.absent or one.kind != "name"]
    # A short claim does not show its language, but is likely to be in the user's.
    languages = languages_in(text) or languages_in(given)
    if not evidence or (languages and languages[0] not in read(evidence).languages):
        doubts = list(filter(is_invented, doubts))
    elif comparison.same_language and _is_unrelated(text, evidence):
        doubts.append(Mismatch("wording"))
    if doubts and given:
        lacking = {one.written for one in compare(text, given).mismatches if one.absent}
        # Against words in another language, only figures and dates are compared.
        doubts = [one for one in doubts if not one.written or one.written in lacking or not _is_in(one, given)]
    return doubts


def is_invented(doubt: Mismatch) -> bool:
    """A claim that is too long to check counts, or any figure could pass inside one."""
    return doubt.absent and doubt.kind in ("figure", "date", "quotation", "length")


def _is_unrelated(text: str, evidence: str) -> bool:
    """Figures are checked by value, and a label has too few words to tell by."""
    words = sum(not term.isdecimal() for term in read(text).terms)
    return words >= _FEWEST_WORDS and shared_wording(text, evidence) < _LEAST_SHARED_WORDING


def _is_in(doubt: Mismatch, given: str) -> bool:
    return doubt.kind in ("figure", "date") or doubt.written.casefold() in given.casefold()


def shared_wording(text: str, evidence: str) -> float:
    """The share of the text's content words that stand anywhere in the evidence."""
    words, source = read(text).terms, read(evidence)
    return sum(bool(source.related_places(word)) for word in words) / len(words) if words else 1
