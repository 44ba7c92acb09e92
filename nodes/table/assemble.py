"""The last node. Code puts the table together, so that no model can drop or retype a row."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.types import Overwrite

from ...evidence.text.language import language_of
from ...evidence.verdicts import FLAGGED, HOLDS
from ...runtime.text import one_line
from ...runtime.usage import summarize
from ..phrases import say
from ..runs import finished
from ..steps import Note
from .cells import as_text, cell_of, empty
from .columns import CONDITION, key_of, type_of
from .given import own_columns
from .ledger import charges_of, latest, settings_of
from .markdown import as_markdown
from .resources import TableResources
from .state import Cell, Row, Status, Subject, TableState

_NAMED_ROWS = 5
_NAMED_FILES = 20


async def assemble(state: TableState, resources: TableResources) -> dict[str, Any]:
    urls = [filled["cell"]["url"] for filled in latest(state["entries"]).values()]
    by_files = state["plan"]["rows_from"] == "files"
    unread = _unread_parts(state["subjects"]) if by_files else await resources.unread_in(urls)
    output = await asyncio.to_thread(_output, state, unread)
    answer = await asyncio.to_thread(as_markdown, output)
    return {
        **output,
        **{"columns": Overwrite(output["columns"]), "rows": Overwrite(output["rows"])},
        **finished(state["run"]["run_id"], output["status"], answer, state["run"]["ask"]),
    }


def _unread_parts(files: Sequence[Subject]) -> list[str]:
    """They may overrule a value that was found. A file of which nothing was read says so in its row."""
    parts = [f"{file['name']}: {file['unread']}" for file in files if "url" in file and "unread" in file]
    more = len(parts) - _NAMED_FILES
    return [*parts[:_NAMED_FILES], f"parts of {more:,} more files"] if more > 1 else parts


def _output(state: TableState, unread: Sequence[str]) -> dict[str, Any]:
    run, plan, subjects = state["run"], state["plan"], state["subjects"]
    language = language_of(settings_of(run).language, run["ask"])
    stops = [entry["stop"] for entry in state["entries"] if "stop" in entry]
    stop = next((note for note in stops if note["kind"] != "judge_failed"), None)
    unreached = say(stop, language) if stop else ""
    # A column that the user's rows already have keeps its place and their spelling.
    own = {key_of(name): name for name in own_columns(subjects)}
    shown_as = {column["name"]: own.get(key_of(column["name"]), column["name"]) for column in plan["columns"]}
    columns = list(dict.fromkeys([*own_columns(subjects), *shown_as.values()]))
    cells: list[dict[str, Cell]] = [{} for _ in subjects]
    for (position, name), filled in latest(state["entries"]).items():
        cells[position][shown_as.get(name, name)] = filled["cell"]
    asked = set(shown_as.values())
    rows = [_row(subject, its, columns, asked, unreached) for subject, its in zip(subjects, cells, strict=True)]
    missing = _missing(rows)
    notes = [
        *stops,
        *missing,
        *plan["notes"],
        *(Note(kind="unreadable", subject=one) for one in unread),
        *_flagged(rows),
    ]
    is_cut_short = bool(stops or missing) or any(note["kind"] == "search_cut_short" for note in notes)
    if stops or any(note["kind"] in ("rows_failed", "search_cut_short") for note in notes):
        notes.append(Note(kind="go_on", detail=f"--follow-up {run['run_id']}"))
    status: Status = "incomplete" if is_cut_short else "complete"
    if not any(row["status"] in ("filled", "excluded") for row in rows) and not stop:
        status = "failed"
    return {
        "title": one_line(run["ask"], 300),
        "language": language,
        "columns": columns,
        "types": {shown_as[column["name"]]: type_of(column) for column in plan["columns"] if type_of(column)},
        "rows": rows,
        "status": status,
        "gaps": list(dict.fromkeys(say(note, language) for note in notes)),
        "usage": summarize(charges_of(state)),
    }


def _row(subject: Subject, filled: Mapping[str, Cell], columns: Sequence[str], asked: set[str], unreached: str) -> Row:
    given, cells = subject.get("given", {}), dict[str, Cell]()
    for name in columns:
        if name in filled:
            cells[name] = filled[name]
        elif name not in asked or as_text(given.get(name)):
            cells[name] = cell_of(given.get(name), (), "given")
        else:
            cells[name] = empty("not_read", unreached if "url" in subject else subject.get("unread", unreached))
    row = Row(row=subject["name"], cells=cells, status="filled", reason="")
    if (condition := filled.get(CONDITION["name"])) and condition["value"] is not None:
        # An exclusion that its passages do not bear out is only reported.
        status = "excluded" if condition["verdict"] in HOLDS else "filled"
        return {**row, "status": status, "reason": condition["value"], "condition": condition}
    worked_on = [cell for cell in cells.values() if cell["verdict"] != "given"]
    for verdict in ("failed", "not_read"):
        if worked_on and all(cell["verdict"] == verdict for cell in worked_on):
            return {**row, "status": verdict, "reason": worked_on[0].get("reason", "")}
    return row


def _missing(rows: Sequence[Row]) -> list[Note]:
    notes = [] if rows else [Note(kind="no_rows")]
    kept = [row for row in rows if row["status"] != "excluded"]
    for verdict in ("failed", "not_read"):
        if names := [row["row"] for row in kept if any(cell["verdict"] == verdict for cell in row["cells"].values())]:
            more = ", …" if len(names) > _NAMED_ROWS else ""
            notes.append(
                Note(kind=f"rows_{verdict}", detail=f"{len(names):,} ({', '.join(names[:_NAMED_ROWS])}{more})")
            )
    return notes


def _flagged(rows: Sequence[Row]) -> list[Note]:
    count = sum(cell["verdict"] in FLAGGED for row in rows for cell in row["cells"].values())
    return [Note(kind="flagged", detail=f"{count:,}")] if count else []
