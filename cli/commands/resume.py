"""fanfold resume"""

import argparse

from ...runtime.settings import Operator
from ..exports import add_output_flag, check_destination
from ..flags import add_json_flag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN")
    add_output_flag(parser)
    add_json_flag(parser)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output)
    from ...runtime.storage import open_storage
    from ..session import run_to_the_end

    async with open_storage(Operator.load()) as storage:
        return await run_to_the_end(await storage.find(args.run_id), storage, args)
