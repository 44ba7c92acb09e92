"""The planner: one call splits the task, and code checks the plan."""

import asyncio
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, Field

from ...evidence.text.rarity import best_first
from ...llm import BadReply, Reply
from ...llm.prompts import fill, within
from ...llm.replies import split_json, validate
from ...runtime.budget import budget_left
from ...runtime.errors import BudgetSpent
from ...runtime.events import Planned, emit, step_started
from ...runtime.text import estimate_tokens, one_line
from ..steps import Note, step_since
from .ledger import RESERVE_FOR_THE_ANSWER, log, settings_of
from .resources import TaskResources
from .state import Plan, Run, Subtask, TaskState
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
Add "edit": true to a subtask that changes or creates its file, and "edit": false to one that only reads. To write \
the result to another file, add "save_as": "its path". When files share an instruction, give it once with a pattern \
such as "guide/*.md" as the target, however many files match: * also matches across folders, and {path} in save_as \
stands for each file's path."""
_MOST_LISTING_TOKENS = 20_000


class PlanReply(BaseModel):
    subtasks: list[PlannedSubtask] = Field(min_length=1)
    left_out: list[str] | None = None


async def plan(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    run, settings, started = state["run"], settings_of(state["run"]), time.time()
    step_started("planning")
    targets = await asyncio.to_thread(Targets, await resources.workspace(), run["task"])
    planner = await asyncio.to_thread(_Planner, run, targets, resources.prompts["planner"])
    gateway = resources.gateway("planner", settings, budget_left(settings, run["started"], [], RESERVE_FOR_THE_ANSWER))
    try:
        reply = await gateway.decide(planner.prompt, planner.parse, PlanReply)
        subtasks, left_out, notes = await asyncio.to_thread(planner.settle, reply)
    except BudgetSpent as limit:
        subtasks, left_out, notes = [], [], [Note(kind="budget", detail=str(limit))]
    except BadReply as error:
        raise BadReply(f"The plan could not be used, even when asked for again: {error}.") from None
    step = step_since(started, gateway.meter.charges)
    return announced(run, Plan(subtasks=subtasks, left_out=left_out, notes=notes, waited=None, **step))


def announced(run: Run, plan: Plan) -> dict[str, Any]:
    log(run["run_id"], "plan", **plan)
    emit(Planned(type="planned", round=1, subtasks=[label(subtask) for subtask in plan["subtasks"]]))
    return {"plan": plan}


def label(subtask: Subtask) -> str:
    return f"{subtask['target']}: {subtask['instruction']}"


def under_the_cap(
    planned: Sequence[PlannedSubtask], named_as_left_out: Sequence[str], targets: Targets, cap: int
) -> tuple[list[Subtask], list[str]]:
    """The subtasks to run, none twice, and the targets that go without."""
    subtasks = {tuple(subtask.values()): subtask for item in planned for subtask in targets.resolve(item)}
    kept, over = list(subtasks.values())[:cap], islice(subtasks.values(), cap, None)
    covered = {subtask["target"] for subtask in kept}
    named = (name for target in named_as_left_out for name in targets.matching(target) or [target])
    left_out = [*(subtask["target"] for subtask in over), *(name for name in named if name not in covered)]
    return kept, list(dict.fromkeys(filter(None, left_out)))


class _Planner:
    def __init__(self, run: Run, targets: Targets, template: str) -> None:
        self._task, self._cap = run["task"], settings_of(run).max_subtasks
        self._targets, self._template = targets, template
        names = list(targets.files)
        self._likeliest_first = [names[place] for place in best_first(self._task, names)]
        self._unlisted = 0
        self._first_wanted: list[str] = []

    def prompt(self, room: int) -> str:
        spare = min(room - estimate_tokens(self._template + _FILE_RULES + self._task), _MOST_LISTING_TOKENS)
        listed = within(spare, ((name, f"{name}\n") for name in self._likeliest_first[:_MOST_LISTING_TOKENS]))
        self._unlisted = len(self._likeliest_first) - len(listed)
        more = [f"(and {self._unlisted} more, which patterns reach too)"] if self._unlisted else []
        return fill(
            self._template,
            task=self._task,
            files="\n".join([*sorted(listed), *more]) or "(none)",
            max_subtasks=self._cap,
            file_rules=_FILE_RULES if self._targets.files else "",
        )

    def parse(self, reply: Reply) -> PlanReply:
        if reply.cut_off:  # repairing it would drop the last subtasks unseen
            raise BadReply("it was cut off, so keep it shorter")
        parsed = validate(PlanReply, split_json(reply.text).data)
        if len(parsed.subtasks) > self._cap:
            self._first_wanted = [subtask.target for subtask in parsed.subtasks]
            raise BadReply(f"it has {len(parsed.subtasks)} subtasks, and the limit (--max-subtasks) is {self._cap}")
        return parsed

    def settle(self, reply: PlanReply) -> tuple[list[Subtask], list[str], list[Note]]:
        # A second plan may merge subjects, but it cannot merge files or pages: those that it drops are left out.
        dropped = [name for name in self._first_wanted if self._targets.matching(name) or "://" in name]
        named = [*(reply.left_out or []), *dropped]
        subtasks, left_out = under_the_cap(reply.subtasks, named, self._targets, self._cap)
        notes = [Note(kind="listing_cut", detail=str(self._unlisted))] if self._unlisted else []
        if withheld := sorted(self._targets.withheld):
            notes.append(Note(kind="withheld", detail=one_line(", ".join(withheld), 1000)))
        if len(subtasks) == self._cap and not left_out and (passed_over := self._like_those_in(subtasks)):
            if reply.left_out is None:
                return subtasks, passed_over, notes
            notes.append(Note(kind="plan_full", detail=str(len(passed_over))))
        return subtasks, left_out, notes

    def _like_those_in(self, subtasks: Sequence[Subtask]) -> list[str]:
        """A full plan may have stopped at the cap without saying so."""
        covered = {subtask["source"] for subtask in subtasks if subtask["kind"] == "file"}
        suffixes = {PurePosixPath(name).suffix for name in covered}
        return [name for name in self._targets.files if name not in covered and PurePosixPath(name).suffix in suffixes]
