"""fanfold runs"""

import argparse
import sys
from datetime import datetime
from typing import TYPE_CHECKING

from ...runtime.settings import Operator
from ..flags import add_json_flag, print_json

if TYPE_CHECKING:
    from ...runtime.storage.runs import Storage

_LISTED = ("run_id", "graph", "status", "created", "title")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    summary = "Delete runs and conversations for good, with what memory took from them."
    delete = parser.add_subparsers(dest="action", metavar="ACTION").add_parser(
        "delete", help=summary, description=summary
    )
    which = delete.add_mutually_exclusive_group(required=True)
    which.add_argument("run_ids", nargs="*", default=[], metavar="RUN")
    which.add_argument(
        "--before", type=_moment, metavar="DATE", help="Those last used before a day such as 2026-01-31."
    )
    which.add_argument("--all", action="store_true", help="Every run and conversation, of every user, and the indexes.")
    which.add_argument("--indexes", action="store_true", help="Only the indexes of folders, which runs rebuild.")


async def run(args: argparse.Namespace) -> int:
    from ...runtime.storage.runs import open_storage

    if args.action == "delete" and args.indexes:
        _delete_indexes()
        return 0
    async with open_storage(Operator.load()) as storage:
        if args.action == "delete":
            return await _delete(storage, args)
        records = await storage.runs()
    if args.json:
        print_json([{key: record[key] for key in _LISTED} for record in records])
        return 0
    for record in records:
        created = datetime.fromisoformat(record["created"]).astimezone()
        print("{run_id}  {when:%Y-%m-%d %H:%M}  {graph:8}  {status:11}  {title}".format(when=created, **record))
    if not records:
        print("No runs yet. Start one with `fanfold research QUESTION`.")
    return 0


async def _delete(storage: "Storage", args: argparse.Namespace) -> int:
    from ..forgetting import delete_runs, last_used

    if args.run_ids:
        chosen, running = [(await storage.find(run_id))["run_id"] for run_id in args.run_ids], []
    else:
        runs = [run for run in await storage.runs() if args.all or await last_used(storage, run) < args.before]
        running = [run["run_id"] for run in runs if run["status"] == "running"]
        chosen = [run["run_id"] for run in runs if run["status"] != "running"]
    deleted = await delete_runs(storage, chosen)
    print(f"Runs deleted: {deleted.runs}. Memories forgotten with them: {deleted.memories}.")
    if args.all and not running:
        _delete_indexes()
        print("Folders that were added to memory stay. `fanfold memory forget --all` removes a user's.")
    if deleted.quoting:
        print("Other runs were built on these, and keep some of their text. To delete those too:")
        print("  fanfold runs delete", *deleted.quoting)
    if running:
        print("Still running in another command, so not deleted:", *running, file=sys.stderr)
        if args.all:
            print("The indexes may be in use, and stay. Run this again afterwards.", file=sys.stderr)
    return 1 if running else 0


def _delete_indexes() -> None:
    from ...tools.documents.index import delete_indexes

    print(f"Indexes deleted: {delete_indexes(Operator.load().home / 'indexes')}.")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a date. Write it like 2026-01-31.") from None
