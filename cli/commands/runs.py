"""fanfold runs"""

import argparse
from datetime import datetime

from ...runtime.settings import Operator
from ..flags import add_json_flag, print_json

_LISTED = ("run_id", "graph", "status", "created", "title")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


async def run(args: argparse.Namespace) -> int:
    from ...runtime.storage.runs import open_storage

    async with open_storage(Operator.load()) as storage:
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
