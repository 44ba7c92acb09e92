"""What one worker has before it: its target's content, and the file that it may write."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from ...evidence.passages import Page
from ...evidence.text.rarity import best_first
from ...llm import BadReply
from ...llm.prompts import within
from ...runtime.errors import BudgetSpent, CallFailed, FatalError
from ...runtime.events import ToolCalled, emit
from ...runtime.meter import Meter
from ...runtime.text import estimate_tokens
from ...tools import Scope
from ...tools.documents import ParsedFile, Unreadable
from ...tools.documents.credentials import BLANK, blanked
from ...tools.files import Edit, TextFile, Workspace
from ...tools.files.text import hunks, lines, patched
from ...tools.web.pages import PageReader
from ...tools.web.recent import RecentPages
from .ledger import settings_of
from .resources import TaskResources
from .state import Assignment, Subtask

GAP = "\n[…]\n"
_PART_CHARACTERS = 1200
_NOT_EDITABLE = (
    "it can be read but not edited, being a PDF or Office file, or in an encoding that would not give the same bytes "
    "back: have the result saved as a new file"
)
_NEW_FILE = TextFile("", "utf-8")


@dataclass(frozen=True)
class Material:
    """`file` is the target, if it is a text file. The worker may write to `path`, which now holds `there`.

    If the worker is shown the target with its passwords blanked, `real` is the text that has them.
    `unread` names the parts of a document that are missing from `content`.
    """

    subtask: Subtask
    content: str | None = None
    file: TextFile | None = None
    path: str | None = None
    there: TextFile | None = None
    real: str | None = None
    unread: Sequence[str] = ()

    def excerpt(self, tokens: int) -> tuple[str, int]:
        """The content, or else the parts that best match the instruction, and what percentage of it that is."""
        content = self.content or ""
        if estimate_tokens(content) <= tokens:
            return content, 100
        parts, ranking = self.ranked_parts
        chosen = set(within(tokens, ((place, parts[place] + GAP) for place in ranking)) or ranking[:1])
        text = "".join(
            part if place in chosen else GAP if place == 0 or place - 1 in chosen else ""
            for place, part in enumerate(parts)
        )
        return text, 100 * sum(len(parts[place]) for place in chosen) // max(len(content), 1)

    @cached_property
    def ranked_parts(self) -> tuple[list[str], list[int]]:
        parts = list(_parts(self.content or ""))
        return parts, best_first(self.subtask["instruction"], parts)

    def plain(self, text: str) -> str:
        return (self.file or _NEW_FILE).plain(text)

    def edit(self, plain: str) -> Edit | None:
        """The edit that leaves `plain` in the file at `path`, unless that is what it holds."""
        assert self.path, "only a worker that may write is asked for an edit"
        # A new file takes after the target, except for a code page, which may lack the letters of a translation.
        like = self.there or self.file or _NEW_FILE
        encoding = like.encoding if self.there or like.encoding.startswith("utf") else "utf-8"
        before, after = self.there.text if self.there else None, like.with_content(plain)
        if self.there:
            self.there.check_writable(after)
        if self.real is not None:
            real = before if self.subtask["save_as"] else self.real
            before, after = real, _with_passwords(real or "", before or "", after)
        try:
            after.encode(encoding)
        except UnicodeEncodeError as error:
            raise BadReply(f"the file is in {encoding}, which has no {after[error.start]!r}") from None
        return None if after == before else Edit(path=self.path, encoding=encoding, before=before, after=after)


async def gather_material(assignment: Assignment, resources: TaskResources, meter: Meter) -> Material:
    subtask = assignment["subtask"]
    if subtask["kind"] == "refused":
        raise Unreadable(subtask["source"])
    page = await _page(assignment, resources, meter) if subtask["kind"] == "url" else None
    content, unread = (page.text, page.unread) if page else (None, ())
    if subtask["kind"] in ("topic", "url") and not subtask["save_as"]:
        return Material(subtask, content, unread=unread)
    if not (workspace := await resources.workspace()):
        raise FatalError("This run was planned on a folder. Resume it with the same one.")
    return await asyncio.to_thread(_from_folder, workspace, subtask, content, unread)


async def _page(assignment: Assignment, resources: TaskResources, meter: Meter) -> Page:
    url, settings = assignment["subtask"]["source"], settings_of(assignment)
    scope = Scope(settings.allowed_domains, settings.blocked_domains)
    emit(ToolCalled(type="tool_called", worker=str(assignment["position"]), tool="read", input=url))
    try:
        async with meter.until_deadline():
            reader = PageReader(scope, RecentPages(assignment["run_id"]), settings, resources.operator)
            page = await reader.read(url, named_by_user=True)
    except BudgetSpent:
        raise
    except CallFailed as error:  # the reader has done its own retrying
        raise Unreadable(str(error)) from error
    return page


def _from_folder(workspace: Workspace, subtask: Subtask, content: str | None, unread: Sequence[str]) -> Material:
    file, path, real = None, subtask["save_as"], None

    def shown(text: str, is_code: bool | None = None) -> str:
        return text if subtask.get("named") else blanked(PurePath(subtask["source"]).name, text, is_code)

    if subtask["kind"] == "file":
        match workspace.read(subtask["source"], listed=True):
            case None:
                raise Unreadable("it is no longer in the folder")
            case ParsedFile(text=text, unread=unread):
                content = shown(text, False)
                real = text if content != text else None
                if subtask["edit"] and not path:
                    raise Unreadable(_NOT_EDITABLE)
            case TextFile() as file:
                if (text := shown(file.text)) != file.text:
                    real, file = file.text, TextFile(text, file.encoding)
                content = file.content
    if path:
        return Material(subtask, content, file, path, _destination(workspace, path), real, unread)
    if subtask["edit"] is False and subtask["kind"] == "new_file":
        raise Unreadable("it is not among the folder's files")
    may_write = subtask["edit"] is not False and (file or subtask["kind"] == "new_file")
    return Material(subtask, content, file, subtask["source"] if may_write else None, file, real, unread)


def _with_passwords(real: str, shown: str, edited: str) -> str:
    """The edit of `shown`, made to `real`. It may not touch a blanked line, so no blank is written and no password is
    in the changed lines that the synthesis reads."""
    changed, real_lines, shown_lines = hunks(shown, edited), lines(real), lines(shown)
    if any(real_lines[start:end] != shown_lines[start:end] or BLANK in "".join(new) for start, end, new in changed):
        raise BadReply(
            f"it changes or copies a line whose password is {BLANK}, so leave that line as it is "
            "(the user can permit it by naming the file in the task)"
        )
    return patched(real, changed)


def _destination(workspace: Workspace, path: str) -> TextFile | None:
    try:
        there = workspace.read(path)
        if isinstance(there, ParsedFile) or path.lower().endswith((".pdf", ".docx", ".pptx", ".xlsx")):
            raise Unreadable("it is not a text file")
    except Unreadable as error:
        raise Unreadable(f"{path} may not be written: {error}") from None
    return there


def _parts(text: str) -> Iterator[str]:
    part = ""
    for line in lines(text):
        for start in range(0, len(line), _PART_CHARACTERS):
            if len(part := part + line[start : start + _PART_CHARACTERS]) >= _PART_CHARACTERS:
                yield part
                part = ""
    if part:
        yield part
