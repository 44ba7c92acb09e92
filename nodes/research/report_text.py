"""A report as a model sends it, freed of the wrapping that would hide its claims from the check."""

import re
from textwrap import dedent

CITES_A_FINDING = re.compile(r"\[F\d+")

_IDS = r"F\d{1,5}(?:[,;] ?F\d{1,5})*"
_FENCED = re.compile(r"(?P<fence>`{3,})(?P<markdown>markdown|md)?[ \t]*\r?\n(?P<body>.*)", re.DOTALL | re.IGNORECASE)
_FENCE_LINE = re.compile(r"^[ \t]*`{3,}", re.MULTILINE)
_DRESSED_MARK = re.compile(rf"\*\*\[({_IDS})\]\*\*|<sup>\[({_IDS})\]</sup>|\[Sources?: ({_IDS})\]")
_ROUND_MARK = re.compile(rf"\(({_IDS})\)(?=[.。]| ?\||[ \t]*$)|(?<=\. )\(({_IDS})\)", re.MULTILINE)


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
    text = _DRESSED_MARK.sub(_as_mark, text)
    # Beside proper marks, "(F1)" is more likely a name.
    return text if CITES_A_FINDING.search(text) else _ROUND_MARK.sub(_as_mark, text)


def _as_mark(match: re.Match[str]) -> str:
    return f"[{match[match.lastindex or 0]}]"
