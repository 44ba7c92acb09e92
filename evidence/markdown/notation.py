"""Brackets that look like a citation mark and are none: `array[1]`, the list `[1, 2]`, the pattern `[^a-z]`."""

import re
from dataclasses import dataclass

_SUBSCRIPTED = re.compile(r"[A-Za-z_]\w*+(?:\([\w, ]*+\)|\[[a-z\d]*+\])*+\Z", re.ASCII)
_ENDS_A_SENTENCE = re.compile(r"(?:\[\d+\])*+(?:\.(?!\w)|[。；，、]|\s*\Z)")
_AFTER_A_STOP = re.compile(r"[.!?。！？\]]\W{0,3}\Z")
_ON_A_WORD = re.compile(r"\w\[\d")
_SET_APART = re.compile(r"[^\w\n\]]\[\d")
_LOOK_BACK = 60


@dataclass(frozen=True)
class Notation:
    """How one document writes its marks."""

    on_words: bool = True
    """It cites as in `Smith[1] found`."""
    draft: bool = False
    """It is a writer's draft. Its marks get deleted, so what is in doubt stays as text."""
    by_finding: bool = False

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
    return Notation(on_words, draft, by_finding=draft and re.search(r"\[F\d", markdown) is not None)
