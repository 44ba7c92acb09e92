"""The report that a caller hands in."""

import re

from ...runtime.errors import UsageError
from ...runtime.text import clean

MOST_CHARACTERS = 2_000_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_PLAIN_MARK = re.compile(r"(?<!\\)\[\^?\d")
_ESCAPED_MARK = re.compile(r"\\\[(\d{1,3}(?:[,–-] ?\d{1,3})*)\\\]")


def read_report(given: object) -> str:
    if not isinstance(given, str) or not given.strip():
        raise UsageError("The report is empty. Give its Markdown as text, in `report`.")
    if len(given) > MOST_CHARACTERS:
        raise UsageError(f"The report is over the limit of {MOST_CHARACTERS:,} characters. Check it in parts.")
    report = clean(_COLOUR_CODE.sub("", given))
    # Pandoc and Google Docs escape every mark. Beside plain marks, an escaped one is meant as text.
    return report if _PLAIN_MARK.search(report) else _ESCAPED_MARK.sub(r"[\1]", report)
