"""A text's passages as offsets, and the terms that each holds. Made once for a text, and small enough to store."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from ..text.words import STOP_TERMS, terms
from .blocks import Block, BlockReader
from .lines import code_spans, header_end, line_spans
from .prose import lead_in_start, prose_spans

_LONGEST_WHOLE = {"table": 5200, "code": 2800}
_PART_OF_A_BLOCK = 1600
_LONGEST_NOTE = 120
_EMPTY_LINES = re.compile(r"(?:[^\S\n]*+\n)*+")
_LONGEST_CACHED = 30
_MOST_CACHED = 100_000


class Piece(NamedTuple):
    """`section` is a place in the layout's `sections`. A later part of a table starts with the span `header`."""

    start: int
    end: int
    section: int
    page: int
    line: int
    header: tuple[int, int] | None


@dataclass
class Pieces:
    """Kept by column, since a search loads thousands of pieces and looks at few."""

    starts: list[int]
    ends: list[int]
    sections: list[int]
    pages: list[int]
    lines: list[int]
    headers: list[tuple[int, int] | None]

    @property
    def columns(self) -> tuple[list[Any], ...]:
        return self.starts, self.ends, self.sections, self.pages, self.lines, self.headers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, place: int) -> Piece:
        return Piece(*(column[place] for column in self.columns))

    def __iter__(self) -> Iterator[Piece]:
        return map(Piece, *self.columns)


@dataclass
class Layout:
    """Each of `sections` is a path of headings, outermost first.

    A stored layout has `places`: for each term, the numbers of its pieces, once for each occurrence. They are kept as
    text, so that only those that a query asks for are parsed.
    """

    text: str
    pieces: Pieces
    sections: list[list[str]]
    places: dict[str, str] | None = None

    def text_of(self, piece: Piece) -> str:
        own = self.text[piece.start : piece.end]
        return f"{self.text[piece.header[0] : piece.header[1]].strip()}\n{own}" if piece.header else own

    def counts(self, term: str) -> Counter[int]:
        """How often the term occurs in each piece that holds it or stands under it."""
        if self.places is not None:
            return Counter(map(int, self.places.get(term, "").split()))
        spaced = f" {term} "
        counts = Counter({number: held.count(spaced) for number, held in enumerate(self._terms) if spaced in held})
        return Counter() if self._is_everywhere(term, counts.total()) else counts

    def stored(self) -> str:
        """All but the text."""
        by_term: defaultdict[str, list[str]] = defaultdict(list)
        for number, held in enumerate(self._terms):
            name = str(number)
            for term in held.split():
                by_term[term].append(name)
        places = {term: " ".join(names) for term, names in by_term.items() if not self._is_everywhere(term, len(names))}
        return json.dumps([self.pieces.columns, self.sections, places], separators=(",", ":"))

    @classmethod
    def restored(cls, text: str, stored: str) -> Self:
        pieces, sections, places = json.loads(stored)
        return cls(text, Pieces(*pieces), sections, places)

    @cached_property
    def _terms(self) -> list[str]:
        """Those of each piece and its headings, as one text: most pages are searched too seldom to repay an index."""
        above = [" ".join(headings) for headings in self.sections]
        texts = (f"{above[piece.section]} {self.text_of(piece)}" for piece in self.pieces)
        return ["".join(map(_SPACED_TERMS.__getitem__, text.split())) for text in texts]

    def _is_everywhere(self, term: str, count: int) -> bool:
        """A query may turn on "not" or "before", but "the" tells no piece from another."""
        return term in STOP_TERMS and count > len(self.pieces) / 3


class _SpacedTerms(dict[str, str]):
    """For a word, its terms with a space on either side of each."""

    def __missing__(self, word: str) -> str:
        spaced = "".join(f" {term} " for term in terms(word))
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(word) <= _LONGEST_CACHED:
            self[word] = spaced
        return spaced


_SPACED_TERMS = _SpacedTerms()


def lay_out(text: str, title: str = "", *, code: bool = False) -> Layout:
    """The title travels with every passage, so a heading that repeats it is left out."""
    pieces: list[Piece] = []
    sections: dict[tuple[str, ...], int] = {(): 0}
    spans = (_Span(*span) for span in code_spans(text, 0, len(text))) if code else _document_spans(text, title)
    position, page, line = 0, 1, 1
    for start, end, headings, header, is_note in spans:
        start = empty.end() if (empty := _EMPTY_LINES.match(text, start, end)) else start
        if not (own := text[start:end].rstrip()):
            continue
        end = start + len(own)
        if not code and start and text[start - 1] != "\n":
            start = end - len(own.lstrip())
        page, line = page + text.count("\f", position, start), line + text.count("\n", position, start)
        position = start
        section = sections.setdefault(headings, len(sections))
        if is_note and pieces and (pieces[-1].section, pieces[-1].page) == (section, page):
            pieces[-1] = pieces[-1]._replace(end=end)
        else:
            pieces.append(Piece(start, end, section, page, line, header))
    columns: list[Any] = [[piece[column] for piece in pieces] for column in range(len(Piece._fields))]
    return Layout(text, Pieces(*columns), [[heading for heading in path if heading] for path in sections])


class _Span(NamedTuple):
    """A note is too short to stand alone, like the one under a table, and stays with what it follows."""

    start: int
    end: int
    headings: tuple[str, ...]
    header: tuple[int, int] | None = None
    is_note: bool = False


def _document_spans(text: str, title: str) -> Iterator[_Span]:
    reader, above = BlockReader(text), list[Block]()
    for page in re.finditer(r"[^\f]+", text):
        # Text before `start` has been given out. Headings and lead-ins wait there for what they introduce.
        start, path = page.start(), tuple(heading.title for heading in above if heading.title != title)
        body = start
        for block in reader.blocks(*page.span()):
            if block.kind == "heading":
                if text[body : block.start].strip() or (above and block.level <= above[-1].level):
                    yield from _prose(text, start, block.start, path)
                    start = block.start
                if block.start == 0 and block.title == title:
                    start = block.end
                above = [*(heading for heading in above if heading.level < block.level), block]
                body, path = block.end, tuple(heading.title for heading in above if heading.title != title)
            else:
                lead_in = lead_in_start(text, body, block.start)
                lead_in = start if lead_in == body else lead_in
                yield from _prose(text, start, lead_in, path)
                yield from _block_spans(text, lead_in, block, path)
                start = body = block.end
        yield from _prose(text, start, page.end(), path)


def _prose(text: str, start: int, end: int, path: tuple[str, ...]) -> Iterator[_Span]:
    return (_Span(*span, path, is_note=end - start <= _LONGEST_NOTE) for span in prose_spans(text, start, end))


def _block_spans(text: str, lead_in: int, block: Block, path: tuple[str, ...]) -> Iterator[_Span]:
    if block.end - block.start <= _LONGEST_WHOLE[block.kind]:
        yield _Span(lead_in, block.end, path)
        return
    rows = header_end(text, block.start, block.end) if block.kind == "table" else block.start
    (_, first_end), *rest = line_spans(text, rows, block.end, _PART_OF_A_BLOCK)
    yield _Span(lead_in, first_end, path)
    yield from (_Span(*span, path, (lead_in, rows) if rows > block.start else None) for span in rest)
