"""The first node: check the request, the columns, the rows, the models and the sources before anything is spent."""

import asyncio
from typing import Any

from langgraph.types import Overwrite

from ...runtime.budget import budget_left
from ...runtime.errors import UsageError
from ...runtime.events import step_started
from ...runtime.meter import Meter
from ...runtime.settings.table import TableSettings
from ...tools.sources.attached import read_attachments
from ..earlier_turns import earlier_turns
from ..request import read_request, unless_stale
from ..research.sources import open_sources, scope_of, with_urls_of
from ..runs import new_run
from ..steps import Note
from .columns import columns_in, columns_of, key_of
from .files import file_subjects
from .given import blank_columns, given_notes, given_subjects, own_columns
from .resources import TableResources
from .schemas import load_schema
from .state import Column, Plan, Run, TableOutput, TableState, input_in


async def start(state: TableState, resources: TableResources) -> dict[str, Any]:
    new = await new_run(resources, TableSettings, TableSettings.roles())
    earlier = state.get("plan") if new.settings.follow_up else None
    given = unless_stale(state.get("ask"), state["messages"])
    is_asked = given or (state["messages"] and state["messages"][-1].type == "human")
    ask = state["run"]["ask"] if earlier and not is_asked else read_request("ask", given, state["messages"])
    conversation = [] if given else state["messages"]
    turns = earlier_turns(conversation, scope_of(new.settings))
    settings, columns, rows = (
        with_urls_of(ask, new.settings, turns),
        _columns(state, resources),
        input_in(state["rows"]),
    )
    subjects = [] if rows is None else given_subjects(rows)
    step_started("opening the sources")
    attached = await asyncio.to_thread(read_attachments, conversation)
    meter = Meter(budget_left(settings, new.started, []))
    coverage = await open_sources(new.run_id, settings, resources, meter, attached)
    by_files = (resources.folders or attached.documents) and not settings.find_rows
    plan = Plan(
        columns=columns or blank_columns(subjects),
        proposed=False,
        rows_from="given" if subjects else "files" if by_files else "search",
        pattern=settings.pattern or "",
        searchable=[part.summary for part in coverage],
        searching=True,
        rounds=0,
        queries=[],
        traces=[],
        notes=[
            *given_notes(state.get("rows_notes")),
            *(Note(kind="unreadable", subject=problem) for part in coverage for problem in part.unreadable),
        ],
        charges=[],
        estimate="",
        asked_at=0,
        waited=0,
    )
    if plan["pattern"] and plan["rows_from"] != "files":
        raise UsageError("`pattern` picks the files that become rows, and these rows are not files. Leave it out.")
    files = await asyncio.to_thread(file_subjects, resources.folders, attached.documents, plan["pattern"])
    if plan["pattern"] and not files:
        raise UsageError(f"No file matches {plan['pattern']}. Give a pattern such as *.pdf or contracts/*.")
    if earlier:
        # What the user gave stands until they give something else. What the lead chose stands for the same request.
        same_ask = ask == state["run"]["ask"]
        if not columns and (same_ask or not earlier["proposed"]):
            known = {*own_columns(state["subjects"]), *(column["name"] for column in earlier["columns"])}
            added = [column for column in plan["columns"] if key_of(column["name"]) not in map(key_of, known)]
            plan["columns"], plan["proposed"] = [*earlier["columns"], *added], earlier["proposed"]
        if not subjects and (same_ask or earlier["rows_from"] == "given"):
            plan = _with_earlier_rows(plan, earlier)
            subjects = [] if earlier["rows_from"] == "files" else state["subjects"]
    new.announce(ask)
    run = Run(run_id=new.run_id, ask=ask, settings=settings.stored(), started=new.started, earlier_turns=turns)
    return {
        **new.blank(TableOutput),
        **dict.fromkeys(("ask", "schema", "rows_notes")),
        **{"columns": Overwrite([]), "rows": Overwrite([]), "run": run, "plan": plan},
        "attachments": Overwrite(attached.documents),
        "subjects": Overwrite(files if plan["rows_from"] == "files" else subjects),
        **({} if earlier else {"entries": Overwrite([])}),
    }


def _columns(state: TableState, resources: TableResources) -> list[Column]:
    listed, schema = input_in(state["columns"]), state.get("schema")
    if listed and schema:
        raise UsageError("Both `columns` and `schema` say what the columns are. Give one of them.")
    if listed:
        return columns_of(listed)
    schema = resources.schema if schema is None else load_schema(schema)
    return [] if schema is None else columns_in(dict(schema))


def _with_earlier_rows(plan: Plan, earlier: Plan) -> Plan:
    """A search for rows goes on only if it was cut short, or if `recheck` finds that its sources have changed."""
    if earlier["rows_from"] == "files":
        return {**plan, "pattern": plan["pattern"] or earlier["pattern"]}
    plan = {**plan, "rows_from": earlier["rows_from"], "traces": earlier.get("traces", [])}
    notes = [note for note in earlier["notes"] if note["kind"] in ("rows_found", "coverage", "own_rows")]
    if notes:
        return {**plan, "searching": False, "notes": [*plan["notes"], *notes]}
    return plan
