"""Brackets that look like a citation mark and are none: `array[1]`, the list `[1, 2]`, the pattern `[^a-z]`."""

import re
from dataclasses import dataclass, field

from .bibliography import Bibliography, read_bibliography

_SUBSCRIPTED = re.compile(r"[A-Za-z_]\w*+(?:\([\w, ]*+\)|\[[a-z\d]*+\])*+\Z", re.ASCII)
_ENDS_A_SENTENCE = re.compile(r"(?:\[\d+\])*+(?:\.(?!\w)|[。；，、]|\s*\Z)")
_AFTER_A_STOP = re.compile(r"[.!?。！？\]]\W{0,3}\Z")
_ON_A_WORD = re.compile(r"\w\[\d")
_SET_APART = re.compile(r"[^\w\n\]]\[\d")
_NUMBER_IN_BRACKETS = re.compile(r"\[(\d{1,3})\]")
_IN_MID_SENTENCE = re.compile(r"(?:\w |[$€£¥])\Z")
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
    bibliography: Bibliography = field(default_factory=Bibliography)
    has_plain_marks: bool = True
    """Its sentences cite in a way that cannot be mistaken, so a bare number in them is no citation."""

    def is_linked_figure(self, label: re.Match[str]) -> bool:
        """`carries [350](url) people` states a figure, unless the document numbers its sources about that far."""
        if not (
            _NUMBER_IN_BRACKETS.fullmatch(label[0])
            and _IN_MID_SENTENCE.search(label.string, max(label.start() - 2, 0), label.start())
        ):
            return False
        number = int(label["ids"])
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
    if draft:
        return Notation(on_words, draft, by_finding, numbers)
    has_plain_marks = _PLAIN_MARK_AFTER_WORDS.search(markdown) is not None
    return Notation(
        on_words, draft, by_finding, numbers, read_bibliography(markdown, by_number=has_plain_marks), has_plain_marks
    )
