"""The one reader of web pages."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote, urlsplit

from ...evidence.passages import Page
from ...runtime.errors import CallFailed
from ...runtime.settings import Operator, Settings
from ..sources.calls import call_tool
from ..sources.results import check_length
from ..sources.source import Scope
from .browser import render
from .download import Download, Permit, download
from .recent import RecentPages
from .refresh import refreshes_to
from .robots import check_robots
from .walls import THIN_CHARACTERS

_MOST_REFRESHES = 5


async def read_page(url: str, operator: Operator, scope: Scope | None = None, permit: Permit | None = None) -> Page:
    return (await fetch_page(url, operator, scope or Scope(), permit))[1]


async def fetch_page(url: str, operator: Operator, scope: Scope, permit: Permit | None = None) -> tuple[Download, Page]:
    got, page = await _after_refreshes(url, operator, scope, permit)
    scripted = len(page.text) < THIN_CHARACTERS and got.media_type == "text/html" and b"<script" in got.body.lower()
    if scripted and operator.browser:
        page = await asyncio.to_thread(_parse, url, await render(got, operator, scope))
    if not page.text.strip():
        remedy = ". It may need JavaScript: use --browser" if scripted and not operator.browser else ""
        raise CallFailed(f"{url} has no text{remedy}")
    check_length(url, page.text)
    return got, page


async def _after_refreshes(url: str, operator: Operator, scope: Scope, permit: Permit | None) -> tuple[Download, Page]:
    target = url
    for _ in range(_MOST_REFRESHES + 1):
        got = await download(target, operator, scope, permit=permit)
        page = await asyncio.to_thread(_parse, url, got)
        if not (target := await asyncio.to_thread(refreshes_to, got, has_text=bool(page.text.strip()))):
            return got, page
    raise CallFailed(f"{url} redirects without end")


@dataclass(frozen=True)
class PageReader:
    """Reads pages for one run. Each is fetched once, whether that works or fails, however many workers ask."""

    scope: Scope
    recent: RecentPages
    settings: Settings
    operator: Operator

    async def read(self, url: str, *, named_by_user: bool = False) -> Page:
        """robots.txt speaks to programs that choose their own pages, so it does not bind one that the user named."""
        robots = partial(check_robots, recent=self.recent, operator=self.operator, scope=self.scope)
        permit = robots if self.operator.obey_robots and not named_by_user else None
        async with self.recent.one_at_a_time(url):
            if not (outcome := self.recent.fetched(url)):
                try:
                    outcome = await call_tool(
                        url, partial(read_page, url, self.operator, self.scope, permit), self.settings
                    )
                except CallFailed as error:
                    # A copy, since the error's traceback would keep the downloaded bytes alive.
                    outcome = type(error)(str(error))
                self.recent.keep_fetched(url, outcome)
        if isinstance(outcome, CallFailed):
            raise type(outcome)(str(outcome))
        return outcome


def _parse(url: str, got: Download) -> Page:
    from ..documents import parse_document
    from ..documents.pages import as_page

    name = unquote(urlsplit(got.url).path.rsplit("/", 1)[-1])
    document = parse_document(got.body, name, got.media_type, got.charset)
    # Nearly every web page has a picture, so naming those would bury the scanned page of a PDF.
    return replace(as_page(url, document), unread=() if "html" in got.media_type else document.unread)
