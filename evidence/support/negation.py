"""A claim that repeats a sentence of the source but turns it round: "not" added or dropped, "rose" for "fell"."""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..text.plain import Span
from .alignment import Alignment
from .document import ParsedText
from .mismatches import Mismatch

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
_MAX_SENTENCES = 6
_FEWEST_TERMS = 2
_TELLING_TERMS = 5


@dataclass(frozen=True, slots=True)
class _Clause:
    terms: frozenset[str]
    """Without the words of negation and direction, and with figures by value."""
    all_terms: frozenset[str]
    negated: bool
    negated_terms: frozenset[str]
    negative_sense: bool
    direction: int


def polarity_mismatches(alignment: Alignment) -> Iterator[Mismatch]:
    claim, source = alignment.claim, alignment.source
    scores = alignment.sentence_scores
    best = max(scores.values(), default=0)
    likeliest = [at for at in heapq.nlargest(_MAX_SENTENCES, scores, key=scores.__getitem__) if scores[at] >= best / 2]
    texts = [claim.lower, *(source.lower[source.sentences[at].start : source.sentences[at].end] for at in likeliest)]
    if not any(map(_NEGATION.search, texts)) and not (_UP.search(claim.lower) or _DOWN.search(claim.lower)):
        return
    stated = [(index, clause) for index in likeliest for clause in _clauses(source, source.sentences[index])]
    for clause in (clause for sentence in claim.sentences for clause in _clauses(claim, sentence)):
        closest = _same_statements(clause, stated, alignment)
        if not closest:
            continue
        # Only when every one of them disagrees: a page may well say both.
        if all(_denies(clause, other) for other in closest):
            yield Mismatch("added_negation")
        elif all(_denies(other, clause) for other in closest):
            yield Mismatch("dropped_negation")
        elif all(clause.direction * other.direction < 0 and clause.negated == other.negated for other in closest):
            yield Mismatch("direction")


def _same_statements(clause: _Clause, stated: list[tuple[int, _Clause]], alignment: Alignment) -> list[_Clause]:
    """The source's clauses that come closest to a clause of the claim, if they are close enough to be about it."""
    # "Rose" and "fell" count as the same word here, so that opposite statements are seen to be close.
    shared = [len(clause.terms & other.terms) + bool(clause.direction and other.direction) for _, other in stated]
    most = max(shared, default=0)
    if most < max(_FEWEST_TERMS, _SAME_STATEMENT * (len(clause.terms) + abs(clause.direction))):
        return []
    closest = [pair for pair, count in zip(stated, shared, strict=True) if count == most]
    # A few words can meet by chance, so the rest of the claim has to be about the same thing too.
    if most < _TELLING_TERMS and all(alignment.coverage([index]) < 0.5 for index, _ in closest):
        return []
    if most == _FEWEST_TERMS and any(len(other.terms) > 2 * most for _, other in closest):
        return []
    return [other for _, other in closest]


def _denies(one: _Clause, other: _Clause) -> bool:
    return (
        bool(one.negated_terms & other.all_terms)
        and not other.negated
        and (one.negative_sense or not other.negative_sense)
    )


def _clauses(document: ParsedText, sentence: Span) -> Iterator[_Clause]:
    start = sentence.start
    for end in (*(match.end() for match in _CLAUSE_END.finditer(document.lower, start, sentence.end)), sentence.end):
        yield _read_clause(document, Span(start, end))
        start = end


def _read_clause(document: ParsedText, span: Span) -> _Clause:
    text = document.lower[span.start : span.end]
    negations, ups, downs = (list(pattern.finditer(text)) for pattern in (_NEGATION, _UP, _DOWN))
    markers = {span.start + offset for match in negations + ups + downs for offset in range(*match.span())}
    figures = document.figures_in(span)
    markers.update(offset for figure in figures for offset in range(figure.start, figure.end))
    places = document.places_in(span)
    # Both characters of a Chinese or Japanese term must be clear of the markers.
    words = {
        document.terms[at] for at in places if markers.isdisjoint((document.offsets[at], document.offsets[at] + 1))
    }
    negated: set[str] = set()
    for negation in negations:
        after = document.place_at(span.start + negation.end())
        # Japanese negates the word before; a verb in other languages may stand on either side.
        near = (after - 1,) if document.language == "ja" or after not in places else (after,)
        negated |= {document.terms[place] for place in near if place in places}
    return _Clause(
        terms=frozenset(words | {str(figure.readings[0].value) for figure in figures}),
        all_terms=frozenset(document.terms[places.start : places.stop]),
        negated=bool(negations),
        negated_terms=frozenset(negated),
        negative_sense=bool(_NEGATIVE_SENSE.search(text)),
        direction=bool(ups) - bool(downs),
    )
