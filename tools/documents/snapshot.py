"""A folder as its index held it at one moment."""

import fnmatch
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from tantivy import Query, Searcher

from ...evidence.cutting import Layout
from ...evidence.passages import CutPage
from . import records
from .document import Unreadable
from .full_reads import FullReads
from .kept import Kept
from .ranking import rank
from .vectors import Vectors
from .workers import Job

_PAGES_KEPT = 16


class Snapshot:
    """Paths are relative to `root`. A file that was only skimmed is read in full before any of it is given out."""

    def __init__(
        self,
        root: Path,
        searcher: Searcher,
        versions: Mapping[str, str],
        problems: Sequence[tuple[str, str]],
        kept: Kept,
        skimmed: Mapping[str, Job],
    ) -> None:
        self.root, self._problems, self._searcher = root, problems, searcher
        self._kept, self._full, self._vectors = kept, FullReads(kept, skimmed), dict[str, Vectors]()
        self._stamps = dict(sorted((versions[stamp], stamp) for stamp in records.stamps(searcher, records.DOCUMENTS)))
        self._paths = {records.file_number(stamp): path for path, stamp in self._stamps.items()}
        self._page = lru_cache(_PAGES_KEPT)(self._load)

    @property
    def files(self) -> Collection[str]:
        """In order."""
        failed = self._failed()
        return {path: None for path in self._stamps if path not in failed} if failed else self._stamps

    @property
    def problems(self) -> list[tuple[str, str]]:
        """Each file or part that was not read, with the cause."""
        in_full = {self._paths[records.file_number(stamp)]: parts for stamp, parts in self._full.unread().items()}
        indexed = (problem for problem in self._problems if problem[0] not in in_full)
        parts = ((path, part) for path, parts in in_full.items() for part in parts)
        return sorted([*indexed, *parts, *self._failed().items()])

    @property
    def unread(self) -> list[str]:
        """The files of which nothing was read."""
        files = self.files
        return list(dict.fromkeys(path for path, _ in self.problems if path not in files))

    @property
    def parts(self) -> int:
        """A measure of the folder's size: see `records`."""
        return self._searcher.num_docs

    def vectors(self, model: str) -> Vectors:
        return self._vectors.setdefault(model, Vectors(self._kept, model, self._stamps))

    def search(self, query: str, limit: int) -> list[tuple[Path, CutPage]]:
        """It fails, once, over a skimmed file that can no longer be read. Later searches go on without that file."""
        failed = self._failed()
        best = map(self._paths.__getitem__, rank(self._searcher, query, limit + len(failed), self._indexed_text))
        paths = [path for path in best if path not in failed][:limit]
        self._full.read_few([self._stamps[path] for path in paths])
        return [(self.root / path, self._page(path)) for path in paths]

    def page(self, path: str) -> CutPage | None:
        return self._page(path) if path in self._stamps else None

    def read_in_full(self, paths: Iterable[str]) -> None:
        """Readies many files at once, on every core. Any that fail move from `files` to `problems`."""
        self._full.read_many([self._stamps[path] for path in paths if path in self._stamps])

    def text(self, path: str) -> str:
        if self._stamps[path] in self._full:
            return self._read_in_full(path)[0]
        return records.stored(self._record(path), "text")

    def title(self, path: str) -> str:
        return self._title(path, self._record(path))

    def matching(self, pattern: str, paths: Sequence[str]) -> Iterator[str]:
        """In any case, a pattern matches a path from any folder on. With no wildcard, it matches any part of it."""
        pattern = pattern.strip().lower().removeprefix("./").replace("**/", "*").lstrip("/")
        pattern = f"*/{pattern}" if set(pattern) & set("*?") else f"*{pattern.replace('[', '[[]')}*"
        # A model may have seen the folder's own name, and start its pattern with that.
        prefix = f"/{self.root.name}/" if "/" in pattern.lstrip("*/") else "/"
        return (path for path in paths if fnmatch.fnmatchcase(f"{prefix}{path}".lower(), pattern))

    def _failed(self) -> dict[str, str]:
        return {self._paths[records.file_number(stamp)]: cause for stamp, cause in self._full.causes.copy().items()}

    def _record(self, path: str) -> records.Record:
        return records.whole(self._searcher, records.file_number(self._stamps[path]))

    def _indexed_text(self, file: int) -> str:
        path = self._paths[file]
        if self._stamps[path] in self._full:
            return records.stored(records.whole(self._searcher, file, records.SKIMMED), "text")
        return self._page(path).text

    def _load(self, path: str) -> CutPage:
        record = self._record(path)
        url, title = (self.root / path).as_uri(), self._title(path, record)
        if self._stamps[path] not in self._full:
            return records.stored_page(record, url, title)
        text, layout = self._read_in_full(path)
        return CutPage(url, title, text, layout=Layout.restored(text, layout))

    def _read_in_full(self, path: str) -> tuple[str, str]:
        self._full.read_few([stamp := self._stamps[path]])
        if cause := self._full.causes.get(stamp):
            raise Unreadable(f"{records.printable(path)} could not be read: {cause}")
        return self._full.text_and_layout(stamp)

    def _title(self, path: str, record: records.Record) -> str:
        """A file goes by its path where its own title would not tell it from others."""
        title = records.stored(record, "title")
        namesakes = self._searcher.search(Query.term_query(records.SCHEMA, "title", title.encode(), "basic"), 2).hits
        if len(namesakes) < 2 and any(map(str.isalpha, title)):
            return title
        shown = records.printable(path)
        return shown if title in shown or not any(map(str.isalpha, title)) else f"{title} ({shown})"
