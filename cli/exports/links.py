"""Links that are safe to offer, and that open a source at a quote."""

import re
from urllib.parse import quote as percent_encode

_SAFE = re.compile(r"(?:https?://|file:///|mailto:)\S", re.IGNORECASE)
_MARKUP = re.compile(r"\]\([^)]*\)|[*`#|\[\]\n]")
_EDGE_WORDS = 5


def safe_link(url: str) -> str | None:
    return percent_encode(url, safe="%/:?#[]@!$&'()*+,;=~", errors="replace") if _SAFE.match(url) else None


def link_to_quote(url: str, quote: str) -> str | None:
    """A text fragment, which browsers scroll to and highlight. A PDF has its page number instead."""
    link = safe_link(url)
    # What we read as Markdown shows without it, so only a stretch between markup is sure to match.
    words = max(_MARKUP.split(quote), key=len).split()
    if not (link and words) or "#page=" in link:
        return link
    edges = [words] if len(words) <= 2 * _EDGE_WORDS else [words[:_EDGE_WORDS], words[-_EDGE_WORDS:]]
    text = ",".join(percent_encode(" ".join(edge), safe="", errors="replace").replace("-", "%2D") for edge in edges)
    return f"{link.partition('#')[0]}#:~:text={text}"
