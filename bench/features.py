"""Times task, resume, chat, verify and the exports through the library, the command line and the server.

    python bench/features.py DATA

DATA is laid out as for race.py and local_search.py. The model answers at once, so the time is ours and LangGraph's.
It needs the dev extra, for the server, and Chromium, for PDF.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Generator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from langgraph_sdk import get_client
from local_search import write_folder
from loopback import BENCH, FANFOLD, confine_to, free_port, serving, world

from fanfold.cli.exports import export
from fanfold.graphs import create_chat_graph, create_task_graph, create_verify_graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage

Json = dict[str, Any]
SOURCES = 400


class Case(NamedTuple):
    """`inputs` go to the graph one after another, on one thread. `arguments` and `stdin` do the same as a command."""

    label: str
    graph: str
    inputs: list[Json]
    arguments: list[str]
    stdin: str = ""
    context: Json | None = None


def task(files: int) -> Case:
    words = f"Edit {files} files."
    arguments = [words, "--max-subtasks", str(files + 1), "--json"]
    return Case(f"task, {files} files", "task", [{"task": words}], arguments, context={"max_subtasks": files + 1})


def chat(lines: list[str]) -> Case:
    inputs = [{"messages": [{"role": "user", "content": line}]} for line in lines]
    return Case(f"chat, {len(lines)} turns", "chat", inputs, [], "\n".join(lines) + "\n")


def verify(paragraphs: list[list[str]], claims: int) -> Case:
    """Each claim is a sentence of the paragraph that it cites. Nothing is fetched."""
    cited = [(n, sentence.strip()) for n, paragraph in enumerate(paragraphs) for sentence in paragraph]
    cited = [(n, sentence) for n, sentence in cited if not re.search(r"://|www\.", sentence)][:claims]
    report = "\n\n".join(f"{sentence} [{n + 1}]" for n, sentence in cited) + "\n\n"
    report += "\n".join(f"[{n + 1}]: {n // 100}/{n}.md" for n in dict(cited))
    return Case(
        f"verify, {claims:,} claims",
        "verify",
        [{"report": report}],
        ["-", "--offline", "--model", "any", "--json"],
        report,
        {"offline": True, "use_model": True},
    )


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

    async def library(self, inputs: list[Any]) -> None:
        for given in inputs:
            config = {"configurable": {"thread_id": self.thread}}
            self.output = await self.graph.ainvoke(given, config, context=self.case.context)
            if self.output["status"] != "complete":
                sys.exit(f"{self.case.label} fell short: {str(self.output)[:500]}")

    async def command_line(self) -> None:
        self.printed = await command(self.case.graph, *self.case.arguments, stdin=self.case.stdin)

    async def server(self, inputs: list[Any]) -> None:
        for given in inputs:
            await self.client.runs.wait(
                self.thread, self.case.graph, input=given, context=self.case.context, if_not_exists="create"
            )

    async def report(self) -> None:
        label, inputs = self.case.label, self.case.inputs
        await row(label, self.library(inputs), self.command_line(), self.server(inputs))
        if self.case.graph == "task":
            again = command("resume", json.loads(self.printed)["run_id"], "--json")
            await row(f"resume of a finished {label}", self.library([None]), again, self.server([None]))
        for name in ("out.html", "out.docx", "out.pdf") if self.case.graph == "verify" else ():
            shown = command("show", json.loads(self.printed)["run_id"], "-o", name)
            await row(f"export to {name[4:]}, {label[8:]}", asyncio.to_thread(export, self.output, name), shown)


async def row(label: str, *ways: Awaitable[object]) -> None:
    times = [await timed(way) for way in ways]
    print(f"| {label} | {' | '.join([*times, ''][:3])} |", flush=True)


@contextmanager
def dev_server() -> Generator[str]:
    served = json.loads((BENCH.parent / "langgraph.json").read_bytes())
    Path("langgraph.json").write_text(json.dumps({**served, "env": {}}))
    port, quiet = free_port(), subprocess.DEVNULL
    offline = os.environ | {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    run = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", port]
    with serving(run, port, env=offline, stdout=quiet, stderr=quiet) as address:
        yield address


async def measure(cases: list[Case], files: Path, server: str) -> None:
    async with open_storage(Operator.load()) as storage:
        saver = storage.checkpointer
        graphs = {
            "task": create_task_graph(files=files, checkpointer=saver),
            "chat": create_chat_graph(checkpointer=saver, store=storage.store),
            "verify": create_verify_graph(checkpointer=saver),
        }
        for case in cases[::2]:  # The library and the server are timed once their imports are done.
            warm = Trial(case, graphs[case.graph], server)
            await asyncio.gather(warm.library(case.inputs), warm.server(case.inputs))
        print("| Seconds | Library | Command line | Server |\n|---|---|---|---|")
        for case in cases:
            await Trial(case, graphs[case.graph], server).report()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data: Path = parser.parse_args().data.resolve()
    corpus: dict[str, list[str]] = json.loads((data / "hotpotqa" / "hotpotqa_train_corpus.json").read_bytes())
    paragraphs = list(corpus.values())[:SOURCES]
    lines = [" ".join(paragraph[0].split()) for paragraph in paragraphs]
    cases = [
        task(4),
        task(SOURCES),
        chat(lines[:2]),
        chat(lines[:50]),
        verify(paragraphs, 10),
        verify(paragraphs, 1000),
    ]

    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), world(data, "feature_actor.py:play", 1e6) as address:
        files = Path(scratch, "files")
        write_folder(files, [(title, "".join(sentences)) for title, sentences in list(corpus.items())[:SOURCES]])
        confine_to(address)
        os.environ.update(FANFOLD_HOME=f"{scratch}/home", FANFOLD_DOCS=str(files), FANFOLD_FILES=str(files))
        with dev_server() as server:
            asyncio.run(measure(cases, files, server))


if __name__ == "__main__":
    main()
