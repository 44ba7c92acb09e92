"""A report as a model sends it, freed of the wrapping that would hide its claims from the check."""

import re
from textwrap import dedent

_FENCED = re.compile(r"(?P<fence>`{3,})(?P<markdown>markdown|md)?[ \t]*\r?\n(?P<body>.*)", re.DOTALL | re.IGNORECASE)
_FENCE_LINE = re.compile(r"^[ \t]*`{3,}", re.MULTILINE)


def unwrapped(text: str) -> str:
    """Fenced or indented, a whole report would be one block of code, in which nothing is a claim."""
    text = dedent(text).strip()
    if fenced := _FENCED.match(text):
        inside, closed, rest = fenced["body"].rpartition(f"\n{fenced['fence']}")
        if not closed or len(_FENCE_LINE.findall(inside)) % 2:  # It was cut off before its closing fence.
            inside, rest = fenced["body"], ""
        # Otherwise the report opens with a real block of code.
        is_code = not fenced["markdown"] and (rest.strip() or _FENCE_LINE.search(inside))
        text = text if is_code else dedent(inside).strip() + rest.rstrip()
    elif len(_FENCE_LINE.findall(text)) % 2:
        text = text.removesuffix("\n```")  # The fence that opened before the JSON.
    return text
