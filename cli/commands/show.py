"""fanfold show"""

import argparse
import sys
from collections import Counter

from ...runtime.settings import Operator
from ..exports import ALL_FORMATS, add_output_flag, check_destination, formats_of
from ..flags import add_json_flag
from ..main import command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN")
    add_output_flag(parser, ALL_FORMATS)
    add_json_flag(parser)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output, ALL_FORMATS)
    from ...runtime.storage.runs import open_storage
    from ...runtime.usage import usage_line
    from ..overwrite import protect_inputs
    from ..session import config_of, output_of

    async with open_storage(Operator.load()) as storage:
        record = await storage.find(args.run_id)
        check_destination(args.output, formats_of(record["graph"]))
        protect_inputs(args.output, record["options"])
        module = command(record["graph"])
        graph = module.build(record, storage)
        snapshot = await graph.aget_state(config_of(record))
    state = snapshot.values
    # What a run did to the user's files is read from the files, since a kill leaves it no time to say.
    if (look := getattr(module, "look_at_the_folder", None)) and (found := look(record, state)):
        print(found, file=sys.stderr if args.json else sys.stdout)
    if args.json or args.output:
        module.deliver(output_of(record, graph, state), args)
        return 0
    print(f"{record['graph']} {record['run_id']} ({record['status']}): {record['title']}")
    print(*module.describe(state), sep="\n")
    if left := Counter[str](snapshot.next):
        print("\nNot finished:", ", ".join(f"{count} × {step}" for step, count in left.items()))
        if record["status"] != "running":
            print(f"Resume with: fanfold resume {record['run_id']}")
    elif state.get("status"):
        print("\nUsage")
        for role, usage in [*state["usage"]["by_role"].items(), ("all", state["usage"])]:
            print(f"  {role}: {usage_line(usage)}")
    return 0
