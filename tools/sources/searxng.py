"""The web, through a SearXNG instance."""

import re
from datetime import date

import httpx
from pydantic import BaseModel, ValidationError

from ...evidence.passages import Page
from ...runtime.errors import FatalError, PassingFault, UsageError
from ...runtime.settings import Operator
from ...runtime.tls import tls
from ...runtime.workers.loop import shared
from ..web.http import network_faults, search_fault
from .results import is_web_url, parse_date
from .source import Coverage, Scope, Source

# At the start of a word these pick an engine, a language or a timeout, or redirect to another site.
_COMMAND_SIGNS = re.compile(r"(?<!\S)[!:<]+")
_TIME_RANGES = {"day": 1, "month": 28, "year": 365}
_MOST_SITES_IN_QUERY = 5
_PREPARE_SECONDS = 10
_REFUSALS = {
    401: "Put the user and password in FANFOLD_SEARXNG_URL",
    403: "Add json to search.formats in its settings.yml",
    **dict.fromkeys((301, 302, 307, 308, 404), "Check FANFOLD_SEARXNG_URL"),
}


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    publishedDate: object = None

    def page(self) -> Page:
        return Page(self.url or "", self.title or "", self.content or "", parse_date(self.publishedDate), partial=True)


class _Results(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[list[object]] = []


class SearXNG(Source):
    name = "the web"
    fetch_results = True

    def __init__(self, url: str | None = None, *, max_results: int = 5) -> None:
        """The address defaults to FANFOLD_SEARXNG_URL."""
        self._url = (url or Operator.load().searxng_url or "").rstrip("/").removesuffix("/search")
        self._max_results = max_results

    async def prepare(self) -> Coverage:
        try:
            # With no query it asks no engine, but still says whether it serves JSON.
            await self._get({"q": ""}, _PREPARE_SECONDS)
        except PassingFault as fault:
            if isinstance(fault.__cause__, httpx.ConnectError):
                raise FatalError("SearXNG cannot be reached. Start it, or check FANFOLD_SEARXNG_URL.") from None
        return Coverage(self.name)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        response = await self._get(_parameters(query, scope))
        if not response.is_success:
            raise search_fault("SearXNG", response)
        try:
            reply = _Results.model_validate_json(response.content)
        except ValidationError:
            raise PassingFault("SearXNG's reply was not a list of results") from None
        if reply.unresponsive_engines and not reply.results:
            causes = "; ".join(": ".join(map(str, engine)) for engine in reply.unresponsive_engines)
            raise PassingFault(f"SearXNG's engines did not answer ({causes})")
        pages = (result.page() for result in reply.results)
        return [page for page in pages if is_web_url(page.url) and scope.admits(page)][: self._max_results]

    async def _get(self, parameters: dict[str, str], seconds: float | None = None) -> httpx.Response:
        if not is_web_url(self._url):
            raise UsageError("SearXNG needs an address. Set FANFOLD_SEARXNG_URL, as in http://localhost:8888.")
        client = await shared("searxng", lambda: httpx.AsyncClient(verify=tls()), lambda client: client.aclose())
        with network_faults("SearXNG"):
            response = await client.get(f"{self._url}/search", params={**parameters, "format": "json"}, timeout=seconds)
        if remedy := _REFUSALS.get(response.status_code):
            raise FatalError(f"SearXNG answered HTTP {response.status_code}. {remedy}.")
        return response


def _parameters(query: str, scope: Scope) -> dict[str, str]:
    """Hints only, since engines differ in what they obey."""
    query = _COMMAND_SIGNS.sub("", query)
    if len(scope.allowed_domains) <= _MOST_SITES_IN_QUERY and "site:" not in query:
        query += " " + " OR ".join(f"site:{domain}" for domain in scope.allowed_domains)
    days = (date.today() - (scope.since or date.min)).days
    time_range = next((name for name, length in _TIME_RANGES.items() if days < length), None)
    return {"q": query.strip(), **({"time_range": time_range} if time_range else {})}
