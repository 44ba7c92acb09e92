"""Where a report's links lead. A report is untrusted, so it can name no file outside the operator's folders."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from os.path import realpath
from pathlib import Path

from ...evidence.markdown.file_names import readings
from ...tools.documents import list_files
from ...tools.sources.folder import no_folder, path_of


def is_local(url: str) -> bool:
    scheme, colon, _ = url.partition(":")
    return not url.startswith("//") and (not colon or scheme.lower() == "file" or "/" in scheme or len(scheme) == 1)


class LocalFiles:
    """The files that research would read in the same folders: none hidden, ignored or linked from outside."""

    def __init__(self, folders: Sequence[Path], report_folder: Path | None) -> None:
        if missing := [folder for folder in folders if not folder.expanduser().exists()]:
            raise no_folder(missing[0])
        self._folders = [folder.expanduser().resolve() for folder in folders]
        bases = [folder if folder.is_dir() else folder.parent for folder in self._folders]
        self._bases = [report_folder, *bases] if report_folder else bases

    def find(self, url: str) -> str | None:
        try:
            candidates = [Path(realpath(base / path_of(name))) for name in readings(url) for base in self._bases]
        except ValueError:
            return None
        return next((path.as_uri() for path in candidates if path in self._files), None) or self._moved(url)

    def _moved(self, url: str) -> str | None:
        """The one file whose path ends as an export's link does, for an export that has left its folder."""
        if not url.startswith(("./", "../")) or not (ending := [part for part in path_of(url).parts if part != ".."]):
            return None
        found = [path for path in self._by_name[ending[-1]] if list(path.parts[-len(ending) :]) == ending]
        return found[0].as_uri() if len(found) == 1 else None

    @cached_property
    def _by_name(self) -> defaultdict[str, list[Path]]:
        files: defaultdict[str, list[Path]] = defaultdict(list)
        for path in self._files:
            files[path.name].append(path)
        return files

    @cached_property
    def _files(self) -> set[Path]:
        return {path for folder in self._folders for path in (list_files(folder) if folder.is_dir() else [folder])}
