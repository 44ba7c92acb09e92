"""Runs real questions through fanfold and a peer on one model, then plays the runs back to time and price them.

    OPENAI_API_KEY=... TAVILY_API_KEY=... FANFOLD_MODEL=... python bench/trial.py QUESTIONS FOLDER

QUESTIONS has one question a line. FOLDER gets each run's recording and report. A run that is recorded there is not paid
for again. Recordings hold outside text, so keep FOLDER out of the repository. OPENAI_BASE_URL and FANFOLD_TAVILY_URL
name other endpoints.
"""

import argparse
import asyncio
import hashlib
import json
import os
import shlex
import sys
import tempfile
import time
from asyncio.subprocess import PIPE
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from latency import CHARACTERS_PER_TOKEN, Call
from loopback import BENCH, FANFOLD, environment
from race import install
from recordings import Player, Recorder, Service, common_start, serving

# Dollars a million tokens. The start of a prompt is cached if an earlier prompt began with it, and it is long enough.
INPUT_PRICE, CACHED_PRICE, OUTPUT_PRICE = 2.0, 0.2, 10.0
LEAST_CACHED_TOKENS = 1024


class Figures(NamedTuple):
    seconds: float
    tokens: float
    dollars: float


def dollars(calls: list[Call]) -> float:
    total = 0.0
    for place, call in enumerate(calls):
        shared = (common_start(call.prompt, earlier.prompt) for earlier in calls[:place])
        cached = max(shared, default=0) // CHARACTERS_PER_TOKEN
        cached = cached if cached >= LEAST_CACHED_TOKENS else 0
        total += (call.read - cached) * INPUT_PRICE + cached * CACHED_PRICE + call.wrote * OUTPUT_PRICE
    return total / 1e6


async def run(peer: list[str] | None, question: str, provider: Recorder | Player) -> tuple[bytes, float]:
    """The report of the peer, or else of fanfold, and when it came."""
    async with serving(provider) as address:
        command = [*peer, f"{address}/v1", address, question] if peer else [*FANFOLD, "research", question]
        with tempfile.TemporaryDirectory() as home:
            variables = {"FANFOLD_HOME": home, "FANFOLD_MODEL": os.environ["FANFOLD_MODEL"]}
            process = await asyncio.create_subprocess_exec(
                *command, env=environment(address) | variables, stdout=PIPE, stderr=PIPE, cwd=home
            )
            assert process.stdout
            opening, delivered = await process.stdout.read(1), time.monotonic()
            rest, errors = await process.communicate()
    if process.returncode:
        sys.exit(f"{command[0]} failed:\n{errors.decode()[-3000:]}")
    return opening + rest, delivered


async def measure(peer: list[str] | None, question: str, folder: Path) -> Figures:
    name = f"{hashlib.sha256(question.encode()).hexdigest()[:8]}-{'peer' if peer else 'fanfold'}"
    recording = folder / f"{name}.json"
    if not recording.exists():
        recorder = Recorder(
            Service(os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1"), os.environ["OPENAI_API_KEY"]),
            Service(os.environ.get("FANFOLD_TAVILY_URL", "https://api.tavily.com"), os.environ["TAVILY_API_KEY"]),
        )
        recording.with_suffix(".md").write_bytes((await run(peer, question, recorder))[0])
        recording.write_text(json.dumps(recorder.exchanges))
    player = Player(json.loads(recording.read_text()))
    _, delivered = await run(peer, question, player)
    if player.unplayed or not player.began:
        sys.exit(f"{recording} no longer fits the system that made it. Delete it to record it again.")
    tokens = sum(call.read + call.wrote for call in player.calls)
    return Figures(delivered - player.began, tokens, dollars(player.calls))


def print_row(label: str, ours: Figures, theirs: Figures) -> None:
    cells = (
        f"{own:{shape}} / {other:{shape}} = {own / other:.2f}"
        for own, other, shape in zip(ours, theirs, (".0f", ",.0f", ".3f"), strict=True)
    )
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", help="a command that takes MODEL_URL SEARCH_URL QUESTION; by default deepagents")
    arguments = parser.parse_args()
    if unset := {"OPENAI_API_KEY", "TAVILY_API_KEY", "FANFOLD_MODEL"} - os.environ.keys():
        parser.error(f"set {', '.join(sorted(unset))}")
    (folder := arguments.folder.resolve()).mkdir(parents=True, exist_ok=True)
    if not arguments.peer:
        install(folder, "deepagents")
    peer = shlex.split(arguments.peer or "") or [str(folder / "deepagents/bin/python"), str(BENCH / "trial_peer.py")]

    print("| fanfold / peer | Seconds | Tokens | Dollars |\n|---|---|---|---|")
    pairs: list[list[Figures]] = []
    for number, question in enumerate(filter(str.strip, arguments.questions.read_text().splitlines()), 1):
        pairs.append(await asyncio.gather(measure(None, question, folder), measure(peer, question, folder)))
        print_row(str(number), *pairs[-1])
    print_row("Mean", *(Figures(*map(mean, zip(*system, strict=True))) for system in zip(*pairs, strict=True)))


if __name__ == "__main__":
    asyncio.run(main())
