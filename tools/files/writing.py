"""Writing changes to the folder. A file is always wholly old or wholly new, and nobody else's work is overwritten."""

import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from ..documents import Unreadable
from .changes import Change, digest
from .workspace import Workspace

# Two runs of one server must not both find a file unchanged, and then both replace it.
_replacing = threading.Lock()


def apply_changes(folder: Path | str, changes: Sequence[Change]) -> list[Change]:
    """The changes, each marked as applied or refused. A file that holds its change already is left as it is."""
    workspace = Workspace(folder)
    settled: list[Change] = []
    for change in changes:
        try:
            _write(workspace.locate(change["path"]), change["text"].encode(change["encoding"]), change["replaces"])
            settled.append({**change, "state": "applied", "reason": None})
        except (Unreadable, OSError) as error:
            settled.append({**change, "state": "refused", "reason": getattr(error, "strerror", None) or str(error)})
    return settled


def _write(path: Path, data: bytes, replaces: str | None) -> None:
    if _digest_of(path) == digest(data):
        return
    if replaces is None:
        path.parent.mkdir(parents=True, exist_ok=True)
    _check_unchanged(path, replaces)
    draft = path.with_name(f".fanfold-{uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if replaces:
                _copy_permissions(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with _replacing:
            _check_unchanged(path, replaces)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _digest_of(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() else None


def _check_unchanged(path: Path, replaces: str | None) -> None:
    if _digest_of(path) != replaces:
        raise Unreadable("it changed after the worker read it")


def _copy_permissions(original: Path, draft: Path) -> None:
    if os.name == "posix":
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, original.stat().st_uid, original.stat().st_gid)
    shutil.copymode(original, draft)
