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
_DOTS = re.compile(r"\s*(?:(?:[#/<\[({;%]|--).{0,100})?(?:\.\.\.|…).{0,100}")
_COMMENT_OR_ASIDE = re.compile(r"\s*(?:(?:#|//|/\*|\{/\*|<!--|--\s|;|%).{0,100}|[*_]*[\[(（][^\]]{1,100}[\])）][*_]*)")
_FEWEST_LINES_LOST = 8
_MOST_LINES_LEFT = 1 / 4


def refuse_elision(old: str, new: str) -> None:
    """Known wordings count anywhere. Any remark counts, in any language, where a long stretch has shrunk to it."""
    remarks = _ELISION.findall(new)
    for hunk in hunks(old, new):
        left, lost = [line.rstrip() for line in hunk.lines if line.strip()], hunk.end - hunk.start
        if lost >= _FEWEST_LINES_LOST and len(left) <= lost * _MOST_LINES_LEFT:
            remarks += [*filter(_DOTS.fullmatch, left), *filter(_COMMENT_OR_ASIDE.fullmatch, left[-1:])]
    kept = {line.strip() for line in old.splitlines()}
    if elided := next((remark for remark in remarks if remark.strip() not in kept), None):
        raise BadReply(f"it has {one_line(elided, 80)!r} in place of part of the file")
