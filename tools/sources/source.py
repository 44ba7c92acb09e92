"""The interface of a source, and the limits that a run puts on all of them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote, urlsplit

from ...evidence.passages import Page
from ...runtime.errors import UsageError

_LONGEST_HOST = 254
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")
# With a scheme or without one. Anything else is a path or an id.
_WEB_ADDRESS = re.compile(r"(?!file:)(?:[a-z][\w+.-]*:)?//|https?:|www\.|[\w-]+(?:\.[\w-]+)+(?::\d+)?/", re.IGNORECASE)


@dataclass
class Scope:
    """A source should pass these on to its engine. Code enforces them on its results either way.

    Each domain is a host, or a host and a path, as in "github.com/python".
    """

    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        self.allowed_domains, self.blocked_domains = _domains(self.allowed_domains), _domains(self.blocked_domains)

    def admits(self, page: Page) -> bool:
        """A page that carries no date passes the date range."""
        dated_within = not page.published or (self.since or date.min) <= page.published <= (self.until or date.max)
        return dated_within and self.admits_url(page.url)

    def admits_url(self, url: str) -> bool:
        """`allowed_domains` limits the web only: files and records with no web address pass it."""
        if not (self.allowed_domains or self.blocked_domains):
            return True
        host, rest = _split(url)
        paths = _paths(rest)
        if any(_within(host, path, self.blocked_domains) for path in paths):
            return False
        if not _WEB_ADDRESS.match(url.strip()):
            return True
        if self.allowed_domains:
            return all(_within(host, path, self.allowed_domains) for path in paths)
        return bool(host)  # An address whose host cannot be made out might be a blocked one.

    def of_whole_hosts(self) -> "Scope":
        """For what speaks for a whole host, such as its robots.txt."""
        allowed = [domain.partition("/")[0] for domain in self.allowed_domains]
        return Scope(allowed, [domain for domain in self.blocked_domains if "/" not in domain])


@dataclass(frozen=True)
class Coverage:
    """`summary` tells the lead what can be searched. `unreadable` names what cannot, each with its cause."""

    summary: str
    unreadable: Sequence[str] = ()
    # No search can find anything, and `unreadable` says why.
    empty: bool = False
    # Those of `unreadable` that only illustrate other documents. They are named everywhere but in the answer's text.
    illustrations: Sequence[str] = ()


class Source(ABC):
    """Subclass this and write `search`.

    An empty list means no hits. For a failure raise PassingFault to be retried, FatalError to stop the run,
    or anything else to have it recorded.
    """

    name: str = "search"
    credits_per_call: float = 0
    # Its results are only snippets, so their pages are to be fetched from the web.
    fetch_results: bool = False

    @abstractmethod
    async def search(self, query: str, scope: Scope) -> Sequence[Page]: ...

    async def read(self, url: str) -> Page | None:
        """The whole of a page that `search` returned, if this source can fetch it again."""
        return None

    async def prepare(self) -> Coverage:
        """Called as each run starts, before anything is spent."""
        return Coverage(self.name)


def _domains(entries: Sequence[str]) -> list[str]:
    return [_domain(name) for entry in entries for name in entry.replace(",", " ").split()]


def _domain(name: str) -> str:
    """An entry that matched nothing would let a domain through in silence, so each is understood or refused."""
    host, rest = _split(re.sub(r"^(\w+://)?\*?\.", r"\1", name).removesuffix("/*"))
    if not (host := host.removeprefix("www.")) or set(rest) & set("?#*"):
        raise UsageError(f"{name!r} is not a domain. Give one such as example.org, or example.org/docs.")
    return host + rest.rstrip("/")


def _split(url: str) -> tuple[str, str]:
    """The host as a browser would read it, or "" if there is none, and all that follows it."""
    address = re.sub(r"^(?:https?:/*|[a-z][\w+.-]*://|//)", "", url.strip().replace("\\", "/"), flags=re.IGNORECASE)
    try:
        parts = urlsplit(f"//{address}")
        host = unquote(parts.hostname or "")
        # The codec takes time by the square of the length.
        host = host.encode("idna").decode().lower().rstrip(".") if len(host) <= _LONGEST_HOST else ""
    except ValueError:
        return "", ""
    return host if _HOST.fullmatch(host) else "", parts.geturl().removeprefix(f"//{parts.netloc}")


def _paths(rest: str) -> tuple[list[str], list[str]]:
    """The path as a browser reads it, and as a server does that decodes it first and drops what follows a ";"."""
    path = re.split("[?#]", rest, maxsplit=1)[0]
    decoded = (name.partition(";")[0] for name in re.split(r"[/\\]", unquote(path)))
    return _steps(map(unquote, path.split("/"))), _steps(decoded)


def _steps(names: Iterable[str]) -> list[str]:
    steps: list[str] = []
    for name in names:
        if name == "..":
            del steps[-1:]
        elif name not in ("", "."):
            steps.append(name.casefold())
    return steps


def _within(host: str, path: list[str], domains: Sequence[str]) -> bool:
    parts = (domain.partition("/") for domain in domains)
    starts = (start for name, _, rest in parts if f".{host}".endswith(f".{name}") for start in _paths(rest))
    return any(path[: len(start)] == start for start in starts)
