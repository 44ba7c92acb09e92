"""A full-text index that follows a folder and outlives the process."""

import hashlib
import os
import shutil
import time
from pathlib import Path

import tantivy
from filelock import FileLock
from tantivy import Query

from ...evidence.text.words import ANALYZER
from ...runtime.errors import FatalError
from . import records
from .document import ParsedFile, SetupNeeded, Unreadable
from .listing import walk
from .parse import parse_file
from .ranking import rank

_WRITER_HEAP_BYTES = 64_000_000
_COMMIT_EVERY_SECONDS = 10
_SECOND_NS = 1_000_000_000


class FolderIndex:
    """Safe to share between threads and processes. Reads see the folder as of this object's last `refresh`."""

    def __init__(self, root: Path, cache: Path) -> None:
        self._root = root
        self._cache = cache
        self._searcher: tantivy.Searcher | None = None

    def refresh(self) -> list[tuple[str, str]]:
        """Catches up with the folder, and returns the relative path and the cause of all that cannot be read."""
        root = self._root.resolve()
        digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        home = self._cache / f"{root.name[:40]}-{digest}"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.chmod(0o700)
            # The system releases this lock when its holder dies.
            with FileLock(home / "lock"):
                self._searcher, problems = _update_or_rebuild(root, home)
        except OSError as error:
            raise FatalError(f"The index in {home} cannot be written: {error.strerror or error}.") from error
        return sorted(problems)

    def search(self, query: str, limit: int) -> list[tuple[Path, ParsedFile]]:
        root = self._root.resolve()
        found = rank(self._snapshot(), query, limit)
        return [(root / records.stored(record, "path"), records.stored_document(record)) for record in found]

    def get(self, path: Path | str) -> ParsedFile | None:
        """An indexed document, by its absolute path or its path within the folder. The file itself is not opened."""
        root = self._root.resolve()
        for base in (root, self._root.absolute()):
            if (root / path).is_relative_to(base):
                key = os.fsencode((root / path).relative_to(base).as_posix())
                query = records.DOCUMENTS.and_must_match(Query.term_query(records.SCHEMA, "path", key, "basic"))
                return next(map(records.stored_document, records.matching(self._snapshot(), query, 1)), None)
        return None

    def titles(self, limit: int) -> list[str]:
        return [
            records.stored(record, "title") for record in records.matching(self._snapshot(), records.DOCUMENTS, limit)
        ]

    def __len__(self) -> int:
        return sum(count for _, count in self._snapshot().terms_with_prefix("kind", "document", records.DOCUMENTS))

    def _snapshot(self) -> tantivy.Searcher:
        if self._searcher is None:
            self.refresh()
        assert self._searcher is not None
        return self._searcher


def _update_or_rebuild(root: Path, home: Path) -> tuple[tantivy.Searcher, list[tuple[str, str]]]:
    versions, problems = _scan(root)
    store = home / f"v{records.FORMAT_VERSION}"
    for outdated in set(home.glob("v*")) - {store}:
        shutil.rmtree(outdated, ignore_errors=True)
    try:
        searcher, failures = _update(root, store, versions)
    except ValueError:  # Tantivy's one error class. All that the index held can be read again.
        shutil.rmtree(store)
        try:
            searcher, failures = _update(root, store, versions)
        except ValueError as error:
            raise OSError(str(error)) from error
    return searcher, problems + failures


def _scan(root: Path) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The relative path of each document by its stamp, and whatever could not be looked at."""
    versions: dict[str, str] = {}
    problems: list[tuple[str, str]] = []
    prefix = len(str(root).rstrip(os.sep)) + 1

    def relative(path: str) -> str:
        return path[prefix:].replace(os.sep, "/")

    def report(path: str, error: Exception) -> None:
        problems.append((relative(path), _cause(error)))

    for entry in walk(root, report):
        try:
            versions[_stamp(relative(entry.path), entry.stat())] = relative(entry.path)
        except OSError as error:
            report(entry.path, error)
    return versions, problems


def _stamp(path: str, status: os.stat_result) -> str:
    """Differs whenever the file may have changed. The change time catches edits that restore the modification time."""
    version = f"{path!a} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    # A second edit within one tick of the file system's clock would leave no trace, so such a file is read again.
    tick = 2 * _SECOND_NS if status.st_mtime_ns % _SECOND_NS == 0 else _SECOND_NS // 50
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < tick:
        version += f" {time.time_ns()}"
    return hashlib.sha256(version.encode()).hexdigest()[:15]


def _update(root: Path, store: Path, versions: dict[str, str]) -> tuple[tantivy.Searcher, list[tuple[str, str]]]:
    store.mkdir(exist_ok=True)
    index = tantivy.Index(records.SCHEMA, str(store))
    index.config_reader("manual")
    index.register_tokenizer(records.TOKENIZER, ANALYZER)
    # The filter leaves out the terms of deleted records.
    indexed = {stamp for stamp, _ in index.searcher().terms_with_prefix("stamp", "", Query.all_query())}
    problems: list[tuple[str, str]] = []
    if indexed != versions.keys():
        new = sorted((path, stamp) for stamp, path in versions.items() if stamp not in indexed)
        problems = _write(index, root, new, outdated=indexed - versions.keys())
        index.reload()
    searcher = index.searcher()
    failures = records.matching(searcher, records.FAILURES, len(versions))
    return searcher, problems + [(records.stored(each, "path"), records.stored(each, "cause")) for each in failures]


def _write(index: tantivy.Index, root: Path, new: list[tuple[str, str]], outdated: set[str]) -> list[tuple[str, str]]:
    """Returns the failures that may pass while the file stays the same. They are not stored, so they are retried."""
    passing: list[tuple[str, str]] = []
    writer = index.writer(_WRITER_HEAP_BYTES, num_threads=1)
    try:
        writer.garbage_collect_files()
        for stamp in outdated:
            writer.delete_documents_by_term("stamp", stamp)
        committed = time.monotonic()
        for path, stamp in new:
            try:
                for record in records.document_records(stamp, path, parse_file(root / path)):
                    writer.add_document(record)
            except (OSError, SetupNeeded) as error:
                passing.append((path, _cause(error)))
            except Unreadable as error:
                writer.add_document(records.failure_record(stamp, path, str(error)))
            # Between files only, so that an interrupted run keeps its progress and never half a document.
            if time.monotonic() - committed > _COMMIT_EVERY_SECONDS:
                writer.commit()
                committed = time.monotonic()
        writer.commit()
    finally:
        writer.wait_merging_threads()
    return passing


def _cause(error: Exception) -> str:
    return f"cannot be opened: {error.strerror}" if isinstance(error, OSError) else str(error)
