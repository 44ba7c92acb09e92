"""The interface of a source, and the limits that a run puts on all of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlsplit

from ..evidence.passages import Page


@dataclass(frozen=True)
class Scope:
    """A source should pass these on to its engine. Code enforces them on its results either way."""

    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    since: date | None = None
    until: date | None = None

    def admits(self, page: Page) -> bool:
        """A page that carries no date passes the date range."""
        dated_within = not page.published or (self.since or date.min) <= page.published <= (self.until or date.max)
        return dated_within and self.admits_url(page.url)

    def admits_url(self, url: str) -> bool:
        if url.startswith(("file:///", "tool:")):
            return True
        host = _host(url)
        if not host or _within(host, self.blocked_domains):
            return False
        return not self.allowed_domains or _within(host, self.allowed_domains)


@dataclass(frozen=True)
class Coverage:
    """`summary` tells the lead what can be searched. `unreadable` names what cannot, each with its cause."""

    summary: str
    unreadable: Sequence[str] = ()


class Source(ABC):
    """Subclass this and write `search`.

    An empty list means no hits. For a failure raise PassingFault to be retried, FatalError to stop the run,
    or anything else to have it recorded.
    """

    name: str = "search"
    credits_per_call: float = 0

    @abstractmethod
    async def search(self, query: str, scope: Scope) -> Sequence[Page]: ...

    async def read(self, url: str) -> Page | None:
        """The whole of a page that `search` returned, if this source can fetch it again."""
        return None

    async def prepare(self) -> Coverage:
        """Called as each run starts, before anything is spent."""
        return Coverage(self.name)


def _host(url: str) -> str:
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname or ""
        return host.removeprefix("*.").strip(".").encode("idna").decode()
    except ValueError:
        return ""


def _within(host: str, domains: Sequence[str]) -> bool:
    return any(f".{host}".endswith(f".{_host(domain).removeprefix('www.')}") for domain in domains)
