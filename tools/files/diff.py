"""Edits as git writes them."""

import base64
import hashlib
import re
import string
import zlib
from collections.abc import Iterator, Sequence

from .changes import Edit
from .text import Hunk, hunks, lines

_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f]')
# Control codes but for tabs and line ends, and the marks that make a line display in another order.
_DISGUISING = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def patch(edit: Edit, prefix: str = "") -> str:
    """What `git apply` takes. `prefix` leads from the top of the repository to the edit's path."""
    path = prefix + edit["path"]
    header = f"diff --git {_name('a', path)} {_name('b', path)}\n"
    if edit["before"] is None:
        header += "new file mode 100644\n"
    readable = readable_diff({**edit, "path": path})
    if readable.encode(edit["encoding"], errors="replace") == readable.encode():
        return header + readable
    # A diff is UTF-8, so other bytes go as a binary patch. Git passes over the comment that shows what it does.
    return "".join(f"# {line}" for line in lines(readable)) + header + _binary(edit)


def readable_diff(edit: Edit, context: int = 3) -> str:
    before, path = edit["before"], edit["path"]
    if not (before or edit["after"]):
        return ""
    # A tab tells `patch` where a name with spaces ends.
    end = "\t" if " " in path else ""
    old_name = "/dev/null" if before is None else _name("a", path) + end
    rows = [f"--- {old_name}\n+++ {_name('b', path)}{end}\n", *_rows(before or "", edit["after"], context)]
    return "".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows)


def visible(text: str) -> str:
    """For a terminal: what could move the cursor or reorder a line is spelt out, as in `\\x1b`."""
    return _DISGUISING.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _rows(before: str, after: str, context: int) -> Iterator[str]:
    """Not difflib's own, which turns one changed line of a repetitive file into a rewrite of all that follows."""
    old, shift = lines(before), 0
    for group in _neighbours(hunks(before, after), 2 * context):
        start, end = max(group[0].start - context, 0), min(group[-1].end + context, len(old))
        growth = sum(len(hunk.lines) - (hunk.end - hunk.start) for hunk in group)
        yield f"@@ -{_range(start, end - start)} +{_range(start + shift, end - start + growth)} @@\n"
        for hunk in group:
            yield from (f" {line}" for line in old[start : hunk.start])
            yield from (f"-{line}" for line in old[hunk.start : hunk.end])
            yield from (f"+{line}" for line in hunk.lines)
            start = hunk.end
        yield from (f" {line}" for line in old[start:end])
        shift += growth


def _neighbours(changed: Sequence[Hunk], most_apart: int) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in changed:
        if not groups or hunk.start - groups[-1][-1].end > most_apart:
            groups.append([])
        groups[-1].append(hunk)
    return groups


def _range(start: int, length: int) -> str:
    return f"{start + 1 if length else start},{length}"


def _name(side: str, path: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda character: f"\\{ord(character[0]):03o}", path)
    return f"{side}/{path}" if escaped == path else f'"{side}/{escaped}"'


def _binary(edit: Edit) -> str:
    after = edit["after"].encode(edit["encoding"])
    old_id = "0" * 40 if edit["before"] is None else _blob_id(edit["before"].encode(edit["encoding"]))
    packed, width = zlib.compress(after), len(_LENGTH_LETTERS)
    chunks = (packed[start : start + width] for start in range(0, len(packed), width))
    rows = "".join(
        f"{_LENGTH_LETTERS[len(chunk) - 1]}{base64.b85encode(chunk, pad=True).decode()}\n" for chunk in chunks
    )
    return f"index {old_id}..{_blob_id(after)}\nGIT binary patch\nliteral {len(after)}\n{rows}\n"


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
