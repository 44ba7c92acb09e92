"""The files of a folder that its owner means to be read."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from ...runtime.errors import UsageError
from .limits import MAX_FILES

# Dot files, which include LibreOffice's locks, and Microsoft Office's locks.
_HIDDEN_PREFIXES = (".", "~$")


@dataclass(frozen=True)
class _IgnoreFile:
    folder: str
    patterns: GitIgnoreSpec

    def verdict(self, path: str) -> bool | None:
        """True to ignore, False to keep, None if no pattern applies. A folder's path ends in a separator."""
        return self.patterns.check_file(path[len(self.folder) :]).include


def list_files(root: Path) -> list[Path]:
    """Sorted and absolute, without hidden or git-ignored files and links that lead out of `root`."""
    return sorted(Path(entry.path) for entry in walk(root.resolve()))


def walk(root: Path, on_error: Callable[[str, OSError], None] | None = None) -> Iterator[os.DirEntry[str]]:
    """The files of `list_files` in no order. `root` is resolved; `on_error` hears of subfolders that do not open."""
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder.")
    count = 0
    links: list[os.DirEntry[str]] = []
    listed: set[str] = set()
    pending = [(str(root), _inherited_rules(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            if folder == str(root):
                raise UsageError(f"{root} cannot be opened: {error.strerror}.") from error
            if on_error:
                on_error(folder, error)
            continue
        rules = [*_read_rules(Path(folder), Path(folder, ".gitignore")), *rules]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if _is_hidden(entry) or _is_ignored(entry.path + os.sep * is_folder, rules):
                continue
            if is_folder:
                pending.append((entry.path, rules))
            elif entry.is_symlink():
                links.append(entry)
            elif entry.is_file():
                count += 1
                if count > MAX_FILES:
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


def _is_ignored(path: str, nearest_first: list[_IgnoreFile]) -> bool:
    return next((verdict for rules in nearest_first if (verdict := rules.verdict(path)) is not None), False)


def _inherited_rules(root: Path) -> list[_IgnoreFile]:
    """The rules from above `root` in its repository, nearest first, less those that would ignore `root` itself."""
    lineage = [root, *root.parents]
    repository = next((folder for folder in lineage if os.path.lexists(folder / ".git")), None)
    if repository is None:
        return []
    parents = lineage[1 : lineage.index(repository) + 1]
    sources = [*((folder, folder / ".gitignore") for folder in parents), (repository, _exclude_file(repository))]
    return [rules for folder, file in sources for rules in _read_rules(folder, file, named=root)]


def _exclude_file(repository: Path) -> Path:
    git = repository / ".git"
    # In a submodule or a worktree, .git is a file that points to the real folder.
    for line in _lines(git)[:1]:
        git = repository / line.removeprefix("gitdir:").strip()
    for line in _lines(git / "commondir")[:1]:
        git = git / line
    return git / "info" / "exclude"


def _read_rules(folder: Path, file: Path, named: Path | None = None) -> list[_IgnoreFile]:
    spared = f"{named.relative_to(folder).as_posix()}/" if named and named != folder else None
    lines = [line for line in _lines(file) if _is_usable(line, spared)]
    prefix = str(folder).rstrip(os.sep) + os.sep
    return [_IgnoreFile(prefix, GitIgnoreSpec.from_lines(lines))] if lines else []


def _is_usable(line: str, spared: str | None) -> bool:
    try:
        pattern = GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False  # Git passes over a malformed pattern too.
    if spared is None:
        return True
    # "data/*" is the usual way to ignore the folder "data" while keeping a placeholder in it.
    return not (pattern.match_file(spared) or (line.rstrip().endswith("/*") and pattern.match_file(f"{spared}*")))


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig", errors="surrogateescape").splitlines() if file.is_file() else []
    except OSError:
        return []
