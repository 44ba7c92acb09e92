"""Rows go out in waves, and each wave's cells are judged before the next.

LangGraph's cost for each Send grows with the number in one step, so a wave keeps the cost of a row the same in a table
of any size. It also lets a budget that runs out leave rows that are both filled and judged.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Literal

from langgraph.types import Send

from ...runtime.budget import Allowance, share, shares_for_searching
from ...runtime.events import step_started
from ...runtime.text import estimate_tokens
from ...tools.sources.attached import url_of
from ..earlier_turns import users_words
from ..steps import Note
from .columns import CONDITION
from .judging import Case, judge_cells
from .ledger import RESERVE_FOR_THE_JUDGE, budget, charges_of, latest, settings_of
from .resources import TableResources
from .state import Assignment, Entry, Filled, Hearing, TableState, Wave, WorkerInput, WorkerState

_ROWS_IN_A_WAVE = 200
# A judge that is given more attends less to each, and batches run side by side.
_CELLS_IN_A_BATCH = 30
_TOKENS_IN_A_BATCH = 12_000


async def next_wave(state: TableState) -> dict[str, Any]:
    """The first wave's entries include the cells that a follow-up kept, as some may still have to be judged."""
    subjects, entries, first = state["subjects"], state["entries"], state["wave"]["end"]
    stops = [entry["stop"]["kind"] for entry in entries[state["wave"]["entries"] :] if "stop" in entry]
    if "budget" in stops or "rejected" in stops:
        return {"wave": Wave(first=first, end=first, entries=len(entries))}
    end, rows = first, 0
    while end < len(subjects) and rows < _ROWS_IN_A_WAVE:
        rows += bool(subjects[end].get("wanted"))
        end += 1
    return {"wave": Wave(first=first, end=end, entries=len(entries) if first else 0)}


def to_rows(state: TableState) -> Literal["collect", "assemble"] | list[Send]:
    run, plan, subjects, wave = state["run"], state["plan"], state["subjects"], state["wave"]
    if wave["first"] == wave["end"]:
        return "assemble"
    if not (positions := [place for place in range(wave["first"], wave["end"]) if subjects[place].get("wanted")]):
        return "collect"
    charges = charges_of(state)
    at_once = min(len(positions), settings_of(run).max_workers)
    allowance = shares_for_searching(budget(state, charges, RESERVE_FOR_THE_JUDGE), budget(state, charges), at_once)[0]
    unchecked: defaultdict[int, list[Filled]] = defaultdict(list)
    for filled in (one for one in state["entries"][0]["cells"] if one.get("unchecked")):
        unchecked[filled["row"]].append(filled)
    jobs = (
        Assignment(
            run=run,
            columns=[column for column in plan["columns"] if column["name"] in subjects[position].get("wanted", ())],
            unchecked=unchecked[position],
            position=position,
            subject=subjects[position],
            # A file's row may read no other file.
            attachments=[one for one in state["attachments"] if subjects[position].get("url") in (None, url_of(one))],
            allowance=allowance,
        )
        for position in positions
    )
    return [Send("row", {"job": job}) for job in jobs]


async def collect(state: TableState) -> dict[str, Any]:
    step_started("checking the cells")
    return {}


def to_judges(state: TableState) -> Literal["next_wave"] | list[Send]:
    """Cells are batched in the table's order, so that those which share a passage show it once."""
    cells = latest(state["entries"][state["wave"]["entries"] :]).values()
    batches: list[list[Filled]] = []
    shown, tokens = set[str](), 0
    for filled in sorted((one for one in cells if "to_judge" in one), key=lambda one: one["row"]):
        if not batches or len(batches[-1]) == _CELLS_IN_A_BATCH or tokens > _TOKENS_IN_A_BATCH:
            batches.append([])
            shown, tokens = set[str](), 0
        texts = {passage["text"] for passage in filled.get("to_judge", ())}
        tokens += sum(map(estimate_tokens, texts - shown))
        shown |= texts
        batches[-1].append(filled)
    if not batches:
        return "next_wave"
    allowance = share(budget(state, charges_of(state)), 1 / len(batches))
    return [Send("judge", {"job": _hearing(state, batch, allowance)}) for batch in batches]


def _hearing(state: TableState, cells: list[Filled], allowance: Allowance) -> Hearing:
    names = [state["subjects"][filled["row"]]["name"] for filled in cells]
    return Hearing(run=state["run"], columns=state["plan"]["columns"], cells=cells, names=names, allowance=allowance)


async def judge(state: WorkerState, resources: TableResources) -> dict[str, Any]:
    hearing: Hearing = state["job"]
    columns = {column["name"]: column for column in (*hearing["columns"], CONDITION)}
    cases = [
        Case(name, columns[filled["column"]], filled["cell"]["value"], filled.get("to_judge", ()))
        for name, filled in zip(hearing["names"], hearing["cells"], strict=True)
    ]
    gateway = resources.gateway("citation", settings_of(hearing["run"]), hearing["allowance"])
    ask = users_words(hearing["run"]["ask"], hearing["run"]["earlier_turns"])
    cells, failure = await judge_cells(cases, ask, gateway, resources.prompts["citation"])
    judged: list[Filled] = [{**one, "cell": cell} for one, cell in zip(hearing["cells"], cells, strict=True) if cell]
    for filled in judged:
        filled.pop("to_judge", None)
    entry = Entry(cells=judged, charges=gateway.meter.charges)
    if failure:
        entry["stop"] = Note(kind="budget" if failure.startswith("budget_") else "judge_failed", detail=failure)
    return {"entries": [entry]}


def workers_gate(state: WorkerInput) -> tuple[Hashable, int]:
    run = state["job"]["run"]
    return run["run_id"], settings_of(run).max_workers
