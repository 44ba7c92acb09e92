"""What a planned target stands for. The planner only names things; code decides what may be read and written."""

import os
import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ...evidence.urls import url_key
from ...runtime.text import clean
from ...tools.documents import Unreadable
from ...tools.files import Workspace
from ...tools.results import urls_in
from .state import Subtask

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE)
_PATH = re.compile(r"\S*\.[A-Za-z]\w{0,9}(?:[#:]\S*)?")
_TYPICAL_PAGE_BYTES = 30_000
_MOST_DOCUMENT_BYTES = 100_000


class PlannedSubtask(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    target: str = Field(min_length=1, max_length=2000, description="A file, a pattern, a URL in the task or a topic.")
    instruction: str = Field(min_length=1)
    edit: bool | None = Field(None, description="Whether the file is to be changed, or only read.")
    save_as: str | None = Field(None, description="The file to write, if not the target itself.")

    @field_validator("target", "instruction", "save_as", mode="before")
    @classmethod
    def _cleaned(cls, value: object) -> object:
        return clean(value) if isinstance(value, str) else value


class Targets:
    """Building one, and `resolve`, both block."""

    def __init__(self, workspace: Workspace | None, users_words: str) -> None:
        self._workspace, self._users_words = workspace, users_words
        self._urls = {url_key(url): url for url in urls_in(users_words)}
        self.files = workspace.listing() if workspace else {}
        self._spellings = {_usual(name): name for name in self.files} | {name: name for name in self.files}

    def resolve(self, planned: PlannedSubtask) -> list[Subtask]:
        """A pattern gives a subtask for each file that it matches."""
        if names := self.matching(planned.target):
            return [self._subtask(planned, target=name, kind="file", source=name) for name in names]
        return [self._subtask(planned, **self._other_than_a_file(planned))]

    def matching(self, target: str) -> list[str]:
        if name := self._spellings.get(target) or self._spellings.get(_usual(target)):
            return [name]
        if _SCHEME.match(target) or not ("*" in target or target.endswith("/")):
            return []
        pattern = _usual(f"{target}*" if target.endswith("/") else target).replace("**/", "*").replace("[", "[[]")
        return [name for name in self.files if fnmatchcase(_usual(name), pattern)]

    def _other_than_a_file(self, planned: PlannedSubtask) -> dict[str, str]:
        target = planned.target
        if url := self._given_url(target):
            return {"kind": "url", "source": url}
        if _SCHEME.fullmatch(target):
            return _refused("only http and https addresses given in the task are opened")
        if not self._workspace:
            return {"kind": "topic", "source": ""}
        name = _usual(target)
        if "*" in name and " " not in name:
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
        save_as = _usual(planned.save_as.replace("{path}", target)) if planned.save_as and self._workspace else None
        size = _TYPICAL_PAGE_BYTES if found["kind"] == "url" else self.files.get(found["source"], 0)
        return Subtask(
            target=target,
            instruction=planned.instruction,
            edit=planned.edit,
            save_as=None if save_as == _usual(target) else save_as,
            kind=found["kind"],
            source=found["source"],
            # Most of a large PDF is not text.
            size=min(size, _MOST_DOCUMENT_BYTES) if target.lower().endswith((".pdf", ".docx", ".pptx")) else size,
        )


def _refused(reason: str) -> dict[str, str]:
    return {"kind": "refused", "source": reason}


def _usual(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
