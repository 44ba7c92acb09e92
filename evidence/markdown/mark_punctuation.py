"""The punctuation around a writer's marks, which would stay behind when the marks move to the sentence's end."""

import re

_RANGE = re.compile(r"\[(F\d+)\] ?[-–] ?\[(F\d+)\]")
_SEPARATOR = re.compile(r"(?<=\d\])(?: ?[,;，、] ?| and )(?=\[F\d)")
_MARKS = r"(?:\[F\d[^\[\]\n]{0,80}\] ?){1,30}"
_LEAD = r"(?i:sources?|see(?: also)?|cf\.|来源|出典)[:：]? ?"
_IN_BRACKETS = re.compile(rf"[(（\[](?:{_LEAD})?({_MARKS})[)）\]](?!\()")
_ON_THEIR_OWN_LINE = re.compile(rf"^[*_]{{0,2}}{_LEAD}[*_]{{0,2}} ?({_MARKS})\.?[*_]{{0,2}}$", re.MULTILINE)


def with_bare_marks(draft: str) -> str:
    """`(see [F1], [F2])` becomes `[F1][F2]`."""
    draft = _SEPARATOR.sub("", _RANGE.sub(r"[\1-\2]", draft))
    return _ON_THEIR_OWN_LINE.sub(r"\1", _IN_BRACKETS.sub(r"\1", draft))
