"""The report that a caller hands in."""

import re

from ...evidence.markdown.foreign import with_plain_citations
from ...runtime.errors import UsageError
from ...runtime.text import clean

MOST_CHARACTERS = 2_000_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def read_report(given: object) -> str:
    if not isinstance(given, str) or not given.strip():
        raise UsageError("The report is empty. Give its Markdown as text, in `report`.")
    if len(given) > MOST_CHARACTERS:
        raise UsageError(f"The report is over the limit of {MOST_CHARACTERS:,} characters. Check it in parts.")
    return with_plain_citations(clean(_COLOUR_CODE.sub("", given)))
