"""fanfold table"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.table import TableSettings
from ...runtime.text import one_line
from ..exports import TABLE_FORMATS, add_output_flag, check_destination, export
from ..flags import SOURCE_OPTIONS, add_flags, add_json_flag, given, operator_of, print_json, source_options
from ..schema_file import read_schema

if TYPE_CHECKING:
    from ...runtime.graph import Graph
    from ...runtime.storage.runs import RunRecord, Storage

_SETTINGS = [name for name in TableSettings.model_fields if name not in ("follow_up", "words", "style")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "fanfold table ASK [--docs DIR]... [--rows FILE] [--columns a,b,c | --schema FILE] [-o FILE] [--json] [options]"
    )
    parser.add_argument("ask", metavar="ASK", nargs="?", help="What the table is to show, in quotes.")
    parser.add_argument(
        "--rows", type=Path, metavar="FILE", help="A CSV or XLSX file of rows to research. Unset: a row for each file."
    )
    columns = parser.add_mutually_exclusive_group()
    columns.add_argument(
        "--columns",
        action="append",
        metavar="a,b,c",
        help="Each is NAME[:TYPE][:DESCRIPTION]. Types: text, number, integer, boolean, date, list. Repeatable.",
    )
    columns.add_argument("--schema", type=Path, metavar="FILE", help="The JSON Schema of one row.")
    parser.add_argument(
        "--follow-up",
        dest="earlier_run",
        metavar="RUN",
        help="Start from an earlier run, and pay only for the cells that are new, changed or missing.",
    )
    add_output_flag(parser, TABLE_FORMATS)
    add_json_flag(parser)
    add_flags(parser, "sources", Operator, SOURCE_OPTIONS)
    add_flags(parser, "settings", TableSettings, _SETTINGS)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output, TABLE_FORMATS)
    from ...nodes.table.columns import split_columns
    from ...runtime.storage.runs import open_storage
    from ..session import new_record, run_to_the_end

    if not (args.ask or args.earlier_run):
        raise UsageError('Say what the table is to show, as in: fanfold table "Terms of each lease" --docs leases')
    table: dict[str, Any] = {"ask": (args.ask or "").encode(errors="replace").decode()}
    if args.columns:
        table["columns"] = [column for listed in args.columns for column in split_columns(listed)]
    if args.schema:
        table["schema"] = read_schema(args.schema)
    options = source_options(args) | {"rows": args.rows and str(args.rows.absolute())}
    record = new_record("table", one_line(table["ask"], 200), table, given(args, _SETTINGS), options)
    async with open_storage(Operator.load()) as storage:
        if args.earlier_run:
            await _carry_over(await storage.find(args.earlier_run, "table"), record, storage, args)
        if rows := record["options"]["rows"]:
            table["rows"], table["rows_notes"] = _rows_in(Path(rows))
        record["options"]["inputs"] = [rows, args.schema and str(args.schema.absolute())]
        return await run_to_the_end(record, storage, args)


def build(record: "RunRecord", storage: "Storage") -> "Graph":
    from ...graphs.table import create_table_graph

    return create_table_graph(operator=operator_of(record["options"]), checkpointer=storage.checkpointer)


def deliver(output: dict[str, Any], args: argparse.Namespace) -> int:
    if args.output:
        export(output, args.output)
        print(*output["gaps"], f"Wrote {len(output['rows']):,} rows to {args.output}", sep="\n", file=sys.stderr)
    if args.json:
        print_json(output)
    elif not args.output:
        print(output["messages"][-1].text, end="")
    return int(output["status"] == "failed")


def describe(state: dict[str, Any]) -> Iterator[str]:
    from ...nodes.table.columns import list_columns
    from ...nodes.table.ledger import latest

    if plan := state.get("plan"):
        yield "\nColumns"
        yield from (f"  {line}" for line in list_columns(plan["columns"]).splitlines())
        yield from (f"Searched for rows: {query}" for query in plan["queries"])
        done = {row for row, _ in latest(state["entries"])} if "wave" in state else ()
        yield f"\n{len(done):,} of {len(state['subjects']):,} rows have cells. Estimate: {plan['estimate'] or 'none'}"
    if state.get("status"):
        yield f"\n{state['messages'][-1].text}".rstrip()


def _rows_in(path: Path) -> tuple[list[dict[str, str]], list[str]]:
    from ...tools.documents import Unreadable
    from ...tools.documents.rows_file import read_rows

    notes: list[str] = []
    try:
        return read_rows(path, notes.append), notes
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UsageError(f"The rows in {path} cannot be read: {cause}.") from None


async def _carry_over(earlier: "RunRecord", record: "RunRecord", storage: "Storage", args: argparse.Namespace) -> None:
    """Each run has a thread of its own, so a follow-up starts from a copy of the earlier one's state."""
    from ..session import config_of

    inherited = {name: value for name, value in earlier["settings"].items() if name != "yes"}
    record["settings"] = {**inherited, **record["settings"], "follow_up": True}
    chosen = [*given(args, SOURCE_OPTIONS), *(["rows"] if args.rows else [])]
    record["options"] = earlier["options"] | {name: record["options"][name] for name in chosen}
    record["title"] = record["title"] or earlier["title"]
    graph = build(record, storage)
    state = (await graph.aget_state(config_of(earlier))).values
    copied = {key: state[key] for key in ("run", "plan", "subjects", "entries") if key in state}
    await graph.aupdate_state({"configurable": {"thread_id": record["run_id"]}}, copied, "assemble")
