"""A folder of documents, or one file, as a source."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from os import PathLike
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...evidence.passages import Page
from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.text import one_line
from .finding import Found, find
from .source import Coverage, Scope, Source

if TYPE_CHECKING:
    from ..documents import FolderIndex
    from ..documents.snapshot import Snapshot

_HITS = 5
_TITLES_FOR_THE_LEAD = 24
_KINDS_FOR_THE_LEAD = 5
_UNREAD_FOR_THE_LEAD = 10
# Cameras and scanners write JPEG and TIFF, so one of those may well be a document.
_SCREEN_PICTURES = (".png", ".gif", ".webp", ".bmp")
_WHAT_RESEARCHERS_CAN_DO = (
    "Researchers can search these, read any section, page or lines, list files by pattern, and find every file or "
    "line that holds exact phrases, with a true count, so one researcher can answer 'which' or 'how many' over all."
)


class Folder(Source):
    name = "documents"

    def __init__(self, path: str | PathLike[str], *, home: Path | None = None) -> None:
        """The index is kept under `home`, by default FANFOLD_HOME."""
        self.path, self._home = Path(path), home

    async def prepare(self) -> Coverage:
        return await asyncio.to_thread(self._refresh)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        hits = await asyncio.to_thread(lambda: self._index().search(query, _HITS))
        return [page for _, page in hits]

    async def read(self, url: str) -> Page | None:
        return await asyncio.to_thread(lambda: self._index().get(path_of(url)))

    async def read_path(self, path: str) -> Page | None:
        """A document by its path in the folder, or by an ending of it that no other has."""

        def read() -> Page | None:
            folder = self._index().snapshot()
            endings = [known for known in folder.files if f"/{folder.root.name}/{known}".endswith(f"/{path}")]
            return folder.page(endings[0] if len(endings) == 1 else path)

        return await asyncio.to_thread(read)

    async def find(self, pattern: str, phrases: Sequence[str], page: int = 1) -> Found:
        """The files that match `pattern` and hold all of `phrases`: their count, and a page of those lines."""
        return await asyncio.to_thread(lambda: find(self._index().snapshot(), pattern, phrases, page))

    async def covers(self, url: str) -> bool:
        """Whether the address lies in this folder, with or without a file there."""
        return f"{url}/".startswith(url_prefix(await asyncio.to_thread(lambda: self.path.expanduser().resolve())))

    async def has_changed(self, url: str, since: float) -> bool:
        """Whether the address lies in this folder, and its file was written after that time or is no longer read."""
        if not await self.covers(url):
            return False
        return await asyncio.to_thread(_is_newer, path_of(url), since) or not await self.read(url)

    async def unread_in(self, urls: Iterable[str]) -> list[str]:
        """What is missing from the files at those addresses. Some of it shows only once a file has been opened."""
        if not (own := {path_of(url) for url in set(urls) if await self.covers(url)}):
            return []
        try:
            folder = await asyncio.to_thread(self.snapshot)
        except UsageError:  # The folder has gone, which must not cost a run its answer.
            return []
        problems = await asyncio.to_thread(lambda: folder.problems)
        return [f"{path}: {cause}" for path, cause in problems if folder.root / path in own]

    async def changed_since(self, since: float) -> list[str]:
        """The paths of the documents that were added or written after that time."""

        def changed() -> list[str]:
            folder = self.snapshot()
            return [path for path in folder.files if _is_newer(folder.root / path, since)]

        return await asyncio.to_thread(changed)

    def snapshot(self) -> "Snapshot":
        """The folder as it stood when it was last prepared. This blocks."""
        return self._index().snapshot()

    def _refresh(self) -> Coverage:
        index = self._index()
        problems, folder = index.refresh(), index.snapshot()
        drawn = _illustrations(folder)
        illustrations = [f"{path}: {cause}" for path, cause in problems if path in drawn]
        # Only the first few are named to the lead.
        unreadable = [*(f"{path}: {cause}" for path, cause in problems if path not in drawn), *illustrations]
        if not (paths := list(folder.files)) and not unreadable:
            problem = f"{self.path} holds no file, hidden and ignored ones aside"
            return Coverage("none of the user's documents", [problem], empty=True)
        sample = paths[:: ceil(len(paths) / _TITLES_FOR_THE_LEAD) or 1]
        titles = "; ".join(one_line(folder.title(path), 80) for path in sample)
        kinds = Counter(PurePath(path).suffix.lower() or "other" for path in paths).most_common(_KINDS_FOR_THE_LEAD)
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds)
        summary = f"{len(paths)} of the user's documents ({counts}), such as: {titles}. {_WHAT_RESEARCHERS_CAN_DO}"
        if unreadable:
            named = "; ".join(one_line(problem, 120) for problem in unreadable[:_UNREAD_FOR_THE_LEAD])
            summary += f" Files or parts that could not be read, {len(unreadable)} in all: {named}"
        return Coverage(summary, unreadable, illustrations=illustrations)

    def _index(self) -> "FolderIndex":
        root = self.path.expanduser().resolve()
        if not (root.is_dir() or root.is_file()):
            raise no_folder(self.path)
        return _open_index(root, (self._home or Operator.load().home) / "indexes")


def path_of(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def _is_newer(file: Path, since: float) -> bool:
    """A file that is copied or moved into place keeps its time of writing, but not its time of change."""
    try:
        status = file.stat()
    except OSError:
        return True
    return max(status.st_mtime, status.st_ctime) > since


def _illustrations(folder: "Snapshot") -> set[str]:
    """Unread screenshots, charts and icons, unless there are so many that they may be what the folder is for."""
    pictures = {path for path in folder.unread if path.lower().endswith(_SCREEN_PICTURES)}
    return pictures if len(pictures) < len(folder.files) else set()


def url_prefix(root: Path) -> str:
    """How the address of each file under a resolved folder starts."""
    return root.as_uri().rstrip("/") + "/"


def no_folder(path: Path) -> UsageError:
    return UsageError(f"There is no folder or file {path}. Check the path given to --docs or FANFOLD_DOCS.")


@cache
def _open_index(root: Path, indexes: Path) -> "FolderIndex":
    from ..documents import FolderIndex

    return FolderIndex(root, indexes)
