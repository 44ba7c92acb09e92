"""Plain text and its sentences. Every offset holds for the original too, so quotes are exact."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from .sentence_ends import sentence_ends

HAN = "\u3400-\u9fff"
KATAKANA = "\u30a1-\u30fa\u30fc"
SUPERSCRIPTS = "¹²³⁴⁵⁶⁷⁸⁹⁰"
CJK = HAN + "\u3041-\u30fa\u30fc"


NON_LATIN = re.compile("[\u0370-\u1dff\u2c00-\ud7ff]")

_LONGEST_SENTENCE = 1000
_PLAIN_FORMS = {
    **dict.fromkeys("‘’ʼ′", "'"),
    **dict.fromkeys("“”„″«»「」『』", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict(zip("øØłŁđĐðÐıßæÆœþÞ〜", "oOlLdDdDisaAotT~", strict=True)),
    **{mark: mark for mark in SUPERSCRIPTS},  # Footnotes and powers must not join the number before them.
}
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_MARKUP = re.compile(
    r"\]\([^\s)]{1,2000}\)|https?://[!-~]+|\[\^?\d{1,3}(?:[,-] ?\d{1,3})*\]|【\d{1,3}】|\[unsourced\]|[*`_\[\]]"
    r"|~~(?![\s~])[^~\n]{1,500}(?<!\s)~~"
)
# A line that starts in lower case continues the one before it, as in text from a PDF.
_BLOCK = re.compile(r"\S[^\n]*(?:\n(?=[a-z])[^\n]*)*")
_SENTENCE_END = re.compile(r"[.!?]\W{0,2}\s|[。！？]")


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


_Spanned = TypeVar("_Spanned", bound=Span)


def within(spans: Sequence[_Spanned], outer: Span) -> Sequence[_Spanned]:
    """Those of the ordered spans that start inside another."""
    first, last = (bisect_left(spans, edge, key=lambda span: span.start) for edge in (outer.start, outer.end))
    return spans[first:last]


@lru_cache(maxsize=8192)
def _plain_form(character: str) -> str:
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    if unicodedata.category(character) == "Cs":
        return " "
    base, *accents = unicodedata.normalize("NFKD", character)
    return base if base.isascii() and all(map(unicodedata.combining, accents)) else character


def plain(text: str) -> str:
    """Text of the same length, without accents, wide forms, curly quotes, Markdown, URLs, marks or struck words."""
    folded = _NON_ASCII.sub(lambda match: _plain_form(match[0]), text)
    return _MARKUP.sub(lambda match: " " * len(match[0]), folded)


def split_sentences(text: str, language: str) -> list[Span]:
    spans: list[Span] = []
    for block in _BLOCK.finditer(text):
        for piece in _bounded(text, block.start(), block.end()):
            # The splitter takes only valid Unicode.
            line = text[piece.start : piece.end].encode(errors="replace").decode()
            ends = sentence_ends(line, language) if _SENTENCE_END.search(line) else []
            for start, end in pairwise([0, *ends, len(line)]):
                if sentence := line[start:end].strip():
                    start = piece.start + line.index(sentence, start)
                    spans += _bounded(text, start, start + len(sentence), _LONGEST_SENTENCE)
    return spans


def _bounded(text: str, start: int, end: int, limit: int = 4 * _LONGEST_SENTENCE) -> list[Span]:
    """Cuts at the last full stop or space, so that one endless line costs no more than many short ones."""
    pieces: list[Span] = []
    while end - start > limit:
        breaks = (text.rfind(mark, start + limit // 2, start + limit) for mark in (". ", "。", " "))
        cut = next((found + 1 for found in breaks if found >= 0), start + limit)
        pieces.append(Span(start, cut))
        start = cut
    return [*pieces, Span(start, end)]
