"""Reading a draft without its citation marks."""

import re

from .marks import find_marks

_SAFE_TO_JOIN = re.compile(r"[.,;:!?)*_\"'|]*(\s|$|[^\x00-\x7f])")


def without_marks(text: str) -> str:
    return Unmarker(text).until(len(text))


class Unmarker:
    """Reads a text from start to end, leaving out its citation marks."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._marks = find_marks(text, draft=True)[::-1]

    def until(self, end: int) -> str:
        start, kept = self._position, list[str]()
        while self._marks and self._marks[-1].start < end:
            mark = self._marks.pop()
            if words := self._text[self._position : mark.start].rstrip(" "):
                kept.append(words)
            elif kept[-1:] == [" "]:
                kept.pop()
            self._position = mark.end
            # A space stays where joining the two sides could form a link.
            after_wide_stop = (kept[-1] if kept else self._text[max(start - 1, 0) : start]).endswith(("。", "！", "？"))
            if mark.end < end and not (after_wide_stop or _SAFE_TO_JOIN.match(self._text, mark.end)):
                kept.append(" ")
        kept.append(self._text[self._position : end])
        self._position = max(end, self._position)
        return "".join(kept)
