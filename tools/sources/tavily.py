"""The web, through Tavily."""

import os
import re
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import httpx
from pydantic import BaseModel, ValidationError

from ...evidence.passages import Page
from ...runtime.errors import FatalError, PassingFault, UsageError
from ...runtime.settings import Operator
from ...runtime.text import describe
from ...runtime.tls import tls
from ...runtime.workers.loop import shared
from ...runtime.workers.retry import throttled
from ..web.http import network_faults, search_fault
from .results import is_web_url, parse_date
from .source import Coverage, Scope, Source

if TYPE_CHECKING:
    from tavily import AsyncTavilyClient

_LONGEST_QUERY = 400
_SITE = re.compile(r"(?<!\S)(-?)site:(\S+)")


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None
    raw_content: str | None = None
    published_date: str | None = None

    def page(self) -> Page:
        text = self.raw_content or self.content or ""
        return Page(self.url, self.title or "", text, parse_date(self.published_date), partial=not self.raw_content)


class _Results(BaseModel):
    results: list[_Result]


class _KeylessLimit(BaseModel):
    message: str = "The keyless mode's limit is reached"
    retry_after_seconds: float


class _KeylessRefusal(BaseModel):
    error: _KeylessLimit


class Tavily(Source):
    name = "the web"

    def __init__(
        self, *, api_key: str | None = None, url: str | None = None, keyless: bool = False, max_results: int = 5
    ) -> None:
        """Key and address default to TAVILY_API_KEY and FANFOLD_TAVILY_URL. `keyless` allows a search with no key."""
        self._key = api_key or os.environ.get("TAVILY_API_KEY")
        self._url = url or Operator.load().tavily_url
        self._keyless, self._max_results = keyless, max_results
        self.credits_per_call = 1 if self._key else 0

    async def prepare(self) -> Coverage:
        await self._client()
        return Coverage(self.name)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        sites = _SITE.findall(query)
        request = (await self._client()).search(
            " ".join(_SITE.sub("", query).split())[:_LONGEST_QUERY] or query[:_LONGEST_QUERY],
            max_results=self._max_results,
            include_raw_content="text",
            include_published_date=True,
            **_filters(scope, [site for minus, site in sites if not minus], [site for minus, site in sites if minus]),
        )
        return await _pages(request)

    async def read(self, url: str) -> Page | None:
        return next(iter(await _pages((await self._client()).extract([url], format="text"))), None)

    async def _client(self) -> Any:
        if not (self._key or self._keyless):
            raise UsageError("Tavily has no key. Set TAVILY_API_KEY, or ask for its keyless mode with --web tavily.")
        client, _ = await shared(("tavily", self._key, self._url), self._connect, lambda pair: pair[1].aclose())
        return client

    def _connect(self) -> "tuple[AsyncTavilyClient, httpx.AsyncClient]":
        from tavily import AsyncTavilyClient

        # Our own connection, since the client's errors drop the status and Retry-After. Given one, the client no
        # longer announces keyless mode itself.
        connection = httpx.AsyncClient(
            verify=tls(),
            headers={} if self._key else {"X-Tavily-Access-Mode": "keyless"},
            event_hooks={"response": [_raise_for_status]},
        )
        return AsyncTavilyClient(self._key, api_base_url=self._url, client=connection), connection


def _filters(scope: Scope, included: list[str], excluded: list[str]) -> dict[str, Any]:
    filters = {
        "include_domains": [site for site in included if scope.admits_url(f"//{site.split('://')[-1]}")]
        or list(scope.allowed_domains)[:300],
        "exclude_domains": [*scope.blocked_domains, *excluded][:150],
        "start_date": scope.since and scope.since.isoformat(),
        "end_date": scope.until and scope.until.isoformat(),
    }
    return {name: value for name, value in filters.items() if value}


async def _pages(request: Awaitable[Any]) -> list[Page]:
    from tavily.errors import TimeoutError as TavilyTimeout

    try:
        with network_faults("Tavily"):
            results = _Results.model_validate(await request).results
    except TavilyTimeout:
        raise PassingFault("Tavily timed out") from None
    except (ValidationError, ValueError, AttributeError):
        raise PassingFault("Tavily's reply was not a list of results") from None
    return [result.page() for result in results if is_web_url(result.url)]


async def _raise_for_status(response: httpx.Response) -> None:
    await response.aread()
    if response.status_code == 200:
        # The client would fill in an empty list, and a failure would pass for no hits.
        if b'"results"' not in response.content:
            raise PassingFault(describe(f"Tavily's reply held no results: {response.text[:200]}"))
        return
    with suppress(ValidationError):
        limit = _KeylessRefusal.model_validate_json(response.content).error
        cause = describe(f"{limit.message.rstrip('.')}; a key in TAVILY_API_KEY lifts this limit")
        raise throttled("Tavily", cause, limit.retry_after_seconds)
    if response.status_code == 401:
        raise FatalError("Tavily refused the key (HTTP 401). Check TAVILY_API_KEY.")
    if response.status_code in (432, 433):
        raise FatalError(f"Tavily's spending limit is reached (HTTP {response.status_code}). Raise it.")
    raise search_fault("Tavily", response, response.text[:300])
