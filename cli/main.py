"""The `fanfold` command. Only the chosen command's module is imported, so that `--help` is instant."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

from ..runtime.errors import CallFailed, FatalError, UsageError

COMMANDS = {
    "research": "answer a question with a cited report",
    "task": "split a task among parallel workers and combine their results",
    "table": "fill in a table, with a row for each file or thing and a quote for each cell",
    "chat": "talk to an assistant that remembers, and researches in the background",
    "verify": "check each claim of a cited Markdown report against its sources",
    "runs": "list or delete the stored runs",
    "show": "print a run's plan, workers and answer",
    "resume": "finish a run that was interrupted",
    "memory": "list or forget what chat remembers",
    "doctor": "check the model, search, documents and storage",
}


class _Version(argparse.Action):
    """Looked up only when asked for, since importlib.metadata is slow to import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("fanfold", import_module("importlib.metadata").version("fanfold"))
        parser.exit()


def command(name: str) -> ModuleType:
    """A command's module has `add_arguments(parser)` and `async def run(args)`, which returns the exit code."""
    return import_module(f".commands.{name}", __package__)


def main(argv: Sequence[str] | None = None) -> int:
    # At the default of 700, a quarter of the start-up goes on looking for garbage among modules being imported.
    gc.set_threshold(500_000)
    # Python would otherwise spend half a second on taking those modules apart before the process ends.
    atexit.register(gc.freeze)
    words = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(
        prog="fanfold", description="Fan work out to parallel workers and fold it into one answer that can be checked."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if words[:1] == [name]:
            command(name).add_arguments(subparser)
    return _run(parser.parse_args(words))


def event_loop() -> Any:
    """psycopg refuses Windows' default loop. The other kind cannot start a browser, so it is used only when needed."""
    import asyncio

    return asyncio.SelectorEventLoop if sys.platform == "win32" and os.environ.get("FANFOLD_DATABASE_URL") else None


def _run(args: argparse.Namespace) -> int:
    from .interruption import INTERRUPTED, run_until_interrupted

    try:
        code = run_until_interrupted(command(args.command).run(args), event_loop())
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        # A reader that left early, as `head` does, must not turn a failed check into a pass.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits.
        return 141
    except (UsageError, FatalError, CallFailed, OSError) as error:
        # LangGraph notes which of its tasks raised, which tells a user nothing.
        notes = [note for note in getattr(error, "__notes__", ()) if not note.startswith("During task")]
        print(f"fanfold: {error}", *notes, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED
