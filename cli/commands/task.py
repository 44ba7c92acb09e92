"""fanfold task"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.fields import variable
from ...runtime.settings.task import TaskSettings
from ...runtime.text import clean, one_line
from ..exports import export
from ..flags import add_flags, add_json_flag, folder, given, print_json
from ..review import review_plan

if TYPE_CHECKING:
    from ...nodes.task.state import Report
    from ...runtime.graph import Graph
    from ...runtime.storage.runs import RunRecord, Storage

_OPTIONS = ("browser",)
_OPENS_A_PATCH = re.compile(r"^(?=diff --git |\+\+\+ |@@ -)", re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fanfold task (TASK [--files DIR] | --run RUN) [--apply] [--diff | --json] [options]"
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("task", metavar="TASK", nargs="?")
    which.add_argument("--run", metavar="RUN", help="Take a finished run's changes, with no further model call.")
    parser.add_argument("--files", type=folder, metavar="DIR", help="The folder to work on. Also FANFOLD_FILES.")
    parser.add_argument("--apply", action="store_true", help="Write the changes to the folder.")
    parser.add_argument("--diff", action="store_true", help="Print the diff, and nothing else, on stdout.")
    add_json_flag(parser)
    add_flags(parser, "pages", Operator, _OPTIONS)
    add_flags(parser, "settings", TaskSettings, TaskSettings.model_fields)


async def run(args: argparse.Namespace) -> int:
    settings = given(args, TaskSettings.model_fields)
    if args.diff and args.json:
        raise UsageError("Give --diff or --json, not both. The JSON holds the diff.")
    if args.run and (args.files or settings):
        raise UsageError("--run keeps that run's folder and settings. Give it only --apply, --diff or --json.")
    from ...runtime.storage.runs import open_storage
    from ..session import new_record, run_to_the_end

    async with open_storage(Operator.load()) as storage:
        if args.run:
            return await _take_changes(await storage.find(args.run, "task"), storage, args)
        options = {"files": _folder(args), "apply": args.apply, "operator": given(args, _OPTIONS)}
        task = {"task": args.task.encode(errors="replace").decode()}
        return await run_to_the_end(
            new_record("task", one_line(args.task, 200), task, settings, options), storage, args
        )


def build(record: "RunRecord", storage: "Storage") -> "Graph":
    from ...graphs.task import create_task_graph

    options = record["options"]
    return create_task_graph(
        files=options["files"],
        apply=options["apply"],
        operator=Operator.load(**options["operator"]),
        checkpointer=storage.checkpointer,
    )


def deliver(output: dict[str, Any], args: argparse.Namespace) -> int:
    proposed = any(change["state"] == "proposed" for change in output["changes"])
    # So that the whole of stdout can go to `git apply`, nothing in a model's prose may pass for a patch.
    prose = _OPENS_A_PATCH.sub(" ", output["answer"])
    text = f"{prose}\n{output['diff']}" if proposed else prose
    if destination := getattr(args, "output", None):
        _export(output, destination)
    if args.json:
        print_json(output)
    elif getattr(args, "diff", False):
        print(output["answer"], end="", file=sys.stderr)
        _print_exactly(output["diff"])
    elif not destination:
        _print_exactly(text)
    if proposed:
        print(f"Nothing was written. To write it: fanfold task --run {output['run_id']} --apply", file=sys.stderr)
    return int(output["status"] == "failed")


def describe(state: dict[str, Any]) -> Iterator[str]:
    if plan := state.get("plan"):
        yield f"\nPlan{', as reviewed' * (plan['waited'] is not None)} ({plan['seconds']:.1f} s)"
        yield from (f"  - {one_line(_subtask_line(subtask))}" for subtask in plan["subtasks"])
        yield from (f"  over the cap: {one_line(target)}" for target in plan["left_out"])
    for report in sorted(state.get("reports", []), key=lambda report: report["position"]):
        yield from map(clean, _describe_worker(report))
    if synthesis := state.get("synthesis"):
        yield f"\nSynthesis ({synthesis['seconds']:.1f} s)"
        yield indent(clean(synthesis["prompt"]), "  | ", lambda _: True) or "  not called"
    yield f"\n{state.get('answer', '')}".rstrip()


def answer(request: dict[str, Any]) -> dict[str, Any] | None:
    lines = [*map(_subtask_line, request["subtasks"]), *(f"(left out) {target}" for target in request["left_out"])]
    while decision := review_plan(lines, "TARGET: INSTRUCTION"):
        typed = [line.partition(": ") for line in decision["subtasks"]]
        if all(target.strip() and instruction.strip() for target, _, instruction in typed):
            return {**decision, "subtasks": [_typed_subtask(target, instruction) for target, _, instruction in typed]}
        print("Each line needs a target, a colon and a space, and an instruction.", file=sys.stderr)
    return None


async def _take_changes(record: "RunRecord", storage: "Storage", args: argparse.Namespace) -> int:
    from ..session import config_of, output_of, run_to_the_end

    graph, config = build(record, storage), config_of(record)
    state = (await graph.aget_state(config)).values
    output = output_of(record, graph, state)
    if not (args.apply and output["changes"]):
        return deliver(output, args)
    # Back to just after the synthesis, so that only the last node, which calls no model, runs again.
    record["options"]["apply"] = True
    await graph.aupdate_state(config, {"synthesis": state["synthesis"]}, "synthesis")
    return await run_to_the_end(record, storage, args)


def _folder(args: argparse.Namespace) -> str | None:
    """Absolute, so that a resume from anywhere works on the same one."""
    name = args.files or os.environ.get(variable("files"))
    return str(Path(name).expanduser().absolute()) if name else None


def _print_exactly(text: str) -> None:
    """A pipe gets a diff's own bytes. A terminal is spared the control codes that a file may hold."""
    if sys.stdout.isatty():
        print(clean(text), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def _export(output: dict[str, Any], path: Path) -> None:
    if (suffix := path.suffix.lower()) not in (".md", ".json"):
        raise UsageError(f"A task's answer cannot be written as {path.name}. End the name with .md or .json.")
    export({"report": output["answer"]} if suffix == ".md" else output, path)
    print(f"Wrote {path}", file=sys.stderr)


def _subtask_line(subtask: dict[str, Any]) -> str:
    destination = f" -> {subtask['save_as']}" if subtask["save_as"] else ""
    return f"{subtask['target']}{destination}: {subtask['instruction']}"


def _typed_subtask(target: str, instruction: str) -> dict[str, Any]:
    target, _, save_as = target.partition(" -> ")
    return {"target": target, "instruction": instruction, "save_as": save_as or None}


def _describe_worker(report: "Report") -> Iterator[str]:
    from ...nodes.task.ledger import seconds_of
    from ...tools.files import readable_diff

    yield f"\nWorker {report['position']} ({seconds_of(report):.1f} s)"
    yield f"  target: {one_line(report['subtask']['target'])}"
    yield f"  instruction: {one_line(report['subtask']['instruction'])}"
    for attempt in report["attempts"]:
        if attempt["error"]:
            yield f"  failed: {attempt['error']}"
        if attempt["reply"]:
            yield indent(attempt["reply"], "  | ")
    if work := report["work"]:
        yield from (indent(f"{name}: {work[name]}", "  ") for name in ("result", "note") if work[name])
        if work["edit"]:
            yield indent(readable_diff(work["edit"]).rstrip(), "  ")
