"""What a site's robots.txt allows."""

import asyncio

import httpx

from ...evidence.passages import Page
from ...runtime.errors import CallFailed, PassingFault
from ...runtime.settings import Operator
from ..sources.source import Scope
from .addresses import Refused
from .download import download
from .recent import RecentPages

# RFC 9309 asks that at least this much be read.
_MOST_BYTES = 500 * 1024


async def check_robots(url: httpx.URL, recent: RecentPages, operator: Operator, scope: Scope) -> None:
    address = str(url.join("/robots.txt"))
    key = f"rules in {address}"
    async with recent.one_at_a_time(key):
        if not isinstance(rules := recent.fetched(key), Page):
            rules = Page(address, "", await _rules(address, operator, scope.of_whole_hosts()))
            recent.keep_fetched(key, rules)
    if rules.text and not await asyncio.to_thread(_allows, rules.text, str(url), operator.user_agent):
        raise Refused(f"{url} is closed to programs by its site's robots.txt")


async def _rules(address: str, operator: Operator, scope: Scope) -> str:
    """A site that has none allows everything. One that fails to answer has not said, so that fault is raised."""
    try:
        return (await download(address, operator, scope)).body[:_MOST_BYTES].decode("utf-8-sig", "replace")
    except PassingFault:
        raise
    except CallFailed:
        return ""


def _allows(rules: str, url: str, user_agent: str) -> bool:
    from protego import Protego

    return Protego.parse(rules).can_fetch(url, user_agent)
