"""Cut a paragraph into sentences, each with the closing syntax and the citations that trail it."""

import re
from collections.abc import Callable, Iterator
from typing import TypedDict, cast

import sentencex

from .prose import Prose


class _Boundary(TypedDict):
    end_index: int


_find_boundaries = cast(Callable[[str, str], list[_Boundary]], sentencex.get_sentence_boundaries)
# sentencex takes quadratic time on text that is not ASCII, so a long paragraph goes to it in windows.
_WINDOW = 4000
_STOPS = ".!?。！？"
_LINE = re.compile(r"^.*\n", re.MULTILINE)
_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)+\1[:：]?")
_CITED_MID_SENTENCE = re.compile(r"\b(?:al|e\.g|i\.e|cf|vs|refs?)\.$", re.IGNORECASE)


def sentence_spans(prose: Prose) -> list[tuple[int, int]]:
    """Stretches of the block's text, in order, that together hold all its words."""
    text = prose.block.text
    cuts = {*_sentence_ends(prose), *_ends_shown_by_citations(prose), *_line_ends(prose), *prose.line_breaks}
    spans: list[tuple[int, int]] = []
    start = 0
    for cut in sorted(cuts | {len(text)}):
        if cut <= start:
            continue
        end = _with_trailing(prose, cut)
        if end < len(text) and (prose.unbreakable[end] or text[end] in "(:["):
            continue  # A mark put here would break a link, or become one.
        first, last = _trimmed(text, start, end)
        if any(character.isalnum() for character in prose.words(first, last)):
            spans.append((first, last))
        elif spans and first < last:
            spans[-1] = (spans[-1][0], last)
        start = end
    return spans


def is_bold(text: str) -> bool:
    return _BOLD.fullmatch(text) is not None


def _sentence_ends(prose: Prose) -> Iterator[int]:
    places = [place for place, shown in enumerate(prose.shown) for _ in shown]
    plain = re.sub(r"[\r\n\ud800-\udfff]", " ", "".join(prose.shown))
    start = 0
    while start < len(plain):
        window = plain[start : start + _WINDOW]
        # The English rules know the full stops of other scripts too.
        ends = [boundary["end_index"] for boundary in _find_boundaries("en", window)][:-1]
        for end in ends:
            while end > 1 and window[end - 1].isspace():
                end -= 1
            yield _end_of_character(prose, places[start + end - 1])
        start += ends[-1] if len(window) == _WINDOW and ends else _WINDOW


def _end_of_character(prose: Prose, place: int) -> int:
    """An escape, an entity or a code span shows at its first place and takes up several."""
    place += 1
    while place < len(prose.shown) and prose.unbreakable[place] and not prose.shown[place]:
        place += 1
    return place


def _ends_shown_by_citations(prose: Prose) -> Iterator[int]:
    """A citation settles what an abbreviation leaves open, as in `made in the U.S. [1] Sales rose`."""
    text = prose.block.text
    for start, end in prose.citations:
        before, after = text[max(start - 8, 0) : start].rstrip(), text[end : end + 8]
        following = after.lstrip(" \n*_")[:1]
        if after.startswith(". "):
            yield end + 1
        elif before.endswith(tuple(_STOPS)) and following.isalnum() and not _CITED_MID_SENTENCE.search(before):
            if not following.islower():
                yield start
        elif after.startswith("\n") and following.isupper():
            yield start


def _line_ends(prose: Prose) -> Iterator[int]:
    """Text is often wrapped mid-sentence, so only a hard break, a bold title or a lead-in ends one."""
    text = prose.block.text
    for line in _LINE.finditer(text):
        words = line[0].rstrip()
        ends_here = line[0].endswith(("  \n", "\\\n")) or words.endswith((":", "：")) or is_bold(words)
        if ends_here and not text[line.end() : line.end() + 1].islower():
            yield line.start() + len(words.removesuffix("\\"))


def _with_trailing(prose: Prose, cut: int) -> int:
    text, end = prose.block.text, cut
    while cut < len(text) and (prose.trailing[cut] or text[cut].isspace()):
        cut += 1
        if prose.trailing[cut - 1]:
            end = cut
    return end


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and (text[start].isspace() or text.startswith("\\\n", start)):
        start += 1
    while end > start and (text[end - 1].isspace() or text.startswith("\\\n", end - 1)):
        end -= 1
    return start, end
