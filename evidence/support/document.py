"""A text read once and indexed, so that each claim against it costs little."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from ..text.function_words import FUNCTION_WORDS
from ..text.language import languages_in
from ..text.plain import Span, plain
from ..text.sentences import split_sentences
from ..text.words import ROOT_LENGTH, placed_terms, same_root, stem
from .dates import find_dates
from .figures import Figure, find_figures
from .names import Name, find_names
from .rows import Cell, find_cells

_SHORT_TEXT = 2000


class ParsedText:
    """A *place* is an index into `terms`, the text's content words."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self.text = text
        self.plain = plain(text)
        self.lower = self.plain.lower()
        self.languages = [language] if language else languages_in(text) or ["en"]
        self.language = self.languages[0]
        self.sentences = split_sentences(text, self.language) or [Span(0, len(text))]
        self.terms, self.offsets = placed_terms(self.plain, self.language)
        self.places: dict[str, list[int]] = {}
        for place, term in enumerate(self.terms):
            self.places.setdefault(term, []).append(place)
        self._sentence_by_place: list[int] = []
        for index, sentence in enumerate(self.sentences):
            self._sentence_by_place += [index] * (self.place_at(sentence.end) - len(self._sentence_by_place))
        self._names: dict[int, list[Name]] = {}

        self.dates = find_dates(self.plain, self.lower)
        self.years = frozenset(day.year for date in self.dates if not date.is_period for day in date.readings)

    def place_at(self, offset: int) -> int:
        return bisect_left(self.offsets, offset)

    def places_in(self, span: Span) -> range:
        return range(self.place_at(span.start), self.place_at(span.end))

    def sentence_of(self, place: int) -> int:
        known = place < len(self._sentence_by_place)
        return self._sentence_by_place[place] if known else len(self.sentences) - 1

    def is_title(self, sentence: int) -> bool:
        return sentence == 0 or self.text.startswith("# ", self.sentences[sentence].start)

    def written(self, span: Span) -> str:
        return " ".join(self.text[span.start : span.end].replace("*", "").split())

    def word_before(self, offset: int) -> str:
        return "".join(re.findall(r"\w+", self.lower[max(offset - 20, 0) : offset])[-1:])

    def figures_in(self, span: Span) -> list[Figure]:
        decimal_comma = self.language != "en" and self.language in (*FUNCTION_WORDS, "ru")
        return find_figures(self._undated_lower, span, decimal_comma=decimal_comma)

    def names_in(self, sentence: int) -> list[Name]:
        if sentence not in self._names:
            self._names[sentence] = find_names(self._undated, self.sentences[sentence])
        return self._names[sentence]

    def names_with(self, term: str) -> Iterator[Name]:
        for place in self.places.get(term, ()):
            offset = self.offsets[place]
            if not self.plain[offset : offset + 3].islower():
                yield from (name for name in self.names_in(self.sentence_of(place)) if name.start <= offset < name.end)

    def stems_of(self, name: Name) -> list[str]:
        return [term for word in name.words if (term := stem(word, self.language))]

    def related_places(self, term: str) -> list[int]:
        """Where a term stands, or one that only ends differently: "Canadian" for "Canada"."""
        if len(term) < ROOT_LENGTH or not term.isalpha():
            return self.places.get(term, [])
        related = (other for other in self._terms_by_prefix.get(term[:ROOT_LENGTH], ()) if same_root(term, other))
        return sorted(place for other in related for place in self.places[other])

    @cached_property
    def figures(self) -> list[Figure]:
        return self.figures_in(Span(0, len(self.text)))

    @cached_property
    def cells(self) -> list[Cell]:
        return list(find_cells(self.plain, self.figures))

    @cached_property
    def cell_at(self) -> dict[range, Cell]:
        return {self.places_in(cell.figure): cell for cell in self.cells}

    @cached_property
    def initials(self) -> str:
        """The first letter at each place."""
        return "".join(self.lower[offset] for offset in self.offsets)

    @cached_property
    def letters(self) -> str:
        """The text with no case, spaces or punctuation, in which to look for exact wording."""
        return re.sub(r"\W+", "", self.lower)

    @cached_property
    def _undated(self) -> str:
        return _blank(self.plain, self.dates)

    @cached_property
    def _undated_lower(self) -> str:
        return _blank(self.lower, self.dates)

    @cached_property
    def _terms_by_prefix(self) -> dict[str, list[str]]:
        terms: dict[str, list[str]] = {}
        for term in self.places:
            terms.setdefault(term[:ROOT_LENGTH], []).append(term)
        return terms


# Claims and passages are many, and each comes up several times. Whole pages are too big to keep many of.
SHORT_TEXTS, PAGES = lru_cache(maxsize=256)(ParsedText), lru_cache(maxsize=8)(ParsedText)


def read(text: str) -> ParsedText:
    return SHORT_TEXTS(text) if len(text) <= _SHORT_TEXT else PAGES(text)


def _blank(text: str, spans: Sequence[Span]) -> str:
    pieces: list[str] = []
    cursor = 0
    for span in spans:
        if span.start >= cursor:
            pieces += text[cursor : span.start], "\0" * (span.end - span.start)
            cursor = span.end
    return "".join(pieces) + text[cursor:]
