"""Replacing several files as one step, which a kill cannot leave half done for good.

A journal in the folder names the files first. Each gets a draft and a copy beside it, and only then are the drafts
renamed into place. Whoever finds a journal whose writer is gone puts the copies back. Everything here blocks.
"""

import os
import shutil
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from ...runtime.settings import Operator
from .changes import digest

_UNDER_WAY = ".fanfold-writing"
# The journal's name once every file is in place, so that a kill while tidying up undoes nothing.
_DONE = ".fanfold-written"


class Replacement(NamedTuple):
    """`data` takes the place of the content whose digest is `replaces`. None stands for no file."""

    path: Path
    replaces: str | None
    data: bytes | None


class NotReplaced(Exception):
    """No file was replaced, because of the one at `path`."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.path = path


class _Entry(BaseModel):
    name: str
    old: str | None
    new: str | None
    token: str = Field(default_factory=lambda: uuid4().hex, pattern="^[0-9a-f]+$")

    def places(self, root: Path) -> tuple[Path, Path, Path]:
        """The file, its draft and its copy."""
        path = root / self.name
        return path, path.with_name(f".fanfold-{self.token}.new"), path.with_name(f".fanfold-{self.token}.old")


class _Journal(BaseModel):
    entries: list[_Entry] = []
    new_folders: list[str] = []


def digest_of(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else None


@contextmanager
def sole_writer(root: Path) -> Generator[None]:
    """Waits for any other run's write, and clears up after one to this folder that was killed."""
    # One lock serves all of a user's folders, since one of them may lie inside another.
    (home := Operator.load().home.expanduser()).mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(home / "writing.lock"):
        _clear_up(root)
        yield


def recover(root: Path) -> None:
    """Brings a write that was killed to all or none."""
    if any((root / name).is_file() for name in (_UNDER_WAY, _DONE)):
        with sole_writer(root):
            pass


def replace_all(root: Path, replacements: Sequence[Replacement]) -> None:
    """Call it as the `sole_writer`."""
    if not replacements:
        return
    entries = [
        _Entry(name=str(path.relative_to(root)), old=replaces, new=None if data is None else digest(data))
        for path, replaces, data in replacements
    ]
    missing = {folder for entry in entries for folder in Path(entry.name).parents if not (root / folder).exists()}
    journal, path = _Journal(entries=entries, new_folders=sorted(map(str, missing))), replacements[0].path
    try:
        _save(root / _UNDER_WAY, journal.model_dump_json().encode())
        for entry, (path, _, data) in zip(entries, replacements, strict=True):
            _, draft, copy = entry.places(root)
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.old:
                _save(copy, path.read_bytes(), like=path)
            if data is not None:
                _save(draft, data, like=path if entry.old else None)
        for entry in entries:
            path, draft, _ = entry.places(root)
            if digest_of(path) != entry.old:
                raise NotReplaced(path, "it changed while the files were being written")
            if entry.new:
                draft.replace(path)
            else:
                path.unlink()
        (root / _UNDER_WAY).replace(root / _DONE)
    except OSError as error:
        raise NotReplaced(path, error.strerror or str(error)) from error
    finally:
        _clear_up(root)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _clear_up(root: Path) -> None:
    """It can itself be killed at any point, and run again."""
    for file in (root / _UNDER_WAY, root / _DONE):
        if not file.is_file():
            continue
        journal = _read(file)
        for entry in journal.entries:
            path, draft, copy = entry.places(root)
            # A file that holds anything else was not replaced yet, or has been edited since.
            if file.name == _UNDER_WAY and digest_of(path) == entry.new:
                if copy.is_file():
                    copy.replace(path)
                elif not entry.old:
                    path.unlink()
            for stray in filter(Path.is_file, (draft, copy)):
                stray.unlink()
        for name in reversed(journal.new_folders):
            remove_if_empty(root / name)
        file.unlink()


def _read(file: Path) -> _Journal:
    """A journal that was cut short came before any change. One that leads out of its folder is not ours."""
    try:
        journal = _Journal.model_validate_json(file.read_bytes())
    except ValidationError:
        return _Journal()
    names = [*(entry.name for entry in journal.entries), *journal.new_folders]
    return journal if all(file.parent in (file.parent / name).resolve().parents for name in names) else _Journal()


def _save(path: Path, data: bytes, like: Path | None = None) -> None:
    with path.open("xb") as file:
        if like:
            if os.name == "posix":
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(path, like.stat().st_uid, like.stat().st_gid)
            shutil.copystat(like, path)  # with its access list, which is an extended attribute
        file.write(data)
        file.flush()
        os.utime(path)
        os.fsync(file.fileno())
