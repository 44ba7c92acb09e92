"""What fanfold itself costs: CPU, many runs at once, stored bytes, start-up and the install.

    python bench/overhead.py DATA [cpu] [crowd] [stored] [startup] [install]

DATA is as for race.py, and so are the job and the simulated provider.
"""

import argparse
import asyncio
import random
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from actor import reply
from contestant import get
from corpus import Corpus
from loopback import BENCH, FANFOLD, confine_to, environment, world
from script import Job, Topic

from fanfold.graphs import create_research_graph
from fanfold.runtime.graph import Graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage
from fanfold.testing import ScriptedModel
from fanfold.tools import Page, Scope, Source

CROWD = 50
REPEATS = 25


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file() and not file.is_symlink()) / 1e6


async def research(graph: Graph, question: str, thread: object) -> float:
    started = time.perf_counter()
    result = await graph.ainvoke({"question": question}, {"configurable": {"thread_id": str(thread)}})
    if result["status"] != "complete":
        raise RuntimeError(result["gaps"])
    return time.perf_counter() - started


async def cpu(data: Path, scratch: Path) -> None:
    with world(data, speed=1000) as address:
        confine_to(address)
        async with open_storage(Operator(home=scratch)) as storage:
            for name, saver in (("no checkpointer", None), ("SQLite", storage.checkpointer)):
                graph, spent = create_research_graph(checkpointer=saver), list[float]()
                for seed in range(21):
                    question, started = get(f"{address}/job?seed={seed}")["question"], time.process_time()
                    await research(graph, question, seed)
                    spent.append(time.process_time() - started)
                print(f"CPU a run, {name}: {median(spent[1:]):.2f} s (the first, which may import: {spent[0]:.2f} s)")


async def crowd(data: Path, scratch: Path) -> None:
    with world(data) as address:
        confine_to(address)
        question = get(f"{address}/job?seed=1")["question"]
        async with open_storage(Operator(home=scratch)) as storage:
            graph = create_research_graph(checkpointer=storage.checkpointer)
            await research(graph, question, "imports")
            alone, before = await research(graph, question, "alone"), time.process_time()
            times = await asyncio.gather(*(research(graph, question, run) for run in range(CROWD)))
    slow, peak = quantiles(times, n=20)[-1], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{CROWD} at once: 95th percentile {slow:.1f} s, {slow / alone:.2f} times {alone:.1f} s alone; {peak:.0f} MB")
    print(f"Their median is {median(times):.1f} s, and together they took {time.process_time() - before:.0f} s of CPU")


class Pages(Source):
    def __init__(self, corpus: Corpus, job: Job) -> None:
        self._corpus, self._job = corpus, job

    async def search(self, query: str, scope: Scope) -> list[Page]:
        corpus = self._corpus
        found = corpus.search(self._job, query, 5)
        return [Page(f"https://web.example/{n}", corpus.title(n), "\n".join(corpus.lines(n))) for n in found]


async def stored(data: Path, scratch: Path) -> None:
    corpus, draw = Corpus(data), random.Random(0)

    def topic() -> Topic:
        searches = [corpus.search_for(page, draw, "") for page in draw.sample(corpus.usable, 2)]
        return Topic(objective=f"Find out: {searches[0]['query']}; then {searches[1]['query']}.", searches=searches)

    jobs = {"the race's job": corpus.job(1, "")}
    jobs |= {
        f"{n} rounds of 2": Job(question="Brief me.", rounds=[[topic(), topic()] for _ in range(n)])
        for n in (3, 10, 30)
    }
    for name, job in jobs.items():
        play: Any = partial(reply, {}, job=dict(job))
        model = ScriptedModel(lead=play, subagent=play, citation=play)
        async with open_storage(Operator(home=scratch / name)) as storage:
            graph = create_research_graph(
                model, sources=[Pages(corpus, job)], settings={"max_rounds": 31}, checkpointer=storage.checkpointer
            )
            await research(graph, job["question"], name)
        print(f"SQLite file after {name}: {megabytes(scratch / name):.2f} MB")


def seconds_to_finish(command: list[str], variables: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=variables, check=True, capture_output=True)
    return time.perf_counter() - started


def seconds_to_first_request(home: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        variables = environment(f"http://127.0.0.1:{server.getsockname()[1]}") | {"FANFOLD_HOME": str(home)}
        started = time.perf_counter()
        with subprocess.Popen([*FANFOLD, "research", "Why?"], env=variables, stderr=subprocess.DEVNULL) as command:
            try:
                with server.accept()[0] as connection:
                    connection.recv(1)
                    return time.perf_counter() - started
            finally:
                command.kill()


async def startup(data: Path, scratch: Path) -> None:
    bare = environment("http://127.0.0.1:9")
    imports = [sys.executable, "-c", "import os, langgraph.graph, langchain_openai; os._exit(0)"]
    measures: dict[str, Callable[[], float]] = {
        "fanfold --help": partial(seconds_to_finish, [*FANFOLD, "--help"], bare),
        "Importing langgraph and langchain-openai": partial(seconds_to_finish, imports, bare),
        "fanfold research, to its first request": partial(seconds_to_first_request, scratch),
    }
    # In turns, so that a busy moment falls on all of them.
    turns = [[measure() for measure in measures.values()] for _ in range(REPEATS)]
    for name, times in zip(measures, zip(*turns, strict=True), strict=True):
        print(f"{name}: {median(times):.2f} s")
    print(f"Beyond the imports, turn by turn: {median(ours - theirs for _, theirs, ours in turns):.2f} s")


def install(scratch: Path) -> None:
    for number, requirement in enumerate([BENCH.parent / "pyproject.toml", "open-deep-research==0.0.16"]):
        target = scratch / str(number)
        what = ["--requirements", requirement] if isinstance(requirement, Path) else [requirement]
        options = ["--quiet", "--no-python-downloads", "--python", ">=3.12", "--target", target]
        subprocess.run(["uv", "pip", "install", *options, *what], check=True)
        name = "fanfold's dependencies" if isinstance(requirement, Path) else requirement
        print(f"{name}: {len(list(target.glob('*.dist-info')))} packages, {megabytes(target):.0f} MB")


def main() -> None:
    parts = {part.__name__: part for part in (crowd, cpu, stored, startup)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["install", *parts])
    arguments = parser.parse_args()
    # First, since the others clear the environment, and with it any index or proxy that an installer needs.
    if "install" in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            install(Path(scratch))
    for name, part in parts.items():
        if name in arguments.parts:
            with tempfile.TemporaryDirectory() as scratch:
                asyncio.run(part(arguments.data, Path(scratch)))


if __name__ == "__main__":
    main()
