"""A full-text index that follows a folder and outlives the process."""

import hashlib
import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import tantivy
from filelock import FileLock
from tantivy import Query

from ...evidence.passages import CutPage
from ...evidence.text.words import ANALYZER
from ...runtime.errors import FatalError
from . import records
from .kept import Kept
from .listing import walk
from .parse import reader_setup
from .snapshot import Snapshot
from .workers import Failure, Job, cause_of, read_all

_WRITER_HEAP_BYTES = 64_000_000
_COMMIT_EVERY_SECONDS = 10
# Among more than this, most are never shown, so finding their tables and headings can wait.
_MOST_PDFS_READ_IN_FULL = 30
_DIGEST_LENGTH = 16
_SECOND_NS = 1_000_000_000


class FolderIndex:
    """Safe to share between threads and processes. Reads see the folder as of this object's last `refresh`.

    `root` may also be a single file.
    """

    def __init__(self, root: Path, cache: Path) -> None:
        self._root = root
        self._cache = cache
        self._snapshot: Snapshot | None = None

    def refresh(self) -> list[tuple[str, str]]:
        """Catches up with the folder, and returns the relative path and the cause of all that cannot be read."""
        root = self._root.resolve()
        digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:_DIGEST_LENGTH]
        home = self._cache / f"{root.name[:40]}-{digest}"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.chmod(0o700)
            # The system releases this lock when its holder dies.
            with FileLock(home / "lock"):
                self._snapshot = snapshot = _update_or_rebuild(root, home)
        except OSError as error:
            raise FatalError(f"The index in {home} cannot be written: {error.strerror or error}.") from error
        return snapshot.problems

    def search(self, query: str, limit: int) -> list[tuple[Path, CutPage]]:
        return self.snapshot().search(query, limit)

    def get(self, path: Path | str) -> CutPage | None:
        """An indexed document, by its absolute path or its path within the folder."""
        snapshot = self.snapshot()
        for base in (snapshot.root, self._root.absolute()):
            if (snapshot.root / path).is_relative_to(base):
                return snapshot.page((snapshot.root / path).relative_to(base).as_posix())
        return None

    def __len__(self) -> int:
        return len(self.snapshot().files)

    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self.refresh()
        assert self._snapshot is not None
        return self._snapshot


def delete_indexes(cache: Path) -> int:
    """Returns how many there were. Anything else in `cache` is not ours, and stays."""
    homes = list(cache.glob("*-" + "[0-9a-f]" * _DIGEST_LENGTH))
    for home in homes:
        try:
            with FileLock(home / "lock"):
                for store in home.glob("v*"):
                    shutil.rmtree(store)
            shutil.rmtree(home)
        except OSError as error:
            raise FatalError(f"The index in {home} cannot be deleted: {error.strerror or error}.") from error
    return len(homes)


def _update_or_rebuild(root: Path, home: Path) -> Snapshot:
    named = root.is_file()
    folder = root.parent if named else root
    found, problems = ({root.name: root.stat()}, []) if named else _scan(root)
    versions = {_stamp(path, status): path for path, status in found.items()}
    jobs = {stamp: (path, Job.of(folder / path, found[path], named)) for stamp, path in versions.items()}
    store = home / f"v{records.FORMAT_VERSION}{reader_setup()}"
    for outdated in set(home.glob("v*")) - {store}:
        shutil.rmtree(outdated, ignore_errors=True)
    try:
        searcher, failures = _update(store, jobs)
    except ValueError:  # Tantivy's one error class. All that the index held can be read again.
        shutil.rmtree(store)
        try:
            searcher, failures = _update(store, jobs)
        except ValueError as error:
            raise OSError(str(error)) from error
    skimmed = {stamp: jobs[stamp][1] for stamp in records.stamps(searcher, records.SKIMMED)}
    return Snapshot(folder, searcher, versions, problems + failures, Kept(store / "kept", versions), skimmed)


def _scan(root: Path) -> tuple[dict[str, os.stat_result], list[tuple[str, str]]]:
    """The status of each file by its relative path, and whatever could not be looked at."""
    found: dict[str, os.stat_result] = {}
    problems: list[tuple[str, str]] = []
    prefix = len(str(root).rstrip(os.sep)) + 1

    def relative(path: str) -> str:
        return path[prefix:].replace(os.sep, "/")

    def report(path: str, error: Exception) -> None:
        problems.append((relative(path), cause_of(error)))

    for entry in walk(root, report):
        try:
            found[relative(entry.path)] = entry.stat()
        except OSError as error:
            report(entry.path, error)
    return found, problems


def _stamp(path: str, status: os.stat_result) -> str:
    """Differs whenever the file may have changed. The change time catches edits that restore the modification time."""
    version = f"{path!a} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    # A second edit within one tick of the file system's clock would leave no trace, so such a file is read again.
    tick = 2 * _SECOND_NS if status.st_mtime_ns % _SECOND_NS == 0 else _SECOND_NS // 50
    if abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) < tick:
        version += f" {time.time_ns()}"
    return hashlib.sha256(version.encode()).hexdigest()[:15]


def _update(store: Path, jobs: dict[str, tuple[str, Job]]) -> tuple[tantivy.Searcher, list[tuple[str, str]]]:
    store.mkdir(exist_ok=True)
    index = tantivy.Index(records.SCHEMA, str(store))
    index.config_reader("manual")
    index.register_tokenizer(records.TOKENIZER, ANALYZER)
    # The filter leaves out the terms of deleted records.
    indexed = records.stamps(index.searcher(), Query.all_query())
    problems: list[tuple[str, str]] = []
    if indexed != jobs.keys():
        # The largest first, so that no worker is left alone with one at the end.
        new = sorted(jobs.keys() - indexed, key=lambda stamp: (-jobs[stamp][1].size, jobs[stamp][0]))
        problems = _write(index, {stamp: jobs[stamp] for stamp in new}, outdated=indexed - jobs.keys())
        index.reload()
    searcher = index.searcher()
    failures = records.matching(searcher, records.FAILURES, searcher.num_docs)
    return searcher, problems + [(records.stored(each, "path"), records.stored(each, "cause")) for each in failures]


def _write(index: tantivy.Index, new: dict[str, tuple[str, Job]], outdated: set[str]) -> list[tuple[str, str]]:
    """Returns the failures that may pass while the file stays the same. They are not stored, so they are retried."""
    passing: list[tuple[str, str]] = []
    writer = index.writer(_WRITER_HEAP_BYTES, num_threads=1)
    try:
        writer.garbage_collect_files()
        for stamp in outdated:
            writer.delete_documents_by_term("stamp", stamp)
        committed = time.monotonic()
        skim = sum(job.path.suffix.lower() == ".pdf" for _, job in new.values()) > _MOST_PDFS_READ_IN_FULL
        with closing(read_all([job._replace(skim=skim) for _, job in new.values()])) as outcomes:
            for (stamp, (path, _)), outcome in zip(new.items(), outcomes, strict=True):
                if not isinstance(outcome, Failure):
                    for record in records.document_records(stamp, path, *outcome):
                        writer.add_document(record)
                elif outcome.may_pass:
                    passing.append((path, outcome.cause))
                else:
                    writer.add_document(records.failure_record(stamp, path, outcome.cause))
                # Between files only, so that an interrupted run keeps its progress and never half a document.
                if time.monotonic() - committed > _COMMIT_EVERY_SECONDS:
                    writer.commit()
                    committed = time.monotonic()
        writer.commit()
    finally:
        writer.wait_merging_threads()
    return passing
