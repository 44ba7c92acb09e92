"""The lines of a page that hold exact phrases."""

import re
from collections.abc import Sequence

from .navigation import place_at
from .passages import CutPage, Passage
from .text.sentences import split_sentences

_LONGEST_LINE = 300
_LONGEST_GAP = 200
# Scripts without spaces have no edge of a word to keep to.
_WORD_CHARACTER = "[0-9A-Za-zÀ-ɏͰ-ԯ]"
# What is left of a sentence reads on across the mark that a reader puts for omitted text.
_BETWEEN_WORDS = r"\s+(?:\[(?:struck-out|hidden) text\]\s+)?"
_QUOTES = {**dict.fromkeys("'‘’", "['‘’]"), **dict.fromkeys('"“”', '["“”]')}


class Phrase:
    """Whole words in any case, across line wraps. A star stands for any text within a line."""

    def __init__(self, phrase: str) -> None:
        first, *rest = [_literal(part) for part in phrase.split("*") if part.strip()] or [_literal(phrase)]
        edges = phrase.strip()
        before = f"(?<!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, edges[:1]) else ""
        after = f"(?!{_WORD_CHARACTER})" if re.match(_WORD_CHARACTER, edges[-1:]) else ""
        parts = [before + first, *rest]
        parts[-1] += after
        self._pattern = re.compile(
            parts[0] + "".join(rf"(?>[^\n]{{0,{_LONGEST_GAP}}}?{part})" for part in parts[1:]), re.IGNORECASE
        )
        self._longest_word = max(re.findall(r"[a-z0-9]+", phrase.lower()), key=len, default="")

    def spans(self, text: str, lowered: str) -> list[tuple[int, int]]:
        """`lowered` is the text in lower case, in which most texts are ruled out quickly."""
        return [found.span() for found in self._pattern.finditer(text)] if self._longest_word in lowered else []


def matching_lines(text: str, phrases: Sequence[Phrase]) -> list[tuple[int, int]]:
    """The spans of the lines that hold any of the phrases, provided that the text holds all of them."""
    lowered, spans = text.lower(), list[tuple[int, int]]()
    for phrase in phrases:
        if not (found := phrase.spans(text, lowered)):
            return []
        spans += found
    lines: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if lines and start < lines[-1][1]:
            lines[-1] = (lines[-1][0], max(end, lines[-1][1]))
        else:
            lines.append(_line_around(text, start, end))
    return lines


def line_passage(page: CutPage, start: int, end: int) -> Passage:
    """Its index lies past those of the page's own passages, and gives away its offset: see `following`."""
    passage = page.passage(place := place_at(page, start))
    passage["text"], passage["index"] = page.text[start:end].rstrip(), len(page.layout.pieces) + start
    if page.lines_kept:
        piece = page.layout.pieces[place]
        first = piece.line + page.text.count("\n", piece.start, start) - page.text.count("\n", start, piece.start)
        passage["lines"] = [first, first + passage["text"].count("\n")]
    return passage


def following(page: CutPage, index: int) -> range:
    """The passages to read on from one. For a single line, they start with the passage that holds it."""
    count = len(page.layout.pieces)
    return range(index + 1 if index < count else place_at(page, index - count), count)


def _literal(part: str) -> str:
    words = ("".join(_QUOTES.get(character) or re.escape(character) for character in word) for word in part.split())
    return _BETWEEN_WORDS.join(words)


def _line_around(text: str, start: int, end: int) -> tuple[int, int]:
    """A paragraph that is one long line gives only the sentences that match."""
    low, high = max(start - _LONGEST_LINE, 0), min(end + _LONGEST_LINE, len(text))
    first = max(low, *(text.rfind(mark, low, start) + 1 for mark in "\n\f"))
    last = min((found for mark in "\n\f" if (found := text.find(mark, end, high)) >= 0), default=high)
    if last - first <= _LONGEST_LINE:
        return first, last
    held = [one for one in split_sentences(text[first:last]) if first + one.end > start and first + one.start < end]
    return (first + held[0].start, first + held[-1].end) if held else (start, end)
