"""The files of a folder that its owner means to be read."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from ...runtime.errors import UsageError
from .credentials import Withheld
from .document import Unreadable
from .gitignore import ignoring_rule, inherited_rules, own_rules
from .limits import MAX_FILES

# Dot files, which include LibreOffice's locks, and Microsoft Office's locks.
_HIDDEN_PREFIXES = (".", "~$", "__pycache__")

# An ignored folder with more entries is named as a whole, so that installed packages are never walked.
_MOST_IGNORED_ENTRIES = 100


class LeftOut(Unreadable):
    """A link, or what git ignores: its owner may well expect it to be read."""


OnSkipped = Callable[[str, OSError | Withheld | LeftOut], None]


def list_files(root: Path, on_skipped: OnSkipped | None = None) -> list[Path]:
    """Sorted and absolute, without hidden or git-ignored files and links that lead out of `root`."""
    return sorted(Path(entry.path) for entry in walk(root.resolve(), on_skipped))


def walk(root: Path, on_skipped: OnSkipped | None = None) -> Iterator[os.DirEntry[str]]:
    """The files of `list_files` in no order. `root` is resolved.

    `on_skipped` is told of subfolders that do not open, of what only git's global ignore list keeps out, and of
    what is `LeftOut`.
    """
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder.")
    links: list[os.DirEntry[str]] = []
    listed, entered = set[str](), set[str]()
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
        entered.add(folder)
        rules = [*own_rules(Path(folder)), *rules]
        for entry in entries:
            if _is_hidden(entry):
                continue
            if rule := ignoring_rule(entry, rules):
                if rule.is_global and on_skipped:
                    on_skipped(entry.path, Withheld("git's global ignore list names it"))
                elif on_skipped:
                    for path in _ignored_paths(entry):
                        on_skipped(path, LeftOut("git ignores it"))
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
    for link in links:
        if (target := os.path.realpath(link.path)) in listed:
            yield link
        elif on_skipped and target not in entered:
            on_skipped(link.path, LeftOut("it is a link to something that is not among the folder's files"))


def files_kept_out(root: Path) -> Iterator[Path]:
    """Hidden and git-ignored files, except those of git itself and in folders that it ignores."""
    pending = [(root, inherited_rules(root), False)]
    while pending:
        folder, rules, is_hidden = pending.pop()
        rules = [*own_rules(folder), *rules]
        with suppress(OSError):
            for entry in list(os.scandir(folder)):
                hidden, ignored = is_hidden or _is_hidden(entry), ignoring_rule(entry, rules)
                if entry.is_dir(follow_symlinks=False) and not ignored and entry.name not in (".git", "__pycache__"):
                    pending.append((Path(entry.path), rules, hidden))
                elif entry.is_file(follow_symlinks=False) and (hidden or ignored):
                    yield Path(entry.path)


def _ignored_paths(ignored: os.DirEntry[str]) -> list[str]:
    """A file, or the files of a small folder. A folder that is large or does not open stands for all that is in it."""
    entries = [ignored]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            try:
                with os.scandir(entry) as inside:
                    entries += islice(filterfalse(_is_hidden, inside), _MOST_IGNORED_ENTRIES + 1)
            except OSError:
                return [ignored.path]
            if len(entries) - 1 > _MOST_IGNORED_ENTRIES:
                return [ignored.path]
    return [entry.path for entry in entries if not entry.is_dir(follow_symlinks=False)]


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_HIDDEN_PREFIXES):
        return True
    if os.name != "nt":
        return False
    return bool(getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN)
