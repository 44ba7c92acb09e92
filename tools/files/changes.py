"""Workers' edits, and the one change to each file that they add up to."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .text import hunks, patched


class Edit(TypedDict):
    """A file's whole text before and after. `before` is None for a new file."""

    path: str
    encoding: str
    before: str | None
    after: str


class Change(TypedDict):
    """`text` may be written only over the content whose SHA-256 is `replaces`, or with None, where no file is.

    `before` is that content, for an undo. `added` and `removed` count lines. `unfinished` is set if the job that it
    belongs to was not all done.
    """

    path: str
    encoding: str
    replaces: str | None
    before: str | None
    text: str
    added: int
    removed: int
    state: Literal["proposed", "applied", "refused"]
    reason: str | None
    unfinished: NotRequired[bool]


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def merge(edits: Sequence[Edit]) -> Edit | None:
    """Edits of one file as one edit, or None if they change the same lines differently."""
    first = edits[0]
    if all(edit == first for edit in edits):
        return first
    if first["before"] is None or any(edit["before"] != first["before"] for edit in edits):
        return None
    wanted = sorted({hunk for edit in edits for hunk in hunks(first["before"], edit["after"])})
    if any(later.start < earlier.end or later[:2] == earlier[:2] for earlier, later in pairwise(wanted)):
        return None
    # A last line with no line end would run on into lines that another worker put after it.
    if any(hunk.lines and not hunk.lines[-1].endswith("\n") for hunk in wanted[:-1]):
        return None
    return {**first, "after": patched(first["before"], wanted)}


def settle(edit: Edit) -> Change:
    before = edit["before"]
    changed = hunks(before or "", edit["after"])
    return Change(
        path=edit["path"],
        encoding=edit["encoding"],
        replaces=None if before is None else digest(before.encode(edit["encoding"])),
        before=before,
        text=edit["after"],
        added=sum(len(hunk.lines) for hunk in changed),
        removed=sum(hunk.end - hunk.start for hunk in changed),
        state="proposed",
        reason=None,
    )
