"""Facts that the source lacks, or states about something else.

A fact's *rivals* are the other facts of its kind in the sentences closest to the claim. It is misattached when a rival
has taken its place among the claim's words, or when it stands far from all of them while a rival stands near.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from ..text.plain import Span, within
from .alignment import Alignment
from .dates import Date
from .facts import Fact
from .figures import Figure
from .mismatches import Mismatch
from .names import Name
from .rows import Cell, barred_cells, is_row

_MARGIN = 0.15
"""By how much a rival must fit better."""
_POOR_FIT = 0.15
_DECISIVE_NEIGHBOURS = 3
_SUBJECT_MENTIONS = 3
_DATELINE_WORDS = 5
_MAX_RIVALS = 40


def fact_mismatches(facts: list[Fact], alignment: Alignment, *, same_language: bool) -> Iterator[Mismatch]:
    claim, source = alignment.claim, alignment.source
    table = _Table(facts, alignment)
    for fact in facts:
        written = claim.written(fact.span)
        if fact.firm and not fact.mentions:
            yield Mismatch(fact.kind, written, absent=True)
        elif same_language and (rival := _rival(fact, facts, alignment, table)):
            yield Mismatch(fact.kind, written, absent=not fact.mentions, rival=source.written(rival))


def _rival(fact: Fact, facts: list[Fact], alignment: Alignment, table: "_Table") -> Span | None:
    in_a_table = None
    if fact.mentions:
        in_a_table = table.better_cell(fact) if fact.kind == "figure" else _better_row(fact, facts, alignment)
    return in_a_table or _displacing_rival(fact, facts, alignment)


def _better_row(fact: Fact, facts: list[Fact], alignment: Alignment) -> Span | None:
    """For a name or date found only in table rows: the one in a row that matches more of the claim than they do."""
    source, places = alignment.source, alignment.claim.places_in(fact.span)
    own = {source.sentence_of(mention.start) for mention in fact.mentions}
    if not all(is_row(source.plain, source.sentences[index]) for index in own):
        return None

    @cache
    def named(index: int) -> set[int]:
        return {cue.place for cue in alignment.cues if index in cue.sentences and cue.place not in places}

    # A row that the claim names for another of its names or dates is accounted for.
    taken = {source.sentence_of(at.start) for other in facts if other.kind == fact.kind for at in other.mentions}
    for rival in _rivals(fact, alignment):
        index = source.sentence_of(source.place_at(rival.start))
        is_value = is_row(source.plain, source.sentences[index]) and not source.plain.startswith(":", rival.end)
        if is_value and index not in taken and all(named(one) < named(index) for one in own):
            return rival
    # The claim says nothing else of the fact's own rows, so it is about another row.
    return None if any(map(named, own)) else _in_its_column(fact, alignment, [*filter(named, alignment.evidence)])


def _in_its_column(fact: Fact, alignment: Alignment, rows: list[int]) -> Span | None:
    """What `rows` of the same Markdown table have in the fact's column, unless the claim states that too."""
    source, mention = alignment.source, fact.mentions[0].start
    own = source.sentences[source.sentence_of(mention)]
    column = source.plain.count("|", own.start, source.offsets[mention]) - 1
    found: list[Span] = []
    for row in (source.sentences[index] for index in rows):
        between = source.plain[min(row.start, own.start) : max(row.start, own.start)].splitlines()
        is_header = source.plain.startswith(("\n|-", "\n| -"), row.end)
        if column >= 0 and not is_header and all(line.startswith("|") for line in between):
            found += barred_cells(source.plain, row)[column : column + 1]
    terms = [source.terms[place] for cell in found for place in source.places_in(cell)]
    return found[0] if terms and alignment.claim.places.keys().isdisjoint(terms) else None


class _Table:
    """The source's cells as one claim sees them: each by the words of its row and column that the claim has."""

    def __init__(self, facts: list[Fact], alignment: Alignment) -> None:
        self._facts, self._claim, self._source = facts, alignment.claim, alignment.source

    def better_cell(self, fact: Fact) -> Span | None:
        """For a figure found only in tables: a cell whose row and column the claim names more fully."""
        at = self._source.cell_at
        if any(mention not in at for mention in fact.mentions):
            return None
        own = {self._named(at[mention]) for mention in fact.mentions}
        best = max((words for words in self._unstated if all(one < words for one in own)), key=len, default=None)
        return self._unstated[best].figure if best else None

    @cached_property
    def _unstated(self) -> dict[frozenset[str], Cell]:
        """What the claim says of one figure that it states is no evidence about another."""
        at = self._source.cell_at
        stated = {self._named(at[mention]) for fact in self._facts for mention in fact.mentions if mention in at}
        first: dict[frozenset[str], Cell] = {}
        for cell in self._source.cells:
            first.setdefault(self._named(cell), cell)
        return {words: cell for words, cell in first.items() if not any(words <= one for one in stated)}

    def _named(self, cell: Cell) -> frozenset[str]:
        terms = (self._source.terms[place] for label in cell.labels for place in self._source.places_in(label))
        return frozenset(term for term in terms if term in self._claim.places)


def _displacing_rival(fact: Fact, facts: list[Fact], alignment: Alignment) -> Span | None:
    if _is_introduced_alike(fact, alignment) or (fact.kind == "name" and fact.mentions and not fact.firm):
        return None
    source = alignment.source

    def is_free(places: range) -> bool:
        return all(other.places.isdisjoint(places) or _may_be_swapped(fact, other, alignment) for other in facts)

    candidates = islice(_rivals(fact, alignment), _MAX_RIVALS)
    if not (rivals := [span for span in candidates if is_free(source.places_in(span))]):
        return None
    own_neighbours = alignment.shared_neighbours(fact.span, fact.mentions)
    neighbours = {rival: alignment.shared_neighbours(fact.span, [source.places_in(rival)]) for rival in rivals}
    closest = max(rivals, key=neighbours.__getitem__)
    if neighbours[closest] >= own_neighbours + _DECISIVE_NEIGHBOURS:
        return closest
    if fact.mentions and not fact.firm:
        return None

    sentences = {source.sentence_of(mention.start) for mention in fact.mentions}
    remote = alignment.evidence[0] not in sentences and not _holds_for_whole_page(fact, sentences, alignment)
    alone = fact.firm and remote and not alignment.has_company(fact.span, sentences)
    # Names of all kinds crowd a sentence, so one shared neighbour is too little where the name is close by anyway.
    needed = max(own_neighbours + 1, 2 if fact.kind == "name" and not remote else 1)
    if not alone and neighbours[closest] < needed:
        return None

    own_fit = alignment.fit(fact.span, fact.mentions)
    if not (alone and own_fit < _POOR_FIT):
        rivals = [rival for rival in rivals if neighbours[rival] >= needed]
    fits = {rival: alignment.fit(fact.span, [source.places_in(rival)]) for rival in rivals}
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] > own_fit + (_MARGIN if fact.firm else 2 * _MARGIN) else None


def _is_introduced_alike(fact: Fact, alignment: Alignment) -> bool:
    """Whether the closest sentence has a figure after the same word: "up 9%" in "up 2% on June and up 9% on 2020"."""
    source = alignment.source
    word = alignment.claim.word_before(fact.span.start)
    return fact.kind == "figure" and any(
        source.sentence_of(mention.start) == alignment.evidence[0]
        and source.word_before(source.offsets[mention.start]) == word
        for mention in fact.mentions
        if mention and alignment.evidence
    )


def _may_be_swapped(one: Fact, other: Fact, alignment: Alignment) -> bool:
    """A rival that the claim also states is accounted for, unless each of the two has lost its own neighbours."""
    first, second = sorted((alignment.claim.places_in(fact.span) for fact in (one, other)), key=lambda at: at.start)
    return (
        one.kind == other.kind != "name"
        and second.start - first.stop >= 2  # Not the two ends of "from 5% to 7%", which may come in either order.
        and not any(alignment.shared_neighbours(fact.span, fact.mentions) for fact in (one, other))
    )


def _holds_for_whole_page(fact: Fact, sentences: set[int], alignment: Alignment) -> bool:
    """A page's subject and its dateline apply to sentences that do not repeat them."""
    source = alignment.source
    if fact.kind == "name":
        return any(map(source.is_title, sentences)) or len(sentences) >= _SUBJECT_MENTIONS
    if fact.kind == "date":
        return any(map(source.is_title, sentences)) or any(
            len(source.places_in(source.sentences[source.sentence_of(mention.start)])) - len(mention) <= _DATELINE_WORDS
            for mention in fact.mentions
        )
    return False


def _rivals(fact: Fact, alignment: Alignment) -> Iterator[Span]:
    source, own = alignment.source, fact.span
    for index in alignment.evidence:
        sentence = source.sentences[index]
        if isinstance(own, Figure):
            yield from filter(own.is_comparable_to, within(source.figures, sentence))
        elif isinstance(own, Date):
            yield from filter(own.conflicts_with, within(source.dates, sentence))
        else:
            # An unknown first word is as likely to spell out an acronym as to stand in its way.
            names = (name for name in source.names_in(index) if fact.firm or not name.acronym)
            yield from (name for name in names if _is_rival_name(name, alignment))


def _is_rival_name(name: Name, alignment: Alignment) -> bool:
    stems = alignment.source.stems_of(name)
    if not alignment.claim.places.keys().isdisjoint(stems):
        return False
    # A sentence's first word is a name if the source capitalises it elsewhere too.
    return name.firm or any(other.firm for term in stems for other in alignment.source.names_with(term))
