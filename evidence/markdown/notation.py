"""Brackets that look like a citation mark and are none: `array[1]`, the list `[1, 2]`, the pattern `[^a-z]`."""

import re
from dataclasses import dataclass, field

from ..text.function_words import FUNCTION_WORDS, word_set
from .bibliography import Bibliography, read_bibliography

_SUBSCRIPTED = re.compile(r"[A-Za-z_]\w*+(?:\([\w, ]*+\)|\[[a-z\d]*+\])*+\Z", re.ASCII)
_ENDS_A_SENTENCE = re.compile(r"(?:\[\d+\])*+(?:\.(?!\w)|[。；，、]|\s*\Z)")
_AFTER_A_STOP = re.compile(r"[.!?。！？\]]\W{0,3}\Z")
_ON_A_WORD = re.compile(r"\w\[\d")
_SET_APART = re.compile(r"[^\w\n\]]\[\d")
_NUMBER_IN_BRACKETS = re.compile(r"\[(\d{1,3})\]")
_LINKED_NUMBER = re.compile(r"\[(\d{1,3})\](\([^\s()]*\))")
_WORD_BEFORE = re.compile(r"(?:(?P<word>\w+) |[$€£¥])\Z")
_WORD_AFTER = re.compile(r"[ -](\w+)")
_FUNCTION_WORDS = frozenset[str]().union(*FUNCTION_WORDS.values())
_BEFORE_A_COUNT = word_set(
    "is are was were has have had a the its their all only just some about over under of to at for with than and or"
)
# What a source does, as in `the study in [2](url) found`.
_REPORTS = re.compile(r"found|said|\w{3,}ed|(?:find|say|show|suggest|argue|confirm|describe)s?")
_PLAIN_MARK_AFTER_WORDS = re.compile(
    r"(?:[^\W\d]|[^\W\d][.,。]|\d\d\d[.,]) ?[\[【]{1,2}(?:\^|[a-z]+: ?)?\d{1,3}[\],】]"
)
_LOOK_BACK = 60
_SKIPPED_NUMBERS = 3


@dataclass(frozen=True)
class Notation:
    """How one document writes its marks."""

    on_words: bool = True
    """It cites as in `Smith[1] found`."""
    draft: bool = False
    """It is a writer's draft. Its marks get deleted, so what is in doubt stays as text."""
    by_finding: bool = False
    numbers: frozenset[int] = frozenset()
    """Those that stand alone in brackets anywhere."""
    links: frozenset[tuple[int, str]] = frozenset()
    """Each linked number, with its address in brackets."""
    bibliography: Bibliography = field(default_factory=Bibliography)
    has_plain_marks: bool = True
    """Its sentences cite in a way that cannot be mistaken, so a bare number in them is no citation."""

    def is_linked_figure(self, label: re.Match[str], end: int) -> bool:
        """`has [7](url) ferries` states a figure. Where the words around it leave doubt, the numbering decides.

        `end` is where the link ends.
        """
        text, start = label.string, label.start()
        before = _WORD_BEFORE.search(text, max(start - _LOOK_BACK, 0), start)
        if not (before and _NUMBER_IN_BRACKETS.fullmatch(label[0])):
            return False
        number, word, after = int(label["ids"]), before["word"], _WORD_AFTER.match(text, end)
        if not word or text.startswith(("%", "°"), end):
            return True
        is_awaited = word.lower() in _BEFORE_A_COUNT
        counts = after and after[1].islower() and after[1] not in _FUNCTION_WORDS and not _REPORTS.fullmatch(after[1])
        if is_awaited and counts:
            return True
        if is_awaited or (counts and word.islower()):
            url = text[label.end() : end]
            clashes = any((other == number) != (address == url) for other, address in self.links)
            return clashes or not (number == 1 or number - 1 in self.numbers)
        return number > 1 and not any(0 < abs(number - other) <= _SKIPPED_NUMBERS for other in self.numbers)

    def is_text(self, mark: re.Match[str]) -> bool:
        if mark["note"]:
            return self.draft
        if not (mark[0][0] == "[" and mark[0][1].isdecimal()):
            return False
        before = mark.string[max(mark.start() - _LOOK_BACK, 0) : mark.start()]
        if _SUBSCRIPTED.search(before):
            return self.draft or not (self.on_words or _ENDS_A_SENTENCE.match(mark.string, mark.end()))
        return self.by_finding and not mark["ids"].isdecimal() and not _AFTER_A_STOP.search(before)


def notation_of(markdown: str, draft: bool) -> Notation:
    on_words = len(_ON_A_WORD.findall(markdown)) > len(_SET_APART.findall(markdown))
    by_finding = draft and re.search(r"\[F\d", markdown) is not None
    numbers = frozenset(map(int, _NUMBER_IN_BRACKETS.findall(markdown)))
    links = frozenset((int(number), address) for number, address in _LINKED_NUMBER.findall(markdown))
    if draft:
        return Notation(on_words, draft, by_finding, numbers, links)
    has_plain_marks = _PLAIN_MARK_AFTER_WORDS.search(markdown) is not None
    bibliography = read_bibliography(markdown, by_number=has_plain_marks)
    return Notation(on_words, draft, by_finding, numbers, links, bibliography, has_plain_marks)
