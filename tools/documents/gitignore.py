"""Git's ignore rules, for a walk that never enters an ignored folder.

pathspec translates the patterns. Its own matching also applies a pattern to all that lies under a matching folder,
which git does not do for exceptions such as "!*/", so here a rule is tried on the entry itself only.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import cast

from pathspec import GitIgnoreSpec

_WHERE_GIT_LOOKS = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL")


@dataclass(frozen=True, slots=True)
class Rule:
    folder: str
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool
    by_name: bool
    depth: int | None
    is_global: bool = False

    def matches(self, path: str, name: str) -> bool:
        if self.by_name:
            return self.regex.search(name) is not None
        relative = path[len(self.folder) :].replace(os.sep, "/")
        return bool(self.regex.search(relative)) and self.depth in (None, relative.count("/"))


def ignoring_rule(entry: os.DirEntry[str], strongest_first: list[Rule]) -> Rule | None:
    is_folder = entry.is_dir(follow_symlinks=False)
    path, name = entry.path, entry.name
    for rule in strongest_first:
        if (is_folder or not rule.folders_only) and rule.matches(path, name):
            return rule if rule.ignores else None
    return None


def own_rules(folder: Path) -> list[Rule]:
    return list(_read_rules(folder, folder / ".gitignore"))


def inherited_rules(root: Path) -> list[Rule]:
    """The rules from above `root` in its repository, less those that would ignore all of it, such as "data/*"."""
    lineage = [root, *root.parents]
    repository = next((folder for folder in lineage if os.path.lexists(folder / ".git")), None)
    rules: list[Rule] = []
    if repository:
        rules += [rule for folder in lineage[1 : lineage.index(repository) + 1] for rule in own_rules(folder)]
        rules += _read_rules(repository, _exclude_file(repository))
    users_file = _global_file(repository or root, tuple(map(os.environ.get, _WHERE_GIT_LOOKS)))
    rules += [replace(rule, is_global=True) for rule in _read_rules(repository or root, users_file)]
    return [rule for rule in rules if root == repository or not rule.matches(str(root / "*"), "*")]


@cache
def _global_file(folder: Path, _environment: tuple[str | None, ...]) -> Path:
    """The user's own ignore list. Git is asked where it is, since its configuration files can include others."""
    command = ["git", "-C", str(folder), "config", "--path", "--get", "core.excludesFile"]
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True)
        return folder / os.fsdecode(answer.stdout.rstrip(b"\r\n"))
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")  # noqa: PTH111


def _exclude_file(repository: Path) -> Path:
    git = repository / ".git"
    # In a submodule or a worktree, .git is a file that points to the real folder.
    for line in _lines(git)[:1]:
        git = repository / line.removeprefix("gitdir:").strip()
    for line in _lines(git / "commondir")[:1]:
        git = git / line
    return git / "info" / "exclude"


def _read_rules(folder: Path, file: Path) -> Iterator[Rule]:
    """Last line first, since the last match decides."""
    prefix = str(folder).rstrip(os.sep) + os.sep
    for line in reversed(_lines(file)):
        folders_only = line.rstrip().endswith("/")
        glob = line.rstrip().removesuffix("/") if folders_only else line
        try:
            patterns = GitIgnoreSpec.from_lines([glob]).patterns
        except (ValueError, re.error):
            continue  # Git passes over a malformed pattern too.
        depth = None if "**" in glob else glob.removeprefix("!").removeprefix("/").count("/")
        for pattern in patterns:
            if pattern.regex is not None and pattern.include is not None:
                yield Rule(
                    prefix,
                    cast("re.Pattern[str]", pattern.regex),
                    pattern.include,
                    folders_only,
                    "/" not in glob,
                    depth,
                )


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig", errors="surrogateescape").splitlines() if file.is_file() else []
    except OSError:
        return []
