"""Before any row is paid for: what a follow-up can keep, what is left to fill, and what that will cost."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from langgraph.types import Overwrite

from ...runtime.budget import UNLIMITED
from ...runtime.events import notice
from ...runtime.settings.research import Allowances
from ...runtime.text import estimate_tokens
from ..estimate import MOST_UNASKED, Tokens, agreed, estimate
from ..steps import Note
from .columns import CONDITION, key_of, list_columns
from .files import file_subjects, first_tokens, unentered
from .given import given_keys
from .ledger import latest, settings_of, stamp_of
from .resources import TableResources
from .state import Entry, Filled, Subject, TableState, Wave

_WRITTEN_FOR_A_CELL = 30
# What judging a cell takes, with its passage.
_READ_FOR_A_JUDGED_CELL = 150
# A worker that has not seen everything often searches once more, and is then sent its prompt again.
_FOR_READING_ON = 1.5


async def prepare(state: TableState, resources: TableResources) -> dict[str, Any]:
    run, plan, subjects = state["run"], state["plan"].copy(), state["subjects"]
    settings = settings_of(run)
    if plan["rows_from"] == "files":
        # A file that cannot be read says so in its own row. An attachment has none.
        if not state["attachments"]:
            plan["notes"] = [note for note in plan["notes"] if note["kind"] != "unreadable"]
            folders = await asyncio.to_thread(unentered, resources.folders)
            plan["notes"] += [Note(kind="unreadable", subject=problem) for problem in folders]
        if plan["pattern"] and not settings.pattern:
            subjects = await asyncio.to_thread(file_subjects, resources.folders, state["attachments"], plan["pattern"])
            plan["notes"].append(Note(kind="pattern", detail=plan["pattern"]))
    cells = latest(state["entries"], with_unchecked=True).values()
    earlier = [one for one in cells if one["cell"]["verdict"] not in ("failed", "not_read")]
    subjects, kept = await asyncio.to_thread(_with_wanted, state, subjects, earlier)
    if state["entries"]:
        proviso = (
            ""
            if plan["rows_from"] == "files"
            else ", if their sources still say the same. They then cost no model call"
        )
        notice(f"Kept {sum(bool(filled['column']) for filled in kept):,} cells of the earlier run{proviso}")
    if to_fill := [subject for subject in subjects if subject.get("wanted")]:
        fixed = estimate_tokens(resources.prompts["row"] + run["ask"] + list_columns(plan["columns"]))
        calls = [_likely(subject, fixed, settings.reading) for subject in to_fill]
        rows = "1 row" if len(to_fill) == 1 else f"{len(to_fill):,} rows"
        plan["estimate"] = await estimate(rows, calls, resources.gateway("row", settings, UNLIMITED))
        notice(plan["estimate"])
    return {
        "plan": {**plan, "asked_at": time.time()},
        "subjects": Overwrite(subjects),
        "entries": Overwrite([Entry(cells=kept, charges=[])]),
        "wave": Wave(first=0, end=0, entries=0),
    }


async def review(state: TableState) -> dict[str, Any]:
    plan = state["plan"]
    if "stop" in plan:
        return {"entries": [Entry(cells=[], charges=[], stop=plan["stop"])]}
    if settings_of(state["run"]).yes or sum(bool(one.get("wanted")) for one in state["subjects"]) <= MOST_UNASKED:
        return {}
    refusal = [] if agreed(plan["estimate"]) else [Entry(cells=[], charges=[], stop=Note(kind="rejected"))]
    return {"plan": {**plan, "waited": time.time() - plan["asked_at"]}, "entries": refusal}


def _with_wanted(
    state: TableState, subjects: Sequence[Subject], earlier: Sequence[Filled]
) -> tuple[list[Subject], list[Filled]]:
    ask, plan, by_stamp = state["run"]["ask"], state["plan"], {filled["stamp"]: filled for filled in earlier}
    planned: list[Subject] = []
    kept: list[Filled] = []
    for position, subject in enumerate(subjects):
        wanted, given = list[str](), given_keys(subject)
        for column in (column for column in (*plan["columns"], CONDITION) if key_of(column["name"]) not in given):
            if same := by_stamp.get(stamp_of(ask, subject, column)) if by_stamp else None:
                kept.append({**same, "row": position, "unchecked": "url" not in subject})
            # A file's version is in the stamp. Whether other sources have changed is for the row's worker to find out.
            if column is not CONDITION and (not same if "url" in subject else "unread" not in subject):
                wanted.append(column["name"])
        planned.append({**subject, "wanted": wanted})
    return planned, kept


def _likely(subject: Subject, fixed: int, reading: Allowances) -> Tokens:
    columns, size = len(subject.get("wanted", ())), subject.get("tokens")
    shown = first_tokens(size, columns, reading) if size else reading.passages
    read = (fixed + shown) * (1 if shown == size else _FOR_READING_ON)
    return Tokens(int(read) + min(shown, columns * _READ_FOR_A_JUDGED_CELL), columns * _WRITTEN_FOR_A_CELL)
