"""Signs that a site answered with a paywall, a login or a request for consent, in place of its page."""

import re
from urllib.parse import unquote, urlsplit

from .download import Download

# A page with less text than this has no room for an article.
THIN_CHARACTERS = 2000
# What publishers tell search engines: schema.org's property as JSON, and as a tag beside Open Graph's.
_NOT_FREE = re.compile(rb"""isAccessibleForFree\\?"\s*:\s*\\?"?false""", re.IGNORECASE)
_NOT_FREE_TAGS = (
    "[itemprop=isAccessibleForFree i][content=false i], meta[property='article:content_tier'][content=locked i]"
)


def wall_of(url: str, got: Download, text: str) -> str | None:
    """How the site shows that `text` may not be all of the page at `url`. None of the signs depends on a language."""
    if "html" not in got.media_type:
        return None
    from selectolax.lexbor import LexborHTMLParser

    asked, ended = urlsplit(url), urlsplit(got.url)
    # A gate keeps the address, to send the reader back to it.
    wanted = unquote(asked.path if asked.path.strip("/") else f"//{asked.netloc}")
    if (ended.hostname, ended.path) != (asked.hostname, asked.path) and wanted in unquote(unquote(ended.query)):
        return "leads to a page for logging in or consenting"
    page = LexborHTMLParser(got.body.decode(errors="replace"))
    if _NOT_FREE.search(got.body) or page.css_first(_NOT_FREE_TAGS):
        return "is behind a paywall, so part of it may be missing"
    if len(text) < THIN_CHARACTERS and page.css_first("input[type=password i]"):
        return "asks for a login"
    return None
