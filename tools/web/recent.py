"""Whole pages, held briefly in memory so that reading more of one costs nothing. State keeps only passages."""

import asyncio
import threading
from collections import OrderedDict
from dataclasses import dataclass
from weakref import WeakValueDictionary

from ...evidence.passages import Page
from ...runtime.errors import CallFailed

_MOST_CHARACTERS = 50_000_000
_ENTRY_OVERHEAD = 1000

Outcome = Page | CallFailed


class _Cache:
    def __init__(self) -> None:
        self.outcomes: OrderedDict[tuple[str, ...], Outcome] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def put(self, key: tuple[str, ...], outcome: Outcome) -> None:
        with self._lock:
            if replaced := self.outcomes.pop(key, None):
                self._characters -= _size(replaced)
            self.outcomes[key] = outcome
            self._characters += _size(outcome)
            while self._characters > _MOST_CHARACTERS:
                self._characters -= _size(self.outcomes.popitem(last=False)[1])


def _size(outcome: Outcome) -> int:
    return _ENTRY_OVERHEAD + (len(outcome.text) if isinstance(outcome, Page) else 0)


_cache = _Cache()
_fetching: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str, str], asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True)
class RecentPages:
    """One run's view of the cache. No run sees another's pages."""

    run_id: str

    def get(self, url: str) -> Page | None:
        page = _cache.outcomes.get((self.run_id, url))
        return page if isinstance(page, Page) else None

    def keep(self, page: Page) -> Page:
        if not page.partial:
            _cache.put((self.run_id, page.url), page)
        return page

    def one_at_a_time(self, url: str) -> asyncio.Lock:
        return _fetching.setdefault((asyncio.get_running_loop(), self.run_id, url), asyncio.Lock())

    def fetched(self, url: str) -> Outcome | None:
        """What came of fetching the page ourselves, as opposed to what a source said is there."""
        return _cache.outcomes.get((self.run_id, url, "fetched"))

    def keep_fetched(self, url: str, outcome: Outcome) -> None:
        _cache.put((self.run_id, url, "fetched"), outcome)
