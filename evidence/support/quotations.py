"""Words that a claim puts in quotation marks must be the source's own."""

import re
from collections.abc import Iterator

from .document import Document
from .text import CJK

_QUOTED = re.compile(r""""([^"]+)"|(?<!\w)'(\w.*?\S)'(?!\w)|《([^》]+)》""")
_OMISSION = re.compile(r"\. ?\. ?\.|…+|\[[^\]]*\]")
_TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_IDEOGRAPHS = re.compile(f"[{CJK}]")
# Shorter spans are mostly terms and scare quotes, which quote nobody.
_SHORTEST_WORDS = 3


def quotation_mismatches(claim: Document, source: Document) -> Iterator[str]:
    for match in _QUOTED.finditer(claim.plain):
        start, end = match.span(match.lastindex or 0)
        quoted = claim.text[start:end]
        length = len(_TOKEN.findall(quoted)) - len(_IDEOGRAPHS.findall(quoted)) * 0.6
        if length >= _SHORTEST_WORDS and not _is_title(quoted) and not _is_in(claim, start, end, source):
            yield f'the quotation "{quoted.strip(" ,.")}" is not in the source'


def _is_title(quoted: str) -> bool:
    """Titles are shortened freely, so they are checked as names."""
    words = re.findall(r"\b[A-Za-z]{4,}", quoted)
    return len(words) > 1 and all(word[0].isupper() for word in words)


def _is_in(claim: Document, start: int, end: int, source: Document) -> bool:
    """Case, spacing and punctuation are free. An ellipsis or a bracket stands for any words."""
    cuts = [start, *(edge for gap in _OMISSION.finditer(claim.text, start, end) for edge in gap.span()), end]
    cursor = 0
    for first, last in zip(cuts[::2], cuts[1::2], strict=True):
        letters = re.sub(r"\W+", "", claim.lower[first:last])
        if (cursor := source.letters.find(letters, cursor)) < 0:
            return False
        cursor += len(letters)
    return True
