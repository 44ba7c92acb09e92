"""A claim that repeats a sentence of the source but turns it round: "not" added or dropped, "rose" for "fell"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .alignment import Alignment
from .document import Document
from .text import Span

_NEGATION = re.compile(
    r"""\b(?:(?<!or\ )not(?!\ (?:only|just|least|until|merely)\b)|no(?![.-]|\ (?:less|fewer|more|later|doubt|\d))
        |never|cannot|neither|nor|none|fail(?:s|ed)?\ to|unable\ to
        |nicht|kein\w*|pas|jamais|nunca|nao|niet|не)\b|n't\b
    |没有?|沒有?|并非|无法|未(?!来)|不(?![仅但断少同过久管论到足])|ない|なかった|ません""",
    re.VERBOSE,
)
# Words that can stand for a negation in a paraphrase: "did not accept" for "refused".
_NEGATIVE_SENSE = re.compile(
    r"""\b(?:without|lack|refus|declin|den[yi]|reject|fail|absen|ban|prohibit|stop|ceas|free\b|few\b|little|hardly|rarely
        |nothing|nobody|no\b|zero|instead|rather|avoid|prevent|exclu|un(?!der|i[tvoq]|til)\w{4}|non|in(?:eff|suff|sig|abil))
    |[无無非否缺拒禁]""",
    re.VERBOSE,
)
_UP = re.compile(
    r"\b(?:increas(?:e[sd]?|ing)|ris(?:e[sn]?|ing)|rose|gr[eo]w[sn]?|climbed|jumped|surged|raise[sd]?|higher)\b"
    r"|增长|上升|增加|上涨|提高|増加|上昇"
)
_DOWN = re.compile(
    r"\b(?:(?:decreas|declin|reduc)(?:e[sd]?|ing)|f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?|shr[aiu]nks?|lower(?:s|ed)?)\b"
    r"|下降|减少|下跌|降低|下滑|減少|低下|下落"
)
_CLAUSE_END = re.compile(r"[;:()—。]|,(?!\d)|\b(?:but|while|whereas|although|though|because|which|who|and|if|when)\b")
_SAME_STATEMENT = 0.7
_FEWEST_TERMS = 2


@dataclass(frozen=True, slots=True)
class _Clause:
    terms: frozenset[str]
    """Without the words of negation and direction."""
    all_terms: frozenset[str]
    negated: bool
    negated_terms: frozenset[str]
    negative_sense: bool
    direction: int


def polarity_mismatches(alignment: Alignment) -> Iterator[str]:
    claim, source = alignment.claim, alignment.source
    scores = alignment.sentence_scores
    likeliest = sorted(scores, key=lambda sentence: -scores[sentence])[:6]
    stated = [clause for index in likeliest for clause in _clauses(source, source.sentences[index])]
    for clause in _clauses(claim, Span(0, len(claim.text))):
        # "Rose" and "fell" count as the same word here, so that opposite statements are seen to be close.
        shared = [len(clause.terms & other.terms) + bool(clause.direction and other.direction) for other in stated]
        most = max(shared, default=0)
        if most < max(_FEWEST_TERMS, _SAME_STATEMENT * (len(clause.terms) + abs(clause.direction))):
            continue
        # Only when every closest statement disagrees: a page may well say both.
        closest = [other for other, count in zip(stated, shared, strict=True) if count == most]
        if most == _FEWEST_TERMS and any(len(other.terms) > 2 * most for other in closest):
            continue  # Two words meet by chance in a long clause.
        if all(_denies(clause, other) for other in closest):
            yield "the claim negates what the source states"
        elif all(_denies(other, clause) for other in closest):
            yield "the source negates what the claim states"
        elif all(clause.direction * other.direction < 0 and clause.negated == other.negated for other in closest):
            yield "the source has the change in the opposite direction"


def _denies(one: _Clause, other: _Clause) -> bool:
    return (
        bool(one.negated_terms & other.all_terms)
        and not other.negated
        and (one.negative_sense or not other.negative_sense)
    )


def _clauses(document: Document, within: Span) -> Iterator[_Clause]:
    start = within.start
    for end in (*(match.end() for match in _CLAUSE_END.finditer(document.lower, start, within.end)), within.end):
        yield _read_clause(document, Span(start, end))
        start = end


def _read_clause(document: Document, span: Span) -> _Clause:
    text = document.lower[span.start : span.end]
    negations, ups, downs = (list(pattern.finditer(text)) for pattern in (_NEGATION, _UP, _DOWN))
    markers = {span.start + offset for match in negations + ups + downs for offset in range(*match.span())}
    places = document.places_in(span)
    negated: set[str] = set()
    for negation in negations:
        after = document.place_at(span.start + negation.end())
        # Japanese negates the word before; a verb in other languages may stand on either side.
        near = (after - 1,) if document.language == "japanese" or after not in places else (after,)
        negated |= {document.terms[place] for place in near if place in places}
    return _Clause(
        terms=frozenset(document.terms[place] for place in places if document.offsets[place] not in markers),
        all_terms=frozenset(document.terms[places.start : places.stop]),
        negated=bool(negations),
        negated_terms=frozenset(negated),
        negative_sense=bool(_NEGATIVE_SENSE.search(text)),
        direction=bool(ups) - bool(downs),
    )
