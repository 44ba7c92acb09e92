"""Which of some phrases a file holds, whatever their case and line breaks."""

import mmap
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..documents import ParsedFile, Unreadable
from .workspace import Workspace


class Searched(NamedTuple):
    """`unread` names the parts of a document that could not be searched."""

    held: list[str]
    unread: Sequence[str] = ()


def phrases_in(workspace: Workspace, name: str, phrases: Sequence[str]) -> Searched:
    """In a file that cannot be read, a phrase that cannot be ruled out counts as held.

    This blocks. Credentials are searched too.
    """
    try:
        text = _folded(file.text if (file := workspace.read(name, listed=True)) else "")
    except Unreadable:
        return Searched([phrase for phrase in phrases if _may_hold(workspace, name, phrase)])
    held = [phrase for phrase in phrases if _folded(phrase) in text]
    return Searched(held, file.unread if isinstance(file, ParsedFile) else ())


def spells_out(path: Path, phrases: Sequence[str]) -> bool:
    """Whether a file of any kind has one of the phrases among its bytes, as UTF-8. This blocks."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(_in_bytes(phrase, data) for phrase in phrases)
    except (OSError, ValueError):
        return False


def _in_bytes(phrase: str, data: mmap.mmap) -> bool:
    return re.search(rb"\s+".join(map(re.escape, phrase.encode().split())), data, re.IGNORECASE) is not None


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _may_hold(workspace: Workspace, name: str, phrase: str) -> bool:
    """A text file that is too large, or in an unknown code page, can still be searched for ASCII."""
    try:
        path = workspace.locate(name)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            is_searchable = phrase.isascii() and path.suffix.lower() != ".pdf" and data.find(b"\0") < 0
            return not is_searchable or _in_bytes(phrase, data)
    except (Unreadable, OSError, ValueError):
        return True
