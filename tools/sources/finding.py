"""Listing a folder's files, and finding all that hold some phrases. The count is a passage too, so it can be cited."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from math import ceil
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...evidence.matching import Phrase, line_passage, matching_lines
from ...evidence.passages import Passage
from ...runtime.errors import CallFailed
from ...runtime.text import clean, one_line

if TYPE_CHECKING:
    from ..documents.snapshot import Snapshot

T = TypeVar("T")

_NAMES_PER_PAGE = 150
_LINES_PER_PAGE = 60
_UNREAD_NAMED = 5


class Found(NamedTuple):
    """One page of the result, and how many it has."""

    passages: list[Passage]
    pages: int


def find(folder: "Snapshot", pattern: str, phrases: Sequence[str], page: int) -> Found:
    if phrases := [phrase for phrase in map(one_line, phrases) if phrase]:
        folder.read_in_full(folder.matching(pattern, list(folder.files)))
    paths, unread = (list(folder.matching(pattern, among)) for among in (list(folder.files), folder.unread))
    among = f"files in {folder.root.name}" + ("" if pattern.strip() in ("", "*") else f" that match {pattern}")
    if not phrases:
        names = sorted([*paths, *(f"{path} (not read)" for path in unread)])
        count = f"The number of {among} is {len(names)}."
        return Found(
            _tally(f"The {among}", count, _page_of(names, page, _NAMES_PER_PAGE), page), _pages(names, _NAMES_PER_PAGE)
        )
    patterns = list(map(Phrase, phrases))
    held = {path: spans for path in paths if (spans := matching_lines(folder.text(path), patterns))}
    lines = [(path, span) for path, spans in held.items() for span in spans]
    quoted = " and ".join(f"“{phrase}”" for phrase in phrases)
    count = f"Of the {len(paths)} {among}, {len(held)} hold {quoted}, on {len(lines)} lines in all."
    if unread:
        count += f" Another {len(unread)} could not be read, such as {', '.join(unread[:_UNREAD_NAMED])}."
    # The files are named at once, since their lines may take many pages.
    names = [f"{path} ({len(spans)})" for path, spans in held.items()] if len(lines) > _LINES_PER_PAGE else []
    names = _page_of(names, page, _NAMES_PER_PAGE)
    passages = _tally(f"The {among} that hold {quoted}", count, names, page) if names or page == 1 else []
    for path, span in _page_of(lines, page, _LINES_PER_PAGE):
        if document := folder.page(path):
            passages.append(line_passage(document, *span))
    return Found(passages, _pages(lines, _LINES_PER_PAGE))


def _pages(items: Sequence[object], size: int) -> int:
    return max(ceil(len(items) / size), 1)


def _page_of(items: Sequence[T], page: int, size: int) -> Sequence[T]:
    if page < 1:
        raise CallFailed("pages are counted from 1")
    return items[(page - 1) * size : page * size]


def _tally(title: str, count: str, names: Sequence[str], page: int) -> list[Passage]:
    """It has no address to open, like any other output of a tool."""
    title, text = one_line(title, 200), clean("\n".join([count, *names]))
    url = f"tool:documents/{hashlib.sha256(f'{title} {count}'.encode(errors='replace')).hexdigest()[:8]}"
    retrieved = datetime.now(UTC).isoformat(timespec="seconds")
    return [Passage(url=url, title=title, text=text, index=page - 1, page=None, retrieved=retrieved)]
