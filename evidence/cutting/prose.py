"""Cutting running text at the ends of paragraphs, or else of sentences, however its lines are wrapped."""

import re
from collections.abc import Iterator

from ...runtime.text import estimate_tokens
from ..text.sentences import sentence_ends

# In characters of English. A script that says more with each gets fewer.
_SHORTEST = 240
_LONGEST_PARAGRAPH = 800
_LONGEST_SENTENCE = 1400
_SHORT_TAIL = 100
_LONGEST_LEAD_IN = 400

# Not after a colon, which announces what follows, nor in the middle of a sentence.
_PARAGRAPH_END = re.compile(r"(?<=[^\s:,])[ \t]*+\n[ \t]*+\n(?:(?<=[.!?]\n\n)|(?!\s*+[a-z]))")
_TWO_LINE_ENDS = re.compile(r"\n[ \t]*+\n")
_EMPTY_LINE = re.compile(r"\n[ \t]*+\n(?!\s*+[a-z])")
_UNWRAPPED_LINE_END = re.compile(r"(?<![,:])\n(?!\s*+[a-z])")
_LINE_END = re.compile(r"[ \t]*\n")


def prose_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        yield start, (start := _passage_end(text, start, end))


def lead_in_start(text: str, start: int, end: int) -> int:
    """Where the words begin that introduce a table or code at `end`: a caption, a unit, an announcing sentence."""
    earliest = end - _LONGEST_LEAD_IN
    if earliest <= start:
        return start
    end = earliest + len(text[earliest:end].rstrip())
    if paragraph := _paragraph_end(text, earliest, end):
        return paragraph.end()
    if ends := [found for found in _sentence_ends(text, max(start, earliest - _SHORTEST), end) if found >= earliest]:
        return ends[-1]
    return line.end() if (line := _UNWRAPPED_LINE_END.search(text, earliest, end)) else end


def _passage_end(text: str, start: int, end: int) -> int:
    sample = text[start : start + _SHORTEST]
    scale = min(len(sample) / 4 / estimate_tokens(sample), 1) if not sample.isascii() else 1
    least, most, limit = (start + int(size * scale) + 1 for size in (_SHORTEST, _LONGEST_PARAGRAPH, _LONGEST_SENTENCE))
    last = end - int(_SHORT_TAIL * scale)
    if last <= least:
        return end
    if paragraph := _paragraph_end(text, least, min(most + _SHORT_TAIL, end)):
        return paragraph.end() if paragraph.end() < last else end
    sentences = [found for found in _sentence_ends(text, start, min(limit, end)) if least <= found < last]
    if at_line_end := [found for found in sentences if found <= most and _ends_line(text, found)]:
        return at_line_end[0]
    if end <= most:
        return end
    if gap := _EMPTY_LINE.search(text, least, most):
        return gap.end()
    if sentences:
        return min(sentences, key=lambda found: abs(found - (least + most) // 2))
    if end <= limit:
        return end
    if line := _UNWRAPPED_LINE_END.search(text, least, limit):
        return line.end()
    return text.rfind("\n", least, limit) + 1 or text.rfind(" ", least, limit) + 1 or limit


def _paragraph_end(text: str, start: int, end: int) -> re.Match[str] | None:
    """A pattern that opens with fixed text is found many times faster, so one says where the other may begin."""
    if not (gap := _TWO_LINE_ENDS.search(text, start, end)):
        return None
    return _PARAGRAPH_END.search(text, start + len(text[start : gap.start()].rstrip(" \t")), end)


def _sentence_ends(text: str, start: int, end: int) -> list[int]:
    return [start + found for found in sentence_ends(text[start:end].replace("\n", " "))]


def _ends_line(text: str, sentence_end: int) -> bool:
    before = text[max(sentence_end - 20, 0) : sentence_end]
    return "\n" in before[len(before.rstrip()) :] or bool(_LINE_END.match(text, sentence_end))
