"""Measures reading on long documents: how much of the labelled evidence a subagent's first prompt holds, and the cost.

    python bench/filings.py FINANCEBENCH QUERIES [--against PYTHON]

FINANCEBENCH is a copy of patronus-ai/financebench. QUERIES is a JSON object that gives, by `financebench_id`, the first
searches for each question to be asked. The filings of all of its questions are indexed as one folder.
"""

import argparse
import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Coroutine
from pathlib import Path
from statistics import mean, median
from typing import Any

from fanfold.graphs import create_research_graph
from fanfold.nodes.reading.choosing import choose
from fanfold.nodes.reading.requests import search_request
from fanfold.runtime.settings.research import ResearchSettings
from fanfold.runtime.text import estimate_tokens
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder, Scope
from fanfold.tools.sources.toolbox import Retrieved

Question = dict[str, Any]

WHOLE = 0.7
LEAST_FIGURES = 3
INDEXING = """
import asyncio, os, pathlib, sys, time
from fanfold.tools import Folder
folder, start, spent = Folder(sys.argv[1], home=pathlib.Path(sys.argv[2])), time.perf_counter(), sum(os.times()[:4])
asyncio.run(folder.prepare())
print(time.perf_counter() - start, sum(os.times()[:4]) - spent)
"""


def figures(text: str) -> set[str]:
    return set(re.findall(r"\d[\d,.]*\d", text))


def word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def is_shown(evidence: str, prompt: str) -> bool:
    """Seven tenths of its figures, or of its three-word runs if it has under three figures."""
    parts = figures if len(figures(evidence)) >= LEAST_FIGURES else word_runs
    wanted: set[Any] = parts(evidence)
    return len(wanted & parts(prompt)) >= WHOLE * len(wanted)


def first_prompt(folder: Folder, question: Question, queries: list[str]) -> str:
    plan = {"done": False, "subtasks": [{"objective": question["question"], "queries": queries}]}
    model = ScriptedModel(lead=[plan, '{"done": true}\nNothing.'], subagent={"findings": []})
    create_research_graph(model, sources=[folder]).invoke({"question": question["question"]}, context={"max_rounds": 1})
    return model.prompts("subagent")[0]


async def search_milliseconds(folder: Folder, query: str, objective: str) -> float:
    start = time.process_time()
    pages = await folder.search(query, Scope())
    found = Retrieved(pages, {page.url: 0 for page in pages})
    choose(search_request(query), found, objective, [], ResearchSettings().reading)
    return 1000 * (time.process_time() - start)


def report_first_use(folder: Folder, queries: list[str]) -> None:
    """A filing is read in full when a search first returns it, and all the rest for the first `find`."""
    asyncio.run(folder.prepare())
    times = [seconds(folder.search(query, Scope())) for query in queries]
    print(f"The first {len(times)} searches: {median(times):.1f} s at the median, {max(times):.1f} at most")
    print(f"The first find after them: {seconds(folder.find('*', ['going concern'])):.1f} s")


def seconds(work: Coroutine[Any, Any, object]) -> float:
    start = time.perf_counter()
    asyncio.run(work)
    return time.perf_counter() - start


def report(folder: Folder, questions: list[Question], queries: dict[str, list[str]]) -> None:
    prompts = [first_prompt(folder, question, queries[question["financebench_id"]]) for question in questions]
    whole = [
        # The list's own ids and page numbers are no evidence.
        all(
            is_shown(piece["evidence_text"], re.sub(r"\[[PS]\d+\]|p\. \d+", "", prompt))
            for piece in question["evidence"]
        )
        for question, prompt in zip(questions, prompts, strict=True)
    ]
    print(f"{len(questions)} questions: evidence whole for {mean(whole):.3f}", end=", ")
    print(f"with {mean(map(estimate_tokens, prompts)):,.0f} tokens of prompt")
    times: list[float] = []
    for question in questions:
        # As in a run, which starts with no document in memory.
        asyncio.run(folder.prepare())
        for query in queries[question["financebench_id"]]:
            times.append(asyncio.run(search_milliseconds(folder, query, question["question"])))
    print(f"{len(times)} searches, passages included: {mean(times):.0f} ms of CPU on average, {max(times):.0f} at most")


def index_with(python: str, filings: Path, home: Path) -> tuple[float, float]:
    """The wall time and the CPU time that the fanfold of that interpreter takes, imports aside."""
    done = subprocess.run([python, "-I", "-c", INDEXING, filings, home], check=True, stdout=subprocess.PIPE)
    wall, cpu = map(float, done.stdout.split())
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("financebench", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the filings and their index, to be used again")
    parser.add_argument("--against", metavar="PYTHON", help="one with another version of fanfold, to index as well")
    arguments = parser.parse_args()
    queries: dict[str, list[str]] = json.loads(arguments.queries.read_bytes())
    lines = (arguments.financebench / "data" / "financebench_open_source.jsonl").read_bytes().splitlines()
    everything: list[Question] = [json.loads(line) for line in lines]

    with tempfile.TemporaryDirectory() as temporary:
        scratch: Path = arguments.keep or Path(temporary)
        (filings := scratch / "filings").mkdir(parents=True, exist_ok=True)
        for name in {f"{question['doc_name']}.pdf" for question in everything}:
            if (pdf := arguments.financebench / "pdfs" / name).exists() and not (filings / name).exists():
                shutil.copy(pdf, filings)
        time.sleep(0.1)  # The index reads files again if they were written in the instant before it looked.
        wall, cpu = index_with(sys.executable, filings, scratch)
        print(f"{len(list(filings.iterdir()))} filings indexed in {wall:.1f} s, with {cpu:.1f} s of CPU")
        if arguments.against:
            other_wall, other_cpu = index_with(arguments.against, filings, Path(temporary) / "other")
            print(f"The other version: {other_wall:.1f} s, with {other_cpu:.1f} s of CPU; {wall / other_wall:.2f} to 1")
        folder = Folder(filings, home=scratch)
        questions = [question for question in everything if question["financebench_id"] in queries]
        report_first_use(folder, [queries[question["financebench_id"]][0] for question in questions[::7]])
        report(folder, questions, queries)


if __name__ == "__main__":
    main()
