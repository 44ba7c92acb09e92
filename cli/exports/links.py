"""Links that are safe to offer, and that open a source at a quote."""

import re
from urllib.parse import quote as percent_encode
from urllib.parse import unquote

_SAFE = re.compile(r"(?:https?://|file:(?:///|\.\.?/)|mailto:)\S", re.IGNORECASE)
_IN_A_LINK = "%/:?#[]@!$&'()*+,;=~"
_PLACE = re.compile(r"https?://(?:www\.)?([^/?#]+)|file:.*/([^/#]+)", re.IGNORECASE)
_INLINE_MARKUP = re.compile(r"\]\([^)]*\)|[*`\[\]]|\\(?=\W)")
# A browser matches text within one block, and shows neither a list's bullets nor our raised figures as we store them.
_BLOCK_EDGE = re.compile(r"\s*(?:^\s*(?:#+|[->*+]|\d+[.)])\s|[|\n]|[⁰¹²³⁴-⁹]+)\s*", re.MULTILINE)
_CLAUSE_EDGE = re.compile(rf"{_INLINE_MARKUP.pattern}|[,;:.]\s|[()，。；：]")
_MOST_WORDS = 24
_MOST_CHARACTERS = 180
_LEAST_BYTES_OF_A_FALLBACK = 16
_MOST_TRIES = 4


def safe_link(url: str) -> str | None:
    return percent_encode(address_of(url), safe=_IN_A_LINK, errors="replace") if _SAFE.match(url) else None


def address_of(url: str) -> str:
    """A relative address has its scheme only so that it can be told from the links that are refused."""
    return url.removeprefix("file:") if url.startswith("file:.") else url


def place_of(url: str) -> str:
    """Its site, or its file's name."""
    return unquote(place[1] or place[2]) if (place := _PLACE.match(url)) else ""


def link_to_quote(url: str, quote: str) -> str | None:
    """A text fragment, which browsers scroll to and highlight. A PDF has its page number instead.

    The page may differ from what we read of it, by a footnote's number or by its markup. So shorter stretches follow
    the longest, and the browser goes to the first that it finds.
    """
    link = safe_link(url)
    if not link or "#page=" in link:
        return link
    blocks = sorted(_BLOCK_EDGE.split(quote), key=len, reverse=True)
    clauses = sorted((clause for block in blocks for clause in _CLAUSE_EDGE.split(block)), key=len, reverse=True)
    fallbacks = [clause for clause in clauses if len(clause.encode(errors="replace")) >= _LEAST_BYTES_OF_A_FALLBACK]
    openings = dict.fromkeys(map(_opening, [_INLINE_MARKUP.sub("", blocks[0]), *fallbacks]))
    tries = [text for text in openings if any(map(str.isalnum, text))][:_MOST_TRIES]
    texts = "&".join(f"text={percent_encode(text, safe='', errors='replace').replace('-', '%2D')}" for text in tries)
    page, _, anchor = link.partition("#")
    return f"{page}#{anchor.partition(':~:')[0]}:~:{texts}" if tries else link


def _opening(text: str) -> str:
    """Whole words only, as a browser matches no part of one."""
    words = " ".join(text.split()[:_MOST_WORDS])
    return words if len(words) <= _MOST_CHARACTERS else words[:_MOST_CHARACTERS].rpartition(" ")[0]
