"""The files of a folder that its owner means to be read."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from ...runtime.errors import UsageError
from .credentials import Withheld
from .gitignore import ignoring_rule, inherited_rules, own_rules
from .limits import MAX_FILES

# Dot files, which include LibreOffice's locks, and Microsoft Office's locks.
_HIDDEN_PREFIXES = (".", "~$", "__pycache__")

OnSkipped = Callable[[str, OSError | Withheld], None]


def list_files(root: Path, on_skipped: OnSkipped | None = None) -> list[Path]:
    """Sorted and absolute, without hidden or git-ignored files and links that lead out of `root`."""
    return sorted(Path(entry.path) for entry in walk(root.resolve(), on_skipped))


def walk(root: Path, on_skipped: OnSkipped | None = None) -> Iterator[os.DirEntry[str]]:
    """The files of `list_files` in no order. `root` is resolved.

    `on_skipped` is told of subfolders that do not open, and of what only git's global ignore list keeps out.
    """
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder.")
    links: list[os.DirEntry[str]] = []
    listed: set[str] = set()
    pending = [(str(root), inherited_rules(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            if folder == str(root):
                raise UsageError(f"{root} cannot be opened: {error.strerror}.") from error
            if on_skipped:
                on_skipped(folder, error)
            continue
        rules = [*own_rules(Path(folder)), *rules]
        for entry in entries:
            if _is_hidden(entry):
                continue
            if rule := ignoring_rule(entry, rules):
                if rule.is_global and on_skipped:
                    on_skipped(entry.path, Withheld("git's global ignore list names it"))
            elif entry.is_dir(follow_symlinks=False):
                pending.append((entry.path, rules))
            elif entry.is_symlink():
                links.append(entry)
            elif entry.is_file():
                if len(listed) >= MAX_FILES:
                    raise UsageError(
                        f"{root} holds more than {MAX_FILES:,} files: name a subfolder, or list some in a .gitignore."
                    )
                listed.add(entry.path)
                yield entry
    # A link is no way round the rules: it counts only if its target does.
    yield from (link for link in links if os.path.realpath(link.path) in listed)


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_HIDDEN_PREFIXES):
        return True
    if os.name != "nt":
        return False
    return bool(getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)
