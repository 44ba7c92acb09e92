"""The jobs that features.py times."""

import re
from typing import Any, NamedTuple

from feature_actor import REMEMBER

Json = dict[str, Any]


class Case(NamedTuple):
    """`inputs` go to the graph one after another, on one thread. `command` and `stdin` do the same on the command line.

    `job` is what the simulated provider is first asked to set up.
    """

    label: str
    graph: str
    inputs: list[Json]
    command: list[str]
    stdin: str = ""
    context: Json | None = None
    job: str = "seed=1"


def research(label: str, rounds: str) -> Case:
    question = "Write a briefing."
    command = ["research", question, "--json"]
    return Case(f"research, {label}", "research", [{"question": question}], command, job=f"seed=1&rounds={rounds}")


def table(rows: int, pattern: str) -> Case:
    asked = {"ask": "What each file is about", "columns": ["subject"]}
    command = ["table", asked["ask"], "--columns", "subject", "--pattern", pattern, "--yes", "--json"]
    return Case(f"table, {rows} rows", "table", [asked], command, context={"pattern": pattern, "yes": True})


def task(files: int) -> Case:
    words = f"Edit {files} files."
    command = ["task", words, "--max-subtasks", str(files + 1), "--json"]
    return Case(f"task, {files} files", "task", [{"task": words}], command, context={"max_subtasks": files + 1})


def chat(label: str, lines: list[str]) -> Case:
    inputs = [{"messages": [{"role": "user", "content": line}]} for line in lines]
    return Case(label, "chat", inputs, ["chat"], "\n".join(lines) + "\n")


def memory_add(files: int, folder: str) -> Case:
    """A program or a server's user asks for it in a conversation."""
    return chat(f"memory add, {files:,} files", [REMEMBER])._replace(command=["memory", "add", folder], stdin="")


def verify(paragraphs: list[list[str]], claims: int) -> Case:
    """Each claim is a sentence of the paragraph that it cites. Nothing is fetched."""
    cited = [(n, sentence.strip()) for n, paragraph in enumerate(paragraphs) for sentence in paragraph]
    cited = [(n, sentence) for n, sentence in cited if not re.search(r"://|www\.", sentence)][:claims]
    report = "\n\n".join(f"{sentence} [{n + 1}]" for n, sentence in cited) + "\n\n"
    report += "\n".join(f"[{n + 1}]: {n // 100}/{n}.md" for n in dict(cited))
    command = ["verify", "-", "--offline", "--model", "any", "--json"]
    context = {"offline": True, "use_model": True}
    return Case(f"verify, {claims:,} claims", "verify", [{"report": report}], command, report, context)
