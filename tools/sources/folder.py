"""A folder of documents as a source."""

import asyncio
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...evidence.passages import Page
from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from .source import Coverage, Scope, Source

if TYPE_CHECKING:
    from ..documents import FolderIndex

_HITS = 5
_FORMATS = "Markdown, text, HTML, PDF, CSV or Office"
_TITLES_FOR_THE_LEAD = 30


class Folder(Source):
    name = "documents"

    def __init__(self, path: str | PathLike[str], *, home: Path | None = None) -> None:
        """The index is kept under `home`, by default FANFOLD_HOME."""
        self.path, self._home = Path(path), home

    async def prepare(self) -> Coverage:
        return await asyncio.to_thread(self._refresh)

    async def search(self, query: str, scope: Scope) -> list[Page]:
        hits = await asyncio.to_thread(lambda: self._index().search(query, _HITS))
        return [Page(path.as_uri(), document.title, document.text) for path, document in hits]

    async def read(self, url: str) -> Page | None:
        document = await asyncio.to_thread(lambda: self._index().get(Path(url2pathname(urlsplit(url).path))))
        return document and Page(url, document.title, document.text)

    async def covers(self, url: str) -> bool:
        """Whether the address lies in this folder, with or without a file there."""
        return url.startswith(url_prefix(await asyncio.to_thread(lambda: self.path.expanduser().resolve())))

    def _refresh(self) -> Coverage:
        index = self._index()
        unreadable = [f"{path}: {cause}" for path, cause in index.refresh()]
        if not (len(index) or unreadable):
            problem = f"{self.path} holds no {_FORMATS} file, hidden and ignored ones aside"
            return Coverage("none of the user's documents", [problem], empty=True)
        titles = "; ".join(index.titles(_TITLES_FOR_THE_LEAD))
        return Coverage(f"{len(index)} of the user's documents, such as: {titles}", unreadable)

    def _index(self) -> "FolderIndex":
        root = self.path.expanduser().resolve()
        if not root.is_dir():
            raise no_folder(self.path)
        return _open_index(root, (self._home or Operator.load().home) / "indexes")


def url_prefix(root: Path) -> str:
    """How the address of each file under a resolved folder starts."""
    return root.as_uri().rstrip("/") + "/"


def no_folder(path: Path) -> UsageError:
    if path.expanduser().is_file():
        return UsageError(f"{path} is a file. Give --docs or FANFOLD_DOCS a folder that holds it.")
    return UsageError(f"There is no folder {path}. Check the path given to --docs or FANFOLD_DOCS.")


@cache
def _open_index(root: Path, indexes: Path) -> "FolderIndex":
    from ..documents import FolderIndex

    return FolderIndex(root, indexes)
