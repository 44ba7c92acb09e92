"""What the planner is told, and what code makes of its reply."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from pydantic import BaseModel

from ...evidence.text.rarity import best_first
from ...llm import BadReply, Reply
from ...llm.prompts import as_data, fill, within
from ...llm.replies import split_json, validate
from ...runtime.text import estimate_tokens, one_line, paragraphs
from ..steps import Note
from .ledger import settings_of
from .state import Run, Subtask
from .targets import PlannedSubtask, Targets

PROMPT = """
Break the task below into independent subtasks, one per file or source that needs separate work. Do not invent work \
the task does not need. Today is {{date}}.

<files>
{{files}}
</files>
<task>{{task}}</task>

Respond in JSON:
{"subtasks": [{"target": "...", "instruction": "self-contained instructions"}], "left_out": []}

A worker sees nothing but its own instruction and the content of its target, so repeat in each instruction all that \
the workers must agree on. A target is one listed file, one URL from the task, or else a short name for the subject. \
Give at most {{max_subtasks}} subtasks. If the task covers more, put the remaining targets in "left_out".
{{file_rules}}
"""
_FILE_RULES = """\
When files share an instruction, give it once with a pattern such as "guide/*.md" as the target. That counts as one \
subtask however many files match, and * also matches across folders. A subtask may also have:
- "edit": true if it changes or creates its file, false if it only reads.
- "containing": ["a phrase"], to keep only the pattern's files that hold one of the phrases, as for a rename.
- "save_as": "a path", to write the result to another file. {path} in it stands for each file's path.
- "removes": "some" if the task calls for deleting or condensing any lines of the file, or "most" if \
over half of it may go. Without this, an edit that loses lines is sent back.
If you need to know which files hold some phrases before you plan, reply with only {"search": ["a phrase"]}."""
_FOUND = "You searched, and may not again. These files hold each phrase:\n{listed}\nNow give the plan."
_OVER_THE_CAP = """\
Your last plan left out: {listed}
Give a plan that covers all that needs work within the limit, with one pattern for files that share an instruction, \
or by merging subjects. If the rest needs no work, give "left_out": []."""
_THE_REST = """\
Part of the task has been handed out already, with these instructions:
{instructions}
Plan only for what is left, in agreement with them: {listed}"""
_MOST_LISTING_TOKENS = 20_000
_MOST_PHRASES = 10
_MOST_NAMED = 100


class PlanReply(BaseModel):
    subtasks: list[PlannedSubtask] = []
    left_out: list[str] | None = None
    search: list[str] = []


class Draft(NamedTuple):
    subtasks: list[Subtask]
    left_out: list[str]
    notes: list[Note]


class Planner:
    """Building one, `search` and `settle` all block. Each thing that it is told is added to the end of its prompt."""

    def __init__(self, run: Run, targets: Targets, template: str) -> None:
        self._task, self._cap = run["task"], settings_of(run).max_subtasks
        self._targets, self._template = targets, template
        names = list(dict.fromkeys([*targets.files, *targets.mentioned]))
        self._likeliest_first = [names[place] for place in best_first(self._task, names)]
        self._unlisted, self._has_searched = 0, False
        self._told: list[str] = []
        # The targets of a plan that was sent back for being over the cap.
        self.first_wanted: list[str] = []

    def prompt(self, room: int) -> str:
        fixed = paragraphs(self._template, _FILE_RULES, self._task, *self._told)
        spare = min(room - estimate_tokens(fixed), _MOST_LISTING_TOKENS)
        listed = within(spare, ((name, f"{name}\n") for name in self._likeliest_first[:_MOST_LISTING_TOKENS]))
        self._unlisted = len(self._likeliest_first) - len(listed)
        more = [f"(and {self._unlisted} more, which patterns reach too)"] if self._unlisted else []
        filled = fill(
            self._template,
            task=self._task,
            files="\n".join([*sorted(listed), *more]) or "(none)",
            max_subtasks=self._cap,
            file_rules=_FILE_RULES if self._targets.files else "",
        )
        return paragraphs(filled, *self._told)

    def parse(self, reply: Reply) -> PlanReply:
        if reply.cut_off:  # repairing it would drop the last subtasks unseen
            raise BadReply("it was cut off, so keep it shorter")
        parsed = validate(PlanReply, split_json(reply.text).data)
        if not parsed.subtasks and (self._has_searched or self.first_wanted or not parsed.search):
            raise BadReply("subtasks should have at least 1 item")
        if len(parsed.subtasks) > self._cap:
            self.first_wanted = [subtask.target for subtask in parsed.subtasks]
            hint = " (files that share an instruction go under one pattern)" if self._targets.files else ""
            raise BadReply(
                f"it has {len(parsed.subtasks)} subtasks, and the limit (--max-subtasks) is {self._cap}{hint}"
            )
        return parsed

    def search(self, phrases: Sequence[str]) -> None:
        found = self._targets.holders(list(self._targets.files), phrases[:_MOST_PHRASES])
        self._targets.searched_for += found
        listed = "\n".join(f"{as_data(phrase)}: {_some_of(names) or '(none)'}" for phrase, names in found.items())
        self._told.append(_FOUND.format(listed=listed))
        self._has_searched = True

    def send_back(self, reply: PlanReply, left_out: Sequence[str]) -> None:
        self.first_wanted = [*(subtask.target for subtask in reply.subtasks), *(reply.left_out or [])]
        self._told.append(_OVER_THE_CAP.format(listed=_some_of(left_out)))

    def keep_to(self, left_out: Sequence[str], handed_out: Sequence[Subtask]) -> None:
        instructions = list(dict.fromkeys(f"- {one_line(subtask['instruction'], 500)}" for subtask in handed_out))
        self._told.append(_THE_REST.format(instructions="\n".join(instructions[:20]), listed=_some_of(left_out)))

    def settle(self, reply: PlanReply, earlier: Sequence[Subtask]) -> Draft:
        """`earlier` are the subtasks of the run that this one retries. They come first, and are not planned anew."""
        planned, notes = self._targets.expand(reply.subtasks)
        handed_out = {subtask["target"] for subtask in earlier}
        subtasks = [*earlier, *(subtask for subtask in planned if subtask["target"] not in handed_out)]
        covered = {subtask[key] for subtask in subtasks for key in ("target", "source")}
        covered.update(name for subtask in reply.subtasks for name in self._targets.matching(subtask.target))
        # A second plan may merge subjects, but it cannot merge files or pages: those that it drops are left out.
        dropped = [name for name in self.first_wanted if self._targets.matching(name) or "://" in name]
        wanted = (name for target in [*(reply.left_out or []), *dropped] for name in self._names(target))
        left_out = [name for name in dict.fromkeys(wanted) if name and name not in covered]
        if self._unlisted:
            notes.append(Note(kind="listing_cut", detail=str(self._unlisted)))
        if withheld := sorted(self._targets.withheld.keys() - {one["source"] for one in subtasks if one.get("named")}):
            withheld = [f"{name} (password)" if name in self._targets.files else name for name in withheld]
            notes.append(Note(kind="withheld", detail=one_line(", ".join(withheld), 1000)))
        if unread := self._targets.left_out:
            notes.append(Note(kind="unreadable", subject=f"{one_line(', '.join(unread), 300)} (links, or git-ignored)"))
        is_full = len(planned) == len(reply.subtasks) == self._cap
        if is_full and not left_out and (passed_over := self._like_those_in(planned, covered)):
            if reply.left_out is None:
                return Draft(subtasks, passed_over, notes)
            notes.append(Note(kind="plan_full", detail=str(len(passed_over))))
        return Draft(subtasks, left_out, notes)

    def _names(self, target: str) -> list[str]:
        return self._targets.matching(target) or [target]

    def _like_those_in(self, subtasks: Sequence[Subtask], covered: set[str]) -> list[str]:
        """A full plan may have stopped at the cap without saying so."""
        suffixes = {PurePosixPath(subtask["source"]).suffix for subtask in subtasks if subtask["kind"] == "file"}
        return [name for name in self._targets.files if name not in covered and PurePosixPath(name).suffix in suffixes]


def _some_of(names: Sequence[str]) -> str:
    more = [f"and {len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    return ", ".join([*map(as_data, names[:_MOST_NAMED]), *more])
