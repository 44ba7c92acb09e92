"""The command in a process of its own, forked from one that has already imported everything."""

import multiprocessing
import os
import sys
from pathlib import Path

from fanfold.cli.main import main

_PRELOADED = [
    "fanfold.cli.commands.research",
    "fanfold.cli.session",
    "fanfold.graphs.research",
    "fanfold.runtime.storage.sqlite",
    "fanfold.runtime.storage.postgres",
    "genai_prices.data",
    "langchain_openai",
    "openai.resources.chat",
    "tavily",
]


def start(*arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    process = context.Process(target=_command, args=(dict(os.environ), list(map(str, arguments))), daemon=True)
    process.start()
    return process


def _command(environment, arguments):
    os.environ.clear()
    os.environ.update(environment)
    sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (for the life of the process)
    sys.exit(main(arguments))
