"""fanfold task"""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.fields import variable
from ...runtime.settings.task import TaskSettings
from ...runtime.text import one_line
from ..exports import export
from ..flags import add_flags, add_json_flag, folder, given, print_json
from ..review import review_plan
from ..task_folder import look_at_the_folder as look_at_the_folder
from ..task_folder import undo, ways_on
from ..task_log import describe as describe
from ..task_log import subtask_line

if TYPE_CHECKING:
    from ...runtime.graph import Graph
    from ...runtime.storage.runs import RunRecord, Storage

_OPTIONS = ("browser",)
_WRITING = ("apply", "partial")
_OPENS_A_PATCH = re.compile(r"^(?=diff --git |\+\+\+ |@@ -)", re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "fanfold task (TASK [--files DIR] | --run RUN [--retry | --undo]) [--apply] [--partial] [--diff | --json] "
        "[options]"
    )
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("task", metavar="TASK", nargs="?")
    which.add_argument("--run", metavar="RUN", help="Take a finished run's changes, with no further model call.")
    parser.add_argument("--files", type=folder, metavar="DIR", help="The folder to work on. Also FANFOLD_FILES.")
    parser.add_argument("--apply", action="store_true", help="Write the changes to the folder: all of them, or none.")
    parser.add_argument("--partial", action="store_true", help="Plan, write or undo a part if the whole cannot be.")
    parser.add_argument("--undo", action="store_true", help="With --run: restore the files that it wrote.")
    parser.add_argument("--diff", action="store_true", help="Print the diff, and nothing else, on stdout.")
    add_json_flag(parser)
    add_flags(parser, "pages", Operator, _OPTIONS)
    add_flags(parser, "settings", TaskSettings, TaskSettings.model_fields)


async def run(args: argparse.Namespace) -> int:
    settings = given(args, TaskSettings.model_fields)
    if args.diff and args.json:
        raise UsageError("Give --diff or --json, not both. The JSON holds the diff.")
    if args.undo and (not args.run or args.apply or args.diff or settings):
        raise UsageError("--undo goes with --run RUN, and besides that only with --partial or --json.")
    if args.run and (args.files or (settings and not settings.get("retry"))):
        raise UsageError("--run keeps that run's folder, and its settings too unless you give --retry.")
    from ...runtime.storage.runs import open_storage
    from ..session import new_record, run_to_the_end

    async with open_storage(Operator.load()) as storage:
        if args.run:
            step = _undo if args.undo else _retry if settings else _take_changes
            return await step(await storage.find(args.run, "task"), storage, args)
        options = {"files": _folder(args), "operator": given(args, _OPTIONS), **given(args, _WRITING)}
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
        partial=options.get("partial", False),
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
        print(_visible(output["answer"]), end="", file=sys.stderr)
        _print_exactly(output["diff"])
    elif not destination:
        _print_exactly(text)
    for line in ways_on(output):
        print(line, file=sys.stderr)
    return int(output["status"] == "failed" or output.get("written") == "none")


def answer(request: dict[str, Any]) -> dict[str, Any] | None:
    lines = [*map(subtask_line, request["subtasks"]), *(f"(left out) {target}" for target in request["left_out"])]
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
    if not args.apply:
        return deliver({**output, "written": None} if output.get("written") == "none" else output, args)
    # Back to just after the synthesis, so that only the last node, which calls no model, runs again.
    record["options"] |= given(args, _WRITING)
    await graph.aupdate_state(config, {"synthesis": state["synthesis"]}, "synthesis")
    return await run_to_the_end(record, storage, args)


async def _retry(earlier: "RunRecord", storage: "Storage", args: argparse.Namespace) -> int:
    """It is a run of its own, which starts from a copy of the earlier one's state."""
    from ..session import check_connections, config_of, new_record, output_of, run_to_the_end

    check_connections(earlier)
    settings = earlier["settings"] | given(args, TaskSettings.model_fields)
    record = new_record(
        "task", earlier["title"], earlier["input"], settings, earlier["options"] | given(args, _WRITING)
    )
    graph = build(record, storage)
    state = (await graph.aget_state(config_of(earlier))).values
    output_of(earlier, graph, state)
    copied = {key: state[key] for key in ("run", "plan", "reports", "synthesis", "status")}
    await graph.aupdate_state({"configurable": {"thread_id": record["run_id"]}}, copied, "deliver")
    return await run_to_the_end(record, storage, args)


async def _undo(record: "RunRecord", storage: "Storage", args: argparse.Namespace) -> int:
    from ...runtime.workers.loop import to_the_end
    from ..session import config_of

    graph, config = build(record, storage), config_of(record)
    async with storage.claim(record["run_id"]):
        state = (await graph.aget_state(config)).values
        output, code = await to_the_end(lambda: undo(record, state, args.partial))
        if output:
            await graph.aupdate_state(config, output, "deliver")
            record["status"] = output["status"]
            await storage.save(record)
    if args.json:
        print_json({key: (state | output).get(key) for key in graph.output_channels})
    return code


def _folder(args: argparse.Namespace) -> str | None:
    """Absolute, so that a resume from anywhere works on the same one."""
    name = args.files or os.environ.get(variable("files"))
    return str(Path(name).expanduser().absolute()) if name else None


def _print_exactly(text: str) -> None:
    """A pipe gets a diff's own bytes. A terminal is shown the control codes that a file may hold."""
    if sys.stdout.isatty():
        print(_visible(text), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def _visible(text: str) -> str:
    from ...tools.files import visible

    return visible(text)


def _export(output: dict[str, Any], path: Path) -> None:
    if (suffix := path.suffix.lower()) not in (".md", ".json"):
        raise UsageError(f"A task's answer cannot be written as {path.name}. End the name with .md or .json.")
    export({"report": output["answer"]} if suffix == ".md" else output, path)
    print(f"Wrote {path}", file=sys.stderr)


def _typed_subtask(target: str, instruction: str) -> dict[str, Any]:
    target, _, save_as = target.partition(" -> ")
    return {"target": target, "instruction": instruction, "save_as": save_as or None}
