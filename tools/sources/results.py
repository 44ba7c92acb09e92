"""Whatever a source returned, as pages that are safe to show and to cite."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import cast
from urllib.parse import quote

from ...evidence.markdown.bare_urls import URL_START
from ...evidence.passages import Page
from ...evidence.support.dates import find_dates
from ...runtime.errors import CallFailed
from ...runtime.text import clean, without_credentials
from ..web.addresses import Refused, web_url
from .source import Scope

MOST_CHARACTERS = 10_000_000
ATTACHMENT_SCHEME = "attachment:"
_LONGEST_URL = 8000
_URL_REST = re.compile(r"""(?:[^\s<>"`\\()\[\]“”‘’«»…\u3001-\u303f\uff01-\uff1f]|\([^\s()]*\)|\[[\w:.]*\])+""")


def admitted(name: str, results: object, scope: Scope) -> list[Page]:
    """The pages in scope. One whose address is no fit link is cited by the name of its source instead."""
    if not isinstance(results, list | tuple):
        raise CallFailed(f"{name} returned {type(results).__name__}, not a list of pages")
    items = cast("Sequence[object]", results)
    pages = [_tidied(item) for item in items if isinstance(item, Page) and isinstance(cast("object", item.text), str)]
    if items and not pages:
        raise CallFailed(f"{name} returned no Page with text, but {type(items[0]).__name__}")
    return [_citable(name, page) for page in pages if scope.admits(page)]


def check_length(name: str, text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise CallFailed(f"{name} is over the limit of {MOST_CHARACTERS:,} characters")


def is_web_url(url: str) -> bool:
    with suppress(Refused):
        return len(url) <= _LONGEST_URL and bool(web_url(url))
    return False


def urls_in(text: str) -> list[str]:
    """The web addresses in running text, without the punctuation around them."""
    urls: dict[str, None] = {}
    position = 0
    while start := URL_START.search(text, position):
        rest = _URL_REST.match(text, start.end())
        position = rest.end() if rest else start.end()
        if rest and (address := rest[0].rstrip("?!.,:;*'")):
            urls[("" if "/" in start[0] else "https://") + start[0] + address] = None
    return list(urls)


def parse_date(value: object) -> date | None:
    """A year or a month counts from its first day."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(str(value)).date()
    text = str(value or "")[:100]
    for year, month, day in (found.readings[0] for found in find_dates(text, text.lower())[:1]):
        with suppress(ValueError):
            return date(year, month or 1, day or 1)
    return None


def _tidied(page: Page) -> Page:
    url, title = (clean(str(field or "")).strip() for field in (page.url, page.title))
    return replace(page, url=url, title=title, published=parse_date(page.published))


def _citable(name: str, page: Page) -> Page:
    if page.url.startswith(("file:///", ATTACHMENT_SCHEME)):
        return page
    if is_web_url(page.url):
        return replace(page, url=without_credentials(page.url))
    digest = hashlib.sha256(f"{page.url}\n{page.text}".encode(errors="replace")).hexdigest()[:8]
    return replace(page, url=f"tool:{quote(name, safe='')}/{digest}", title=page.title or page.url or name)
