"""fanfold resume"""

import argparse

from ...runtime.settings import Operator
from ...runtime.settings.corrections import is_correctable
from ...runtime.settings.research import ResearchSettings
from ...runtime.settings.table import TableSettings
from ...runtime.settings.task import TaskSettings
from ..exports import ALL_FORMATS, add_output_flag, check_destination, formats_of
from ..flags import add_flags, add_json_flag, given

_RESEARCH = [name for name in ResearchSettings.model_fields if is_correctable(name)]
_TASK = [name for name in TaskSettings.model_fields if is_correctable(name) and name not in _RESEARCH]
_TABLE = [name for name in TableSettings.model_fields if is_correctable(name) and name not in _RESEARCH]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", metavar="RUN")
    parser.add_argument("--yes", action="store_true", default=argparse.SUPPRESS, help="Agree to the run's cost.")
    add_output_flag(parser, ALL_FORMATS)
    add_json_flag(parser)
    add_flags(parser, "corrections to the run's models", ResearchSettings, _RESEARCH)
    add_flags(parser, "corrections to a task's models", TaskSettings, _TASK)
    add_flags(parser, "corrections to a table's models", TableSettings, _TABLE)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output, ALL_FORMATS)
    from ...runtime.storage.runs import open_storage
    from ..session import run_to_the_end

    async with open_storage(Operator.load()) as storage:
        record = await storage.find(args.run_id)
        check_destination(args.output, formats_of(record["graph"]))
        record["settings"] |= given(args, ["yes", *_RESEARCH, *_TASK, *_TABLE])
        return await run_to_the_end(record, storage, args)
