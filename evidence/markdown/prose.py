"""A block as a reader sees it: plain words, with each character's place in the Markdown remembered."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ...runtime.text import raised
from .bare_urls import bare_urls
from .blocks import Block
from .marks import Mark, block_marks
from .notation import Notation
from .parser import Piece

_MARK, _LINK = "\x01", "\x02"
_SEPARATOR = r"[\s,;，、；]"
_LEAD = r"(?:(?:sources?|see(?: also)?|via|来源|参见|出典)[:：]?\s*)"
_CITATIONS = re.compile(
    rf"[(（]{_LEAD}?[{_MARK}{_LINK}](?:[{_MARK}{_LINK}]|{_SEPARATOR})*+[)）]"
    rf"|{_MARK}++(?:{_SEPARATOR}{{1,3}}{_MARK}++)*+"
    rf"|(?<=[.!?。！？])\s*+{_LEAD}?{_LINK}(?:{_LINK}|{_SEPARATOR})*+\.?$",
    re.IGNORECASE,
)
_LINE_BREAK_TAG = re.compile(r"<(?:br|/?(?:p|li|tr|div|summary|h\d))\b", re.IGNORECASE)
_CELL_TAG = re.compile(r"</?t[dh]\b", re.IGNORECASE)
_POWER = re.compile(r"<sup>([-+−]?\d+)</sup>", re.IGNORECASE)
_TASK_BOX = re.compile(r"\[[ xX]\] ")
_CALLOUT = re.compile(r"\[![A-Za-z]+\][-+]?\s*")
_SPACE_BEFORE_PUNCTUATION = re.compile(r"(?<=\S) (?=[.,;:!?](?:\s|$)|[。，、；：！？])")


class Prose:
    def __init__(self, block: Block, notation: Notation) -> None:
        self.block = block
        self.marks = block_marks(block, notation)
        self.shown = list(block.text.replace("\n", " "))
        """What each character of the block shows as; syntax and citations show as nothing."""
        self.trailing = bytearray(len(block.text))
        """Set where a character belongs to the words before it: closing syntax and citations."""
        self.unbreakable = bytearray(len(block.text))
        """Set where a cut before the character would fall inside a link, a mark or code."""
        self.links: list[tuple[int, str]] = []
        """The place and URL of each link that is not a mark."""
        self.citations: list[tuple[int, int]] = []
        self.line_breaks: list[int] = []
        for piece in block.pieces:
            self._show(piece)
        for power in _POWER.finditer(block.text):
            if "".join(self.shown[slice(*power.span())]) == power[1]:
                self.shown[slice(*power.span(1))] = raised(power[1])
        self._hide_citations()
        if box := (block.item is not None and _TASK_BOX.match(block.text)) or _CALLOUT.match(block.text):
            self._replace(*box.span())

    def words(self, start: int = 0, end: int | None = None) -> str:
        return _SPACE_BEFORE_PUNCTUATION.sub("", " ".join("".join(self.shown[start:end]).split()))

    def urls(self, start: int, end: int) -> list[str]:
        return [url for _, url in self.links_in(start, end)]

    def links_in(self, start: int, end: int) -> list[tuple[int, str]]:
        first, last = (bisect_left(self.links, edge, key=lambda link: link[0]) for edge in (start, end))
        return self.links[first:last]

    def marks_in(self, start: int, end: int) -> list[Mark]:
        first, last = (bisect_left(self.marks, edge, key=lambda mark: mark.start) for edge in (start, end))
        return self.marks[first:last]

    def ends_in_citation(self, start: int, end: int) -> bool:
        last = bisect_left(self.citations, end, key=lambda citation: citation[0]) - 1
        if last < 0 or self.citations[last][0] < start:
            return False
        return not any(character.isalnum() for character in self.words(self.citations[last][1], end))

    def _show(self, piece: Piece) -> None:
        start, end = piece.start, piece.end
        self.unbreakable[start + 1 : end] = b"\1" * (end - start - 1)
        if piece.kind == "link":
            self._replace(start, start + 1)
            self._replace(piece.label_end, end, trailing=True)
        elif piece.kind != "html":
            self._replace(start, end, piece.text, trailing=piece.kind == "closer")
        elif _LINE_BREAK_TAG.match(piece.text):
            self._replace(start, end, " ")
            self.line_breaks.append(start)
        else:
            self._replace(start, end, " " if _CELL_TAG.match(piece.text) else "", trailing=piece.text[1] == "/")

    def _hide_citations(self) -> None:
        outline = list(self.block.masked.replace(_MARK, " ").replace(_LINK, " "))
        mark_ends = {mark.end for mark in self.marks}
        for start, end, url in sorted(self._linked_stretches()):
            outline[start:end] = _LINK * (end - start)
            self.unbreakable[start + 1 : end] = b"\1" * (end - start - 1)
            if end not in mark_ends:
                self.links.append((start, url))
        for mark in self.marks:
            outline[mark.start : mark.end] = _MARK * (mark.end - mark.start)
        openers = {p.end: p.start for p in self.block.pieces if p.kind == "opener" or p.text.lower() == "<sup>"}
        for citation in _CITATIONS.finditer("".join(outline)):
            start, end = citation.span()
            if _LINK not in citation[0] or not self._is_a_sentence(start, end):
                start = openers.get(start, start)  # The <sup> or ** around a citation goes with it.
                self._replace(start, end, trailing=True)
                self.citations.append((start, end))

    def _is_a_sentence(self, start: int, end: int) -> bool:
        """A link's label may be a whole claim, not the name of a source."""
        words = self.words(start, end)
        return words.endswith((".", "。")) and (len(words.split()) > 3 or not words.isascii())

    def _linked_stretches(self) -> Iterator[tuple[int, int, str]]:
        yield from ((bare.start, bare.end, bare.url) for bare in bare_urls(self.block))
        yield from ((p.start, p.end, p.url) for p in self.block.pieces if p.kind in ("link", "autolink"))

    def _replace(self, start: int, end: int, text: str = "", *, trailing: bool = False) -> None:
        self.shown[start:end] = [text, *[""] * (end - start - 1)]
        self.trailing[start:end] = bytes([trailing]) * (end - start)
