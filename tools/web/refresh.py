"""Pages that send a browser on with `<meta http-equiv="refresh">`, as moved pages and link shorteners do."""

import re
from urllib.parse import urldefrag, urljoin

from .download import Download

_MENTIONED = re.compile(rb"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)
_CONTENT = re.compile(r"""\s*(\d{0,9})[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
# A longer wait means that the page is there to be read, and reloads or logs the reader out later.
_MOST_SECONDS = 10


def refreshes_to(got: Download, *, has_text: bool) -> str | None:
    """Inside `<noscript>`, a page that has text of its own only points to a plea for JavaScript."""
    if "html" not in got.media_type or not _MENTIONED.search(got.body):
        return None
    from selectolax.lexbor import LexborHTMLParser

    selector = "meta[http-equiv=refresh i]" + (":not(noscript *)" if has_text else "")
    meta = LexborHTMLParser(got.body.decode(errors="replace")).css_first(selector)
    content = _CONTENT.match(meta.attributes.get("content") or "") if meta else None
    if not content or int(content[1] or 0) > _MOST_SECONDS:
        return None
    try:
        target = urljoin(got.url, content[2].strip())
    except ValueError:
        return None
    return None if urldefrag(target).url == urldefrag(got.url).url else target
