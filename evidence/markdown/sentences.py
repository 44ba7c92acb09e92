"""Cut a paragraph into sentences, each with the closing syntax and the citations that trail it."""

import re
from collections.abc import Iterator

from ..text.language import language_of
from ..text.sentences import sentence_ends
from .bare_urls import bare_urls
from .prose import Prose

# sentencex takes quadratic time on text that is not ASCII, so a long paragraph goes to it in windows.
_WINDOW = 4000
_STOPS = ".!?。！？"
_IDEOGRAPHIC_STOP = re.compile(r"“[^“”]*”|「[^「」]*」|（[^（）]*）|《[^《》]*》|(?P<stop>[。！？])(?=\s*\w)")
_INITIAL_AFTER_IDEOGRAPH = re.compile(r"[\u3040-\u30ff\u3400-\u9fff][A-Z]\.")
_DEFINITION_LABEL = re.compile(r"\[[^\[\]]{1,999}\]:\s*")
_BARE_BULLET = re.compile(r"\n(?:[-+*]|\d+[.)])\s*\Z")
_NUMBERING = re.compile(r"[*_]{0,3}(?:(?:\d{1,2}\.)+|[A-Z]\.|[IVX]+\.)[*_]{0,3}")
_STOP_THEN_CAPITAL = re.compile(r"\.\s[A-Z]")
_NEXT_NOTE = re.compile(r"\n(?=\[\^[^\s\[\]]+\]:)")
_LINE = re.compile(r"^.*\n", re.MULTILINE)
_BOLD = re.compile(r"(\*\*|__)(?:(?!\1).)+\1[:：]?")
_CITED_MID_SENTENCE = re.compile(r"\b(?:al|e\.g|i\.e|cf|vs|refs?)\.$", re.IGNORECASE)


def sentence_spans(prose: Prose) -> list[tuple[int, int]]:
    """Stretches of the block's text, in order, that together hold all its words."""
    text = prose.block.text
    cuts = {*_sentence_ends(prose), *_ends_shown_by_citations(prose), *_line_ends(prose), *prose.line_breaks}
    notes = {note.start() for note in _NEXT_NOTE.finditer(text)}
    spans: list[tuple[int, int]] = []
    start = 0
    for cut in sorted(cuts | notes | {len(text)}):
        if cut <= start:
            continue
        end = _with_trailing(prose, cut, notes)
        if not _takes_a_mark(prose, end):
            continue
        first, last = _trimmed(text, start, end)
        if end < len(text) and _NUMBERING.fullmatch(text, first, last):
            continue
        if any(character.isalnum() for character in prose.words(first, last)):
            spans.append((first, last))
        elif spans and first < last:
            spans[-1] = (spans[-1][0], last)
        start = end
    return spans


def is_bold(text: str) -> bool:
    return _BOLD.fullmatch(text) is not None


def _takes_a_mark(prose: Prose, end: int) -> bool:
    """Not where a mark would break a link or code, become a link, or complete a link definition."""
    text = prose.block.text
    if end < len(text) and (prose.unbreakable[end] or text[end] in "(:[" or text.startswith("``", end - 1)):
        return False
    return not (text.startswith("[") and _DEFINITION_LABEL.fullmatch(text, 0, end))


def _sentence_ends(prose: Prose) -> Iterator[int]:
    shown = list(prose.shown)
    for piece in prose.block.pieces:
        if piece.kind == "code" and shown[piece.start]:
            shown[piece.start] = "Code"  # Its dots end no sentence, and it may open one in lower case.
    places = [place for place, characters in enumerate(shown) for _ in characters]
    plain = re.sub(r"[\r\n\ud800-\udfff]", " ", "".join(shown))
    for end in (*_library_ends(plain), *_ideographic_ends(plain)):
        yield _end_of_character(prose, places[end - 1])


def _library_ends(plain: str) -> Iterator[int]:
    start = 0
    while start < len(plain):
        window = plain[start : start + _WINDOW]
        ends = sentence_ends(window, language_of(None, window))
        for end in ends:
            while end > 1 and window[end - 1].isspace():
                end -= 1
            if not _INITIAL_AFTER_IDEOGRAPH.fullmatch(window, max(end - 3, 0), end):
                yield start + end
        start += ends[-1] if len(window) == _WINDOW and ends else _WINDOW


def _ideographic_ends(plain: str) -> Iterator[int]:
    """sentencex reads on where a figure or a Latin word follows, as if `。` could be a decimal point."""
    return (match.end() for match in _IDEOGRAPHIC_STOP.finditer(plain) if match["stop"])


def _end_of_character(prose: Prose, place: int) -> int:
    """An escape, an entity or a code span shows at its first place and takes up several."""
    place += 1
    while place < len(prose.shown) and prose.unbreakable[place] and not prose.shown[place]:
        place += 1
    return place


def _ends_shown_by_citations(prose: Prose) -> Iterator[int]:
    """A citation settles what an abbreviation leaves open, as in `made in the U.S. [1] Sales rose`."""
    text = prose.block.text
    yield from (bare.end + 1 for bare in bare_urls(prose.block) if _STOP_THEN_CAPITAL.match(text, bare.end))
    for start, end in prose.citations:
        before, after = text[max(start - 12, 0) : start].rstrip(" \n*_"), text[end : end + 8]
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


def _with_trailing(prose: Prose, cut: int, limits: set[int]) -> int:
    text, end = prose.block.text, cut
    while cut < len(text) and cut not in limits and (prose.trailing[cut] or text[cut].isspace()):
        cut += 1
        if prose.trailing[cut - 1]:
            end = cut
    return end


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    # A mark after a last line of `-` or `1.` would turn that line into a list item.
    while bullet := _BARE_BULLET.search(text, max(start - 1, end - 12, 0), end):
        end = max(bullet.start(), start)
    while start < end and (text[start].isspace() or text.startswith("\\\n", start)):
        start += 1
    while end > start and (text[end - 1].isspace() or text.startswith("\\\n", end - 1)):
        end -= 1
    return start, end
