"""A passage's words without its Markdown. A passage can start or end inside a block, so no parser can read it."""

import re
from collections.abc import Callable

_SYNTAX: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^(```\w*|\|[-:| ]+\|)$": "",
    r"^#{1,6} (.+)": r"\1:",
    r"^\| (.+) \|$": lambda row: " · ".join(filter(None, map(str.strip, row[1].split("|")))).rstrip(".") + ".",
    r"\[([^\[\]\n]+)\]\([^()\s]+\)": r"\1",
    r"`([^`\n]+)`": r"\1",
    r"(?<!\w)\*\*(\w[^*\n]*)\*\*(?!\w)": r"\1",
}


def without_syntax(fragment: str) -> str:
    for pattern, words in _SYNTAX.items():
        fragment = re.sub(pattern, words, fragment, flags=re.MULTILINE)
    return fragment
