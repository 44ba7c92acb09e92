"""A folder as its index held it at one moment."""

import fnmatch
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from tantivy import Query, Searcher

from ...evidence.passages import CutPage
from . import records
from .ranking import rank

_PAGES_KEPT = 16


class Snapshot:
    """Paths are relative to `root`. `problems` pairs each file or part that was not read with the cause."""

    def __init__(
        self, root: Path, searcher: Searcher, versions: Mapping[str, str], problems: Sequence[tuple[str, str]]
    ) -> None:
        self.root, self.problems, self._searcher = root, sorted(problems), searcher
        stamps = (stamp for stamp, _ in searcher.terms_with_prefix("stamp", "", records.DOCUMENTS))
        self.files = dict(sorted((versions[stamp], records.file_number(stamp)) for stamp in stamps))
        self._paths = {number: path for path, number in self.files.items()}
        self._page = lru_cache(_PAGES_KEPT)(self._load)

    @property
    def unread(self) -> list[str]:
        """The files of which nothing was read."""
        return list(dict.fromkeys(path for path, _ in self.problems if path not in self.files))

    def search(self, query: str, limit: int) -> list[tuple[Path, CutPage]]:
        best = rank(self._searcher, query, limit, lambda file: self._page(file).text)
        return [(self.root / self._paths[file], self._page(file)) for file in best]

    def page(self, path: str) -> CutPage | None:
        return self._page(self.files[path]) if path in self.files else None

    def text(self, path: str) -> str:
        return records.stored(records.whole(self._searcher, self.files[path]), "text")

    def title(self, path: str) -> str:
        return self._title(path, records.whole(self._searcher, self.files[path]))

    def matching(self, pattern: str, paths: Sequence[str]) -> Iterator[str]:
        """In any case, a pattern matches a path from any folder on. With no wildcard, it matches any part of it."""
        pattern = pattern.strip().lower().removeprefix("./").replace("**/", "*").lstrip("/")
        pattern = f"*/{pattern}" if set(pattern) & set("*?") else f"*{pattern.replace('[', '[[]')}*"
        # A model may have seen the folder's own name, and start its pattern with that.
        prefix = f"/{self.root.name}/" if "/" in pattern.lstrip("*/") else "/"
        return (path for path in paths if fnmatch.fnmatchcase(f"{prefix}{path}".lower(), pattern))

    def _load(self, file: int) -> CutPage:
        path, record = self._paths[file], records.whole(self._searcher, file)
        return records.stored_page(record, (self.root / path).as_uri(), self._title(path, record))

    def _title(self, path: str, record: records.Record) -> str:
        """A file goes by its path where its own title would not tell it from others."""
        title = records.stored(record, "title")
        namesakes = self._searcher.search(Query.term_query(records.SCHEMA, "title", title.encode(), "basic"), 2).hits
        if len(namesakes) < 2 and any(map(str.isalpha, title)):
            return title
        shown = records.printable(path)
        return shown if title in shown or not any(map(str.isalpha, title)) else f"{title} ({shown})"
