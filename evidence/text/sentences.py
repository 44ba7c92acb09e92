"""Where sentences end."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TypedDict, cast

from sentencex import get_sentence_boundaries  # pyright: ignore[reportUnknownVariableType, reportAttributeAccessIssue]

from .plain import Span


class _Boundary(TypedDict):
    end_index: int


_find_boundaries = cast(Callable[[str, str], list[_Boundary]], get_sentence_boundaries)
# The English rules serve the rest: they know the full stops of other scripts too.
_OWN_RULES = ("de", "fr", "es", "pt", "it", "ru")
# Much of Europe writes "3rd" as "3.".
_ORDINAL = re.compile(
    r"\b\d\d?\. (?=[a-zà-ÿčřśšž][^\WA-Z]*\b)"
    r"|\b(?i:[ai]m|de[mnrs]|die|das|zu[mr]|vom|(?:sein|ihr)e[mnrs]) \d{1,3}\. (?=\w)"
)
_ORDINAL_REACH = 40
_BETWEEN_INITIALS = re.compile(r"(?<=\b[A-Za-z]\.)[A-Za-z]\.")
# A line was only wrapped if the next goes on in lower case. So was one that is long and has no full stop, or that ends
# on a comma or a word which cannot end anything, unless the next opens a list item, table row, heading or field.
_OWN_LINE = r"[ \t]*(?:[-*+•#|>]\s|\d{1,3}[.)] |[\w-]{1,30}: |\n|$)"
_UNFINISHED = r"(?<=[^\n]{50})(?<![.!?:|。！？])|(?<=,)|(?<= a)|(?<= (?:an|of|to|in|by|or|is))|(?<= (?:the|and|for))"
_WRAPPED = rf"(?:\n(?=[ \t]*[a-z])|(?:{_UNFINISHED})\n(?!{_OWN_LINE}))"
_BLOCK = re.compile(rf"\S[^\n]*+(?:{_WRAPPED}[^\n]*+)*+")
_SENTENCE_END = re.compile(r"[.!?]\W{0,2}\s|[。！？]")
_LONGEST_SENTENCE = 1000


def sentence_ends(text: str, language: str = "en") -> list[int]:
    """Where each sentence but the last ends, with the space after it. `text` must be valid Unicode."""
    boundaries = _find_boundaries(language if language in _OWN_RULES else "en", text)
    ends = (boundary["end_index"] for boundary in boundaries[:-1])
    return [end for end in ends if not (_follows_an_ordinal(text, end) or _BETWEEN_INITIALS.match(text, end))]


def _follows_an_ordinal(text: str, end: int) -> bool:
    if not text[end - 3 : end - 2].isdigit():
        return False
    nearby = _ORDINAL.finditer(text, max(end - _ORDINAL_REACH, 0), end + _ORDINAL_REACH)
    return any(match.end() == end for match in nearby)


def split_sentences(text: str, language: str = "en") -> list[Span]:
    spans: list[Span] = []
    for block in _BLOCK.finditer(text):
        for piece in _bounded(text, block.start(), block.end()):
            # The splitter takes only valid Unicode.
            line = text[piece.start : piece.end].encode(errors="replace").decode().replace("\n", " ")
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
