"""fanfold research"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.settings import Operator
from ...runtime.settings.research import ResearchSettings
from ...runtime.text import one_line
from ..exports import add_output_flag, check_destination, export
from ..flags import SOURCE_OPTIONS, add_flags, add_json_flag, as_json, given, operator_of, print_json, source_options
from ..review import answer_questions, review_plan
from ..schema_file import read_schema

if TYPE_CHECKING:
    from ...nodes.research.state import Entry
    from ...runtime.graph import Graph
    from ...runtime.storage.runs import RunRecord, Storage

_SETTINGS = [name for name in ResearchSettings.model_fields if name != "follow_up"]
_NOT_INHERITED = ("outline", "words", "review_plan", "clarify")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fanfold research QUESTION [--docs DIR]... [--web NAME] [--model NAME] [-o FILE] [--json] [options]"
    parser.add_argument("question", metavar="QUESTION", help="In quotes, or - for standard input.")
    parser.add_argument(
        "--follow-up",
        dest="earlier_run",
        metavar="RUN",
        help="Reuse the findings, sources and settings of an earlier run.",
    )
    parser.add_argument("--schema", type=Path, metavar="FILE", help="A JSON Schema: also give the answer as data.")
    add_output_flag(parser)
    add_json_flag(parser)
    add_flags(parser, "sources", Operator, SOURCE_OPTIONS)
    add_flags(parser, "settings", ResearchSettings, _SETTINGS)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output)
    from ...runtime.storage.runs import open_storage
    from ..session import new_record, run_to_the_end

    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if args.question == "-" else args.question
    question = {"question": text.encode(errors="replace").decode()}
    record = new_record("research", one_line(text, 200), question, given(args, _SETTINGS), source_options(args))
    async with open_storage(Operator.load()) as storage:
        if args.earlier_run:
            await _carry_over(await storage.find(args.earlier_run, "research"), record, storage, args)
        schema = {"schema": read_schema(args.schema), "inputs": [str(args.schema.absolute())]} if args.schema else {}
        record["options"] = {
            name: record["options"][name] for name in record["options"] if name in SOURCE_OPTIONS
        } | schema
        return await run_to_the_end(record, storage, args)


def build(record: "RunRecord", storage: "Storage") -> "Graph":
    from ...graphs.research import create_research_graph

    operator, schema = operator_of(record["options"]), record["options"].get("schema")
    return create_research_graph(
        schema=schema, operator=operator, checkpointer=storage.checkpointer, require_model=False
    )


def deliver(output: dict[str, Any], args: argparse.Namespace) -> int:
    if args.output:
        export(output, args.output, passages=args.passages)
        print(f"Wrote {args.output}", file=sys.stderr)
    if args.json:
        print_json(output)
    elif not args.output:
        print(output["report"], end="")
        if output.get("answer") is not None:
            print(f"\n```json\n{as_json(output['answer'])}\n```")
    return int(output["status"] == "no_evidence")


def describe(state: dict[str, Any]) -> Iterator[str]:
    from ...nodes.research.journal import Journal

    if state.get("journal"):
        for entry in sorted(Journal(state["journal"]).entries, key=lambda entry: entry["started"]):
            yield from _describe_entry(entry)
    yield f"\n{state.get('report', '')}".rstrip()


def answer(request: dict[str, Any]) -> dict[str, Any] | None:
    """The user's answer to the lead, or their review of its plan. None if nobody is there to give one."""
    if request["type"] == "clarification":
        return answer_questions(request["questions"])
    planned = {str(number): subtask for number, subtask in enumerate(request["subtasks"], 1)}
    lines = [f"{number}. {subtask['objective']}" for number, subtask in planned.items()]
    decision = review_plan(lines, "A new subtask, or the numbers of those to keep")
    return decision and {**decision, "subtasks": [s for line in decision["subtasks"] for s in _meant(line, planned)]}


def _meant(line: str, planned: dict[str, Any]) -> list[Any]:
    numbers = line.replace(",", " ").replace(".", " ").split()
    return [planned[number] for number in numbers] if set(numbers) <= set(planned) else [line]


async def _carry_over(earlier: "RunRecord", record: "RunRecord", storage: "Storage", args: argparse.Namespace) -> None:
    """Each run has a thread of its own, so a follow-up starts from a copy of the earlier journal."""
    from ..session import config_of

    inherited = {name: value for name, value in earlier["settings"].items() if name not in _NOT_INHERITED}
    record["settings"] = {**inherited, **record["settings"], "follow_up": True}
    record["options"] = earlier["options"] | {name: record["options"][name] for name in given(args, SOURCE_OPTIONS)}
    graph = build(record, storage)
    journal = (await graph.aget_state(config_of(earlier))).values["journal"]
    await graph.aupdate_state({"configurable": {"thread_id": record["run_id"]}}, {"journal": journal}, "citation")


def _describe_entry(entry: "Entry") -> Iterator[str]:
    from ...nodes.phrases import english

    if entry["type"] == "plan":
        reviewed = ", as reviewed" if entry["reviewed"] else ""
        yield f"\nPlan for round {entry['round']}{reviewed} ({entry['seconds']:.1f} s)"
        yield from (f"  - {one_line(subtask['objective'])}" for subtask in entry["subtasks"])
        yield from (f"  over the cap: {one_line(objective)}" for objective in entry["over_cap"])
    elif entry["type"] == "subagent":
        yield f"\nSubagent {entry['round']}.{entry['position']} ({entry['seconds']:.1f} s)"
        yield f"  objective: {one_line(entry['subtask']['objective'])}"
        if hints := one_line(entry["subtask"]["where_to_look"]):
            yield f"  hints: {hints}"
        for call in entry["calls"]:
            outcome = "; ".join([f"passages: {call['passages']}", *call["errors"]])
            yield f"  {call['tool']}: {call['input']} ({outcome})"
        for finding in entry["findings"]:
            yield f"  found: {finding['statement']} <{one_line(finding['passages'][0]['url'])}>"
        if note := entry["note"]:
            yield f"  note: {english({**note, 'subject': 'this'})}"
    elif entry["type"] == "answer":
        yield from ("\nAsked", *(f"  - {question}" for question in entry["questions"]))
        yield f"  answer: {one_line(entry['answer'])}"
    elif entry["type"] != "run":
        yield f"\n{entry['type'].capitalize()} ({entry['seconds']:.1f} s)"
