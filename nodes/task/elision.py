"""A model that is to write a whole file may leave a remark in place of most of it."""

import re

from ...llm import BadReply
from ...runtime.text import one_line
from ...tools.files.text import hunks

_ELISION = re.compile(
    r"^[^\w\n]{0,40}(?:(?:the )?(?:rest|remainder) of (?:the )?\w+ "
    r"(?:is |remains |stays )?(?:unchanged|the same|as before)"
    r"|(?:\.\.\.|…) ?(?:existing|unchanged|rest of)\b[\w ]{0,30})[^\w\n]*$",
    re.IGNORECASE | re.MULTILINE,
)
# "## Usage" is a heading.
_REMARK = re.compile(
    r"\s*(?:(?:#(?!#)|//|/\*|\{/\*|<!--|--\s|;|%).{0,100}|[*_]*[\[(（][^\]]{1,100}[\])）][*_]*|(?:\.\.\.|…).{0,100})"
)
_STANDS_IN = re.compile(
    r"\.\.\.|…|unchanged|same as|stays? the same|as before|omitted|continues|remaining|rest of|brevity", re.IGNORECASE
)
_FEWEST_LINES_LOST = 3
_LONG_STRETCH = 8
_MOST_LINES_LEFT = 1 / 4


def refuse_elision(old: str, new: str) -> None:
    """The more a stretch has shrunk, the less a remark in it has to say. At the extreme, any language will do."""
    remarks = _ELISION.findall(new)
    for hunk in hunks(old, new):
        left, replaced = [line.rstrip() for line in hunk.lines if line.strip()], hunk.end - hunk.start
        if replaced - len(hunk.lines) >= _FEWEST_LINES_LOST:
            remarks += filter(_STANDS_IN.search, filter(_REMARK.fullmatch, left))
        if replaced >= _LONG_STRETCH and len(left) <= replaced * _MOST_LINES_LEFT:
            remarks += filter(_REMARK.fullmatch, left[-1:])
    kept = {line.strip() for line in old.splitlines()}
    if elided := next((remark for remark in remarks if remark.strip() not in kept), None):
        raise BadReply(f"it has {one_line(elided, 80)!r} in place of part of the file")
