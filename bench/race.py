"""Runs one research job on fanfold and its peers against a simulated provider. Prints the table and draws the chart.

    python bench/race.py DATA ENVIRONMENTS

DATA holds wice/claim_dev.jsonl, from ryokamoi/wice. The peers are installed from PyPI into ENVIRONMENTS, once.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from chart import Row, draw
from loopback import BENCH, environment, world

REQUIREMENTS = {
    "odr": ["open-deep-research==0.0.16"],
    "others": ["gpt-researcher==0.16.1", "deepagents==0.7.32", "tavily-python"],
    "deepagents": ["deepagents==0.7.32", "langchain-openai", "tavily-python"],
}
YARDSTICK = "deepagents, full pages"
FAST_FORWARD = 1000
# Keeps one system's imports off another's clock.
STAGGER_S = 6

Figures = list[dict[str, float]]


class System(NamedTuple):
    name: str
    actor: str = "actor.py:reply"
    venv: str | None = None


SYSTEMS = [
    System("open-deep-research", "peer_actors.py:open_deep_research", "odr"),
    System("gpt-researcher", "peer_actors.py:gpt_researcher", "others"),
    System("deepagents, snippets", "peer_actors.py:deepagents", "others"),
    System(YARDSTICK, "peer_actors.py:deepagents", "others"),
    System("fanfold, quick"),
    System("fanfold, sections"),
    System("fanfold"),
]


def install(folder: Path, name: str) -> None:
    venv = folder / name
    if not venv.exists():
        python = sys.executable if name == "deepagents" else ">=3.12"
        subprocess.run(["uv", "venv", "--quiet", "--no-python-downloads", "--python", python, venv], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", venv, *REQUIREMENTS[name]], check=True)


def run(system: System, data: Path, venvs: Path, seeds: range, speed: float) -> Figures:
    python = venvs / system.venv / "bin" / "python" if system.venv else sys.executable
    with world(data, system.actor, speed) as address, tempfile.TemporaryDirectory() as scratch:
        command = [python, BENCH / "contestant.py", system.name, address, *map(str, seeds)]
        done = subprocess.run(command, env=environment(address), cwd=scratch, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{system.name} failed:\n{done.stderr[-3000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"seed"')]


def summarise(name: str, timed: Figures, counted: Figures) -> Row:
    means = (mean(job[key] for job in counted) for key in ("model_calls", "tokens_in", "tokens_out", "evidence_seen"))
    return Row(name, median(job["wall_s"] for job in timed), median(job["cpu_s"] for job in timed), *means)


def print_table(rows: list[Row]) -> None:
    base = next((row for row in rows if row.name == YARDSTICK), rows[0])
    print("| System | Evidence seen | Tokens in | Tokens out | Tokens, ratio | Wall s | Wall, ratio | Calls | CPU s |")
    print("|---" * 9 + "|")
    for row in rows:
        print(
            f"| {row.name} | {row.evidence:.3f} | {row.tokens_in:,.0f} | {row.tokens_out:,.0f} "
            f"| {row.tokens / base.tokens:.3f} | {row.wall:.1f} | {row.wall / base.wall:.3f} "
            f"| {row.calls:.0f} | {row.cpu:.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("environments", type=Path)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--timed", type=int, default=3, help="jobs run in real time, for the times")
    parser.add_argument("--counted", type=int, default=20, help="jobs run without waits, for tokens and evidence")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="of the systems' names")
    parser.add_argument("--chart", type=Path, default=BENCH.parent / "docs" / "images" / "race.svg")
    arguments = parser.parse_args()
    data, venvs, first = arguments.data.resolve(), arguments.environments.resolve(), arguments.first_seed
    systems = [system for system in SYSTEMS if system.name.startswith(tuple(arguments.only))]
    for name in {system.venv for system in systems if system.venv}:
        install(venvs, name)

    timed: list[Future[Figures]] = []
    with ThreadPoolExecutor(len(systems)) as pool:
        for system in systems:
            timed.append(pool.submit(run, system, data, venvs, range(first, first + arguments.timed), 1))
            time.sleep(STAGGER_S)
    with ThreadPoolExecutor(2) as pool:
        seeds = range(first, first + arguments.counted)
        counted = [pool.submit(run, system, data, venvs, seeds, FAST_FORWARD) for system in systems]
    results = zip(systems, timed, counted, strict=True)
    rows = [summarise(system.name, times.result(), counts.result()) for system, times, counts in results][::-1]
    print_table(rows)
    draw(rows, arguments.chart)


if __name__ == "__main__":
    main()
