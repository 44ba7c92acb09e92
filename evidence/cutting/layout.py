"""A text's passages as offsets, and the terms that each holds. Made once for a text, and small enough to store."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
_terms_of_word = lru_cache(maxsize=65_536)(terms)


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
    """Each of `sections` is a path of headings, outermost first."""

    text: str
    pieces: Pieces
    sections: list[list[str]]

    def text_of(self, piece: Piece) -> str:
        own = self.text[piece.start : piece.end]
        return f"{self.text[piece.header[0] : piece.header[1]].strip()}\n{own}" if piece.header else own

    @cached_property
    def places(self) -> dict[str, str]:
        """For each term, the numbers of the pieces that hold it or stand under it, once for each occurrence.

        The numbers are kept as text, so that loading a stored layout parses only those that a query asks for.
        """
        above = [" ".join(headings) for headings in self.sections]
        by_word: defaultdict[str, list[str]] = defaultdict(list)
        for number, piece in enumerate(self.pieces):
            name = str(number)
            for word in f"{above[piece.section]} {self.text_of(piece)}".split():
                by_word[word].append(name)
        by_term: defaultdict[str, list[str]] = defaultdict(list)
        for word, names in by_word.items():
            for term in (_terms_of_word if len(word) <= _LONGEST_CACHED else terms)(word):
                by_term[term] += names
        # "not" or "before" may be the point of a query, but "the" tells no piece from another.
        everywhere = {term for term in STOP_TERMS if len(by_term.get(term, ())) > len(self.pieces) / 3}
        return {term: " ".join(names) for term, names in by_term.items() if term not in everywhere}

    def counts(self, term: str) -> Counter[int]:
        return Counter(map(int, self.places.get(term, "").split()))

    def stored(self) -> str:
        """All but the text."""
        return json.dumps([self.pieces.columns, self.sections, self.places], separators=(",", ":"))

    @classmethod
    def restored(cls, text: str, stored: str) -> Self:
        pieces, sections, places = json.loads(stored)
        layout = cls(text, Pieces(*pieces), sections)
        layout.places = places
        return layout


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
