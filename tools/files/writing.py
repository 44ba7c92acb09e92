"""Writing changes to the folder and taking them back: all of them or none, and never over anybody else's work."""

import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from ..documents import Unreadable
from .changes import Change, digest
from .journal import NotReplaced, Replacement, digest_of, remove_if_empty, replace_all, sole_writer
from .workspace import Workspace

_UNFINISHED = "the job is unfinished: run it again with `retry`, or give partial=True to write what there is"
# Writing through the link is no better: another name may be a backup's, or a package cache's.
_LINKED = "it has other names (hard links), which would keep the old text: replace it with a copy, or edit it by hand"


def apply_changes(folder: Path | str, changes: Sequence[Change], *, partial: bool = False) -> list[Change]:
    """The changes, all `applied`. Or else nothing is written, and those that stood in the way are `refused`.

    With `partial` the others are written all the same. A file that holds its change already is left as it is.
    """
    if not partial and any(change.get("unfinished") for change in changes):
        return [{**change, "state": "refused", "reason": _UNFINISHED} for change in changes]
    wanted = {change["path"]: (change["replaces"], change["text"].encode(change["encoding"])) for change in changes}
    written, reasons = _write(Workspace(folder), wanted, "it changed after the worker read it", partial)
    return [
        {**change, "state": "refused", "reason": reasons[change["path"]]}
        if change["path"] in reasons
        else {**change, "state": "applied" if change["path"] in written else "proposed", "reason": None}
        for change in changes
    ]


def undo_changes(folder: Path | str, changes: Sequence[Change], *, partial: bool = False) -> list[Change]:
    """The changes, with those that were `applied` now `proposed` again. Or else nothing is restored, and those that
    stood in the way have a `reason`. With `partial` the others are restored all the same."""
    workspace, applied = Workspace(folder), [change for change in changes if change["state"] == "applied"]
    wanted = {change["path"]: (_digest_after(change), _data_before(change)) for change in applied}
    restored, reasons = _write(workspace, wanted, "it has changed since", partial)
    for name in restored:
        for parent in Path(name).parents[:-1]:
            remove_if_empty(workspace.root / parent)
    return [
        {**change, "state": "proposed", "reason": None}
        if change["path"] in restored
        else {**change, "reason": reasons.get(change["path"])}
        if change["state"] == "applied"
        else change
        for change in changes
    ]


def held(root: Path, change: Change) -> Literal["before", "after", "other"]:
    """What the change's file holds now."""
    try:
        now = digest_of(root / change["path"])
    except OSError:
        return "other"
    return "after" if now == _digest_after(change) else "before" if now == change["replaces"] else "other"


def _write(
    workspace: Workspace, wanted: Mapping[str, tuple[str | None, bytes | None]], if_changed: str, partial: bool
) -> tuple[set[str], dict[str, str]]:
    """The files that now hold what is wanted, and for those that may not, the reason."""
    done, reasons, pending = set[str](), dict[str, str](), dict[str, Replacement]()
    with sole_writer(workspace.root):
        for name, (replaces, data) in wanted.items():
            try:
                now = digest_of(path := workspace.locate(name))
                if now == (None if data is None else digest(data)):
                    done.add(name)
                elif now != replaces:
                    reasons[name] = if_changed
                elif _is_read_only(path):
                    reasons[name] = "it is read-only"
                elif path.exists() and path.stat().st_nlink > 1:
                    reasons[name] = _LINKED
                else:
                    pending[name] = Replacement(path, replaces, data)
            except (Unreadable, OSError) as error:
                reasons[name] = getattr(error, "strerror", None) or str(error)
        while partial or not reasons:
            try:
                replace_all(workspace.root, list(pending.values()))
                return done | set(pending), reasons
            except NotReplaced as error:
                name = next(name for name, replacement in pending.items() if replacement.path == error.path)
                reasons[name] = str(error)
                del pending[name]
    return set(), reasons


def _is_read_only(path: Path) -> bool:
    """A rename would replace it regardless. The mode is looked at too, since root has access to everything."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR)


def _digest_after(change: Change) -> str:
    return digest(change["text"].encode(change["encoding"]))


def _data_before(change: Change) -> bytes | None:
    return None if change["before"] is None else change["before"].encode(change["encoding"])
