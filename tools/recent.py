"""Whole pages, held briefly in memory so that reading more of one costs nothing. State keeps only passages."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from ..evidence.passages import Page

_MOST_CHARACTERS = 50_000_000


class _Cache:
    def __init__(self) -> None:
        self.pages: OrderedDict[tuple[str, str], Page] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def put(self, key: tuple[str, str], page: Page) -> None:
        with self._lock:
            replaced = self.pages.pop(key, None)
            self.pages[key] = page
            self._characters += len(page.text) - len(replaced.text if replaced else "")
            while self._characters > _MOST_CHARACTERS:
                self._characters -= len(self.pages.popitem(last=False)[1].text)


_cache = _Cache()


@dataclass(frozen=True)
class RecentPages:
    """One run's view of the cache. No run sees another's pages."""

    run_id: str

    def get(self, url: str) -> Page | None:
        return _cache.pages.get((self.run_id, url))

    def keep(self, page: Page) -> Page:
        if not page.partial:
            _cache.put((self.run_id, page.url), page)
        return page
