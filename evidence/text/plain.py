"""Plain text, and spans of it. Every offset holds for the original too, so quotes are exact."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

HAN = "\u3400-\u9fff"
KATAKANA = "\u30a1-\u30fa\u30fc"
SUPERSCRIPTS = "¹²³⁴⁵⁶⁷⁸⁹⁰"
CJK = HAN + "\u3041-\u30fa\u30fc"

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
