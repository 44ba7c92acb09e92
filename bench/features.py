"""Times each feature, small and large, through the library, the command line and the server.

    python bench/features.py DATA [research] [table] [task] [chat] [verify] [memory]

DATA is laid out as for race.py and local_search.py. The model answers at once, so the time is ours and LangGraph's.
It needs the dev extra, for the server, and Chromium, for PDF.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Generator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from contestant import get
from feature_cases import Case, Json, chat, memory_add, research, table, task, verify
from langgraph_sdk import get_client
from local_search import write_folder
from loopback import BENCH, FANFOLD, confine_to, free_port, serving, world

from fanfold import graphs
from fanfold.cli.exports import export
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import Storage, open_storage

SOURCES = 400
MEMORIES = (20, 2_000, 20_000)
FOLDER = "files"


async def timed(work: Awaitable[object]) -> str:
    started = time.perf_counter()
    await work
    return f"{time.perf_counter() - started:.2f}"


async def command(*arguments: str, stdin: str = "") -> str:
    run = [*FANFOLD, *arguments]
    done = await asyncio.to_thread(subprocess.run, run, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


class Trial:
    """One case, through each of the three ways in."""

    def __init__(self, case: Case, graph: Any, server: str) -> None:
        self.case, self.graph, self.client = case, graph, get_client(url=server, api_key=None)
        self.thread, self.output, self.printed = str(uuid4()), Json(), ""
        get(f"{os.environ['FANFOLD_TAVILY_URL']}/job?{case.job}")

    async def library(self, inputs: list[Any]) -> None:
        for given in inputs:
            config = {"configurable": {"thread_id": self.thread, "user_id": "default"}}
            self.output = self._complete(await self.graph.ainvoke(given, config, context=self.case.context))

    async def command_line(self) -> None:
        self.printed = await command(*self.case.command, stdin=self.case.stdin)

    async def server(self, inputs: list[Any]) -> None:
        for given in inputs:
            options: Json = {"input": given, "context": self.case.context, "if_not_exists": "create"}
            self._complete(await self.client.runs.wait(self.thread, self.case.graph, **options))

    async def report(self) -> None:
        label, inputs = self.case.label, self.case.inputs
        await row(label, self.library(inputs), self.command_line(), self.server(inputs))
        if self.case.graph == "task":
            again = command("resume", json.loads(self.printed)["run_id"], "--json")
            await row(f"resume of a finished {label}", self.library([None]), again, self.server([None]))
        for kind in {"verify": ("html", "docx", "pdf"), "table": ("xlsx",)}.get(self.case.graph, ()):
            shown = command("show", json.loads(self.printed)["run_id"], "-o", f"out.{kind}")
            exported = asyncio.to_thread(export, self.output, f"out.{kind}")
            await row(f"export to {kind}, {label.partition(', ')[2]}", exported, shown)

    def _complete(self, output: Any) -> Json:
        if output["status"] != "complete" or any(helper["error"] for helper in output.get("worker_results", ())):
            sys.exit(f"{self.case.label} fell short: {output.get('gaps') or output}"[:1000])
        return output


async def row(label: str, *ways: Awaitable[object]) -> None:
    times = [await timed(way) for way in ways]
    print(f"| {label} | {' | '.join([*times, ''][:3])} |", flush=True)


@contextmanager
def dev_server(home: Path) -> Generator[str]:
    served = json.loads((BENCH.parent / "langgraph.json").read_bytes())
    Path("langgraph.json").write_text(json.dumps({**served, "env": {}}))
    port, quiet = free_port(), subprocess.DEVNULL
    own = {"FANFOLD_HOME": str(home), "LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    run = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", port]
    with serving(run, port, env=os.environ | own, stdout=quiet, stderr=quiet) as address:
        yield address


def graph_for(case: Case, operator: Operator, storage: Storage) -> Any:
    more = {"task": {"files": operator.docs[0]}, "chat": {"store": storage.store}}.get(case.graph, {})
    return getattr(graphs, f"create_{case.graph}_graph")(operator=operator, checkpointer=storage.checkpointer, **more)


async def measure(warm_up: list[Case], cases: list[Case], operator: Operator, server: str) -> None:
    async with open_storage(operator) as storage:
        for case in warm_up:  # The library and the server are timed once their imports are done.
            warm = Trial(case, graph_for(case, operator, storage), server)
            await asyncio.gather(warm.library(case.inputs), warm.server(case.inputs))
        for case in cases:
            await Trial(case, graph_for(case, operator, storage), server).report()


def measure_on(documents: list[tuple[str, str]], warm_up: list[Case], cases: list[Case]) -> None:
    """Each way in has a home of its own, so that none finds the others' work done."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_folder(files := Path(scratch, FOLDER), documents)
        os.environ.update(FANFOLD_HOME=f"{scratch}/command", FANFOLD_DOCS=str(files), FANFOLD_FILES=str(files))
        with dev_server(Path(scratch, "server")) as server:
            asyncio.run(measure(warm_up, cases, Operator.load(home=Path(scratch, "library")), server))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("features", nargs="*", default=["research", "table", "task", "chat", "verify", "memory"])
    arguments = parser.parse_args()
    data: Path = arguments.data.resolve()
    corpus: dict[str, list[str]] = json.loads((data / "hotpotqa" / "hotpotqa_train_corpus.json").read_bytes())
    paragraphs = list(corpus.values())[:SOURCES]
    lines = [" ".join(paragraph[0].split()) for paragraph in paragraphs]
    small_and_large = [
        (research("1 topic", "1"), research("2 rounds of 5", "5,5")),
        (table(10, "0/?.md"), table(SOURCES, "*.md")),
        (task(4), task(SOURCES)),
        (chat("chat, 2 turns", lines[:2]), chat("chat, 50 turns", lines[:50])),
        (verify(paragraphs, 10), verify(paragraphs, 1000)),
    ]
    pairs = [pair for pair in small_and_large if pair[0].graph in arguments.features]
    # Two short sentences make one passage, and so one memory.
    short, draw = [one for sentences in corpus.values() for one in sentences if len(one) < 170], random.Random(0)
    notes = [("", " ".join(draw.sample(short, 2))) for _ in range(max(MEMORIES))]
    unremembered = chat("", lines[:1])._replace(context={"memory_mode": False})

    with world(data, "feature_actor.py:play", 1e6) as address:
        confine_to(address)
        os.environ["FANFOLD_WEB"] = "tavily"
        print("| Seconds | Library | Command line | Server |\n|---|---|---|---|")
        if pairs:
            documents = [(title, "".join(sentences)) for title, sentences in list(corpus.items())[:SOURCES]]
            measure_on(documents, [small for small, _ in pairs], [case for pair in pairs for case in pair])
        for count in MEMORIES if "memory" in arguments.features else ():
            first_turn = chat(f"chat, a first turn with {count:,} memories", lines[:1])
            measure_on(notes[:count], [unremembered], [memory_add(count, FOLDER), first_turn])


if __name__ == "__main__":
    main()
