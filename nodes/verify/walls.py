"""Telling a source that does not support a claim from one that was never shown, behind a paywall or a login."""

from collections.abc import Sequence

from ...evidence.doubts import shared_wording
from ...evidence.findings import evidence_text
from ...evidence.verdicts import Judgement
from ..citation import prompt
from .state import SourceRead

PROMPT = (
    prompt.PROMPT.rstrip()
    + '\nThe findings are pages as they were fetched. List a claim under "unreachable":[5], and under no other key, if '
    "its page is only a paywall, a teaser, a login, a request for consent or an error in place of the cited text.\n"
)
_FAINT_WORDING = 0.25


def is_blank(reading: SourceRead, claims: Sequence[str]) -> bool:
    """Whether a page has little text, and nothing on any of the claims that cite it."""
    if not reading.get("is_thin"):
        return False
    text = evidence_text(reading["passages"])
    return all(shared_wording(claim, text) < _FAINT_WORDING for claim in claims)


def wall_for(reading: SourceRead, judgement: Judgement | None, *, blank: bool) -> str | None:
    """Why the page's silence on a claim shows nothing. A model that read a blank page knows better than code."""
    if wall := reading.get("wall"):
        return wall
    if not judgement:
        return "shows little text and none on the subject, as a paywall or a login does" if blank else None
    return "shows a paywall, a login or a notice in place of its text" if judgement.verdict == "unreachable" else None
