"""What a planned target stands for. The planner only names things; code decides what may be read and written."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, cast

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ...evidence.urls import url_key
from ...runtime.text import clean, one_line
from ...tools.documents import Unreadable
from ...tools.files import Workspace
from ...tools.files.search import phrases_in, spells_out
from ...tools.sources.results import urls_in
from ..steps import Note
from .state import Removes, Subtask

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE)
_PATH = re.compile(r"\S*\.[A-Za-z]\w{0,9}(?:[#:]\S*)?")
_PART_OF_A_FILE = re.compile(r"(.+?)(?:#|:| \(| [-\u2013\u2014] ).*", re.DOTALL)
_TYPICAL_PAGE_BYTES = 30_000
_MOST_DOCUMENT_BYTES = 100_000


class PlannedSubtask(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    target: str = Field(min_length=1, max_length=2000, description="A file, a pattern, a URL in the task or a topic.")
    instruction: str = Field(min_length=1)
    edit: bool | None = Field(None, description="Whether the file is to be changed, or only read.")
    save_as: str | None = Field(None, description="The file to write, if not the target itself.")
    containing: list[str] | None = Field(None, description="Keep only the files that hold one of these phrases.")
    removes: Removes | None = Field(None, description="How much of the file may go, if more than a few lines.")

    @field_validator("target", "instruction", "save_as", mode="before")
    @classmethod
    def _cleaned(cls, value: object) -> object:
        return clean(value) if isinstance(value, str) else value

    @field_validator("containing", mode="before")
    @classmethod
    def _as_phrases(cls, value: object) -> object:
        return [
            phrase for phrase in cast("list[object]", value if isinstance(value, list) else [value]) if phrase
        ] or None

    @field_validator("removes", mode="before")
    @classmethod
    def _as_a_share(cls, value: object) -> object:
        return "some" if value is True else None if value in (False, "", "none") else value


class Targets:
    """Building one, `expand` and `holders` all block."""

    def __init__(self, workspace: Workspace | None, users_words: str) -> None:
        self._workspace, self._users_words = workspace, users_words
        self.searched_for: list[str] = []
        self._searched_in_part: dict[str, Sequence[str]] = {}
        self._urls = {url_key(url): url for url in urls_in(users_words)}
        listing, self.withheld, self.left_out = workspace.listing() if workspace else ({}, {}, list[str]())
        self.files = {name: size for name, size in listing.items() if clean(name).splitlines() == [name]}
        unprintable = sorted(one_line(name) for name in listing.keys() - self.files.keys())
        self._usual_names = [(_usual(name), name) for name in [*self.files, *unprintable]]
        self._credentials = [(_usual(name), name) for name in self.withheld if workspace and workspace.admits(name)]
        self._folders = {folder.as_posix() for name, _ in self._usual_names for folder in PurePath(name).parents}
        # A task may name a file only to forbid it. So no pattern reaches these: the plan has to name them too.
        self.mentioned = [name for _, name in self._credentials if self._is_named(name)]
        spelt = [*self.files, *self.mentioned]
        self._spellings = {_usual(name): name for name in spelt} | {name: name for name in spelt}

    def expand(self, plan: Sequence[PlannedSubtask]) -> tuple[list[Subtask], list[Note]]:
        """The subtasks to run, none twice, and a note on each planned one that no file was left for."""
        resolved = [(planned, self._resolve(planned)) for planned in plan]
        subtasks = {tuple(subtask.values()): subtask for _, found in resolved for subtask in found}
        notes = [
            Note(kind="not_held", subject=planned.target, detail=", ".join(planned.containing))
            for planned, found in resolved
            if planned.containing and not found
        ]
        if hidden := self._hidden_matches(plan):
            notes.append(Note(kind="unreadable", subject=one_line(", ".join(hidden), 1000) + ": hidden"))
        if passed_over := self._unlisted_holders(plan):
            notes.append(Note(kind="held_elsewhere", detail=one_line(", ".join(passed_over), 1000)))
        visited = {subtask["source"] for subtask in subtasks.values()}
        doubtful = (f"{name}: {'; '.join(its)}" for name, its in self._searched_in_part.items() if name not in visited)
        notes += [Note(kind="unreadable", subject=one) for one in doubtful]
        return list(subtasks.values()), notes

    @cached_property
    def _unlisted(self) -> dict[str, Path]:
        return self._workspace.unlisted() if self._workspace else {}

    def _hidden_matches(self, plan: Sequence[PlannedSubtask]) -> list[str]:
        """Such as a workflow under `.github`, which `*.yml` would be expected to reach."""
        patterns = [planned.target for planned in plan if "*" in planned.target and not planned.containing]
        names = self._unlisted if patterns else ()
        among = [(_usual(name), name) for name in names if "/." in f"/{name}"]
        return sorted({name for pattern in patterns for name in self._matching(pattern, among)})

    def _unlisted_holders(self, plan: Sequence[PlannedSubtask]) -> list[str]:
        """The files that no worker may have, although a pattern matches them and they hold one of its phrases."""
        searches = [(planned.target, planned.containing) for planned in plan if planned.containing]
        searches += [("*", self.searched_for)] if self.searched_for else []
        paths = self._unlisted if searches else {}
        among = [(_usual(name), name) for name in paths]
        matches = ((name, phrases) for target, phrases in searches for name in self._matching(target, among))
        return sorted({name for name, phrases in matches if spells_out(paths[name], phrases)})

    def holders(self, names: Sequence[str], phrases: Sequence[str]) -> dict[str, list[str]]:
        """Those of the files that hold each phrase."""
        found = {phrase: list[str]() for phrase in phrases}
        for name in names:
            held, unread = phrases_in(self._workspace, name, list(found)) if self._workspace else ((), ())
            for phrase in held:
                found[phrase].append(name)
            if unread and not held:
                self._searched_in_part[name] = unread
        return found

    def _resolve(self, planned: PlannedSubtask) -> list[Subtask]:
        """A pattern gives a subtask for each file that it matches."""
        if names := self.matching(planned.target):
            exact = self._file(planned.target)
            if planned.containing:
                # A rename that passed over a withheld file in silence would be half done.
                names += self._matching(planned.target, self._credentials) if planned.edit is not False else []
                names = sorted({name for found in self.holders(names, planned.containing).values() for name in found})
            subtasks = [self._subtask(planned, target=name, **self._listed(name, exact)) for name in names]
            # On a second run, a pattern also matches what the first one wrote.
            written = {subtask["save_as"] for subtask in subtasks}
            return [subtask for subtask in subtasks if _usual(subtask["target"]) not in written]
        if (part := _PART_OF_A_FILE.fullmatch(planned.target)) and (name := self._file(part[1])):
            return [self._subtask(planned, **self._listed(name, name))]
        return [self._subtask(planned, **self._other_than_a_file(planned))]

    def matching(self, target: str) -> list[str]:
        """The files that a name, a folder or a pattern stands for."""
        if name := self._file(target):
            return [name]
        return self._matching(target, self._usual_names)

    def _matching(self, target: str, among: Sequence[tuple[str, str]]) -> list[str]:
        if _SCHEME.match(target):
            return []
        for spelling in self._readings(target):
            # Checked first, or each of many subjects would be compared with every file.
            if not ("*" in spelling or spelling in self._folders):
                continue
            pattern = (spelling if "*" in spelling else f"{spelling}/*").removeprefix("./")
            pattern = pattern.replace("**/", "*").replace("[", "[[]")
            if names := [name for usual, name in among if fnmatchcase(usual, pattern)]:
                return names
        return []

    def _is_named(self, name: str) -> bool:
        return bool(self._workspace and self._workspace.is_named(name, self._users_words))

    def _listed(self, name: str, exact: str | None) -> dict[str, Any]:
        if name == exact and self._is_named(name):
            return {"kind": "file", "source": name, "named": True}
        if name in self.withheld and name not in self.files:
            return _refused("it is withheld as credentials: to have it edited, name it in the task")
        if name not in self.files:
            return _refused("its name holds a line break or is not valid Unicode, so rename it")
        return {"kind": "file", "source": name}

    def _file(self, target: str) -> str | None:
        return next(filter(None, map(self._spellings.get, [target, *self._readings(target)])), None)

    def _readings(self, target: str) -> list[str]:
        """A planner copies paths from the task, where they may be quoted, or start above the folder."""
        name = _usual(target.strip("`'\""))
        above = self._workspace.root.parts if self._workspace else ()
        prefixes = (f"{PurePath(*above[start:]).as_posix()}/" for start in range(len(above)))
        return [name, *(name.removeprefix(prefix) for prefix in prefixes if name.startswith(prefix))]

    def _other_than_a_file(self, planned: PlannedSubtask) -> dict[str, str]:
        target = planned.target
        if url := self._given_url(target):
            return {"kind": "url", "source": url}
        if _SCHEME.fullmatch(target):
            return _refused("only http and https addresses given in the task are opened")
        if not self._workspace:
            return {"kind": "topic", "source": ""}
        name = _usual(target)
        if ("*" in name and " " not in name) or target.endswith("/"):
            return _refused("no text file or document in the folder matches it")
        if not (_PATH.fullmatch(name) or name.startswith((".", "/")) or planned.edit):
            is_unlisted_file = os.path.isfile(self._workspace.root / name)  # noqa: PTH113 (Path raises on a long name)
            if not is_unlisted_file:
                return {"kind": "topic", "source": ""}
        try:
            if self._workspace.read(name) is None:
                return {"kind": "new_file", "source": name}
        except Unreadable as error:
            return _refused(str(error))
        return _refused("it is not among the folder's files")

    def _given_url(self, target: str) -> str | None:
        """The user's own spelling, so that a model can add nothing to it."""
        if url := self._urls.get(url_key(target if _SCHEME.match(target) else f"https://{target}")):
            return url
        # Typed with no scheme, or run on into Chinese or Japanese text.
        bare = re.sub(r"^https?://", "", target)
        typed = rf"(?<![\w.@/-])(?:https?://)?{re.escape(bare)}(?![\w/-]|\.\w)"
        return target if bare != target and re.search(typed, self._users_words, re.ASCII) else None

    def _subtask(self, planned: PlannedSubtask, **found: Any) -> Subtask:
        target = found.get("target", planned.target)
        path = found["source"] if found["kind"] == "file" else target
        save_as = _usual(planned.save_as.replace("{path}", path)) if planned.save_as and self._workspace else None
        size = _TYPICAL_PAGE_BYTES if found["kind"] == "url" else self.files.get(found["source"], 0)
        subtask = Subtask(
            target=target,
            instruction=planned.instruction,
            edit=planned.edit,
            save_as=None if save_as == _usual(path) else save_as,
            kind=found["kind"],
            source=found["source"],
            # Most of a large PDF is not text.
            size=min(size, _MOST_DOCUMENT_BYTES) if path.lower().endswith((".pdf", ".docx", ".pptx")) else size,
            removes=planned.removes,
        )
        if found.get("named"):
            subtask["named"] = True
        return subtask


def _refused(reason: str) -> dict[str, str]:
    return {"kind": "refused", "source": reason}


def _usual(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
