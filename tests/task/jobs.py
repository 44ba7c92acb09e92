"""A model that does small jobs by reading our prompts, and ways to look at a folder."""

import json
import re
import subprocess
from collections import Counter

from fanfold.graphs import create_task_graph
from fanfold.testing import ScriptedModel
from tests.support.story import tag

TASK = {"task": "Do the job."}


def plan(*targets, instruction="Do your part.", **fields):
    return {"subtasks": [{"target": target, "instruction": instruction, **fields} for target in targets]}


def numbered(count):
    return plan(*(f"part {number}" for number in range(count)))


def report(prompt):
    return f"Finished {tag('target', prompt)}."


def model(planner, worker=report, synthesis="All done."):
    return ScriptedModel(planner=planner, worker=worker, synthesis=synthesis)


def run(model, task=TASK["task"], context=None, **options):
    return create_task_graph(model, **options).invoke({"task": task}, context=context)


def role_of(prompt):
    return "worker" if "</instruction>" in prompt else "synthesis" if "</results>" in prompt else "planner"


def workers_called(provider):
    return Counter(tag("target", prompt) for prompt in provider.prompts if role_of(prompt) == "worker")


def play(provider, planner, worker=report, synthesis="All done."):
    """Has the loopback provider follow a script."""

    def chat(request):
        reply = {"planner": planner, "worker": worker, "synthesis": synthesis}[role_of(request.prompt)]
        return reply(request.prompt) if callable(reply) else reply

    provider.chat = chat


def shown_file(prompt):
    """The tags' suffix, and the text between them."""
    return re.search(r"<file(-\w+|)>\n(.*?)\n</file\1>", prompt, re.DOTALL).groups()


def replace(old, new):
    def worker(prompt):
        suffix, _ = shown_file(prompt)
        return f"Changed it.\n<find{suffix}>\n{old}\n</find{suffix}>\n<replace{suffix}>\n{new}\n</replace{suffix}>"

    return worker


def rewrite(change):
    def worker(prompt):
        suffix, text = shown_file(prompt)
        return f"Rewrote it.\n<file{suffix}>\n{change(text)}\n</file{suffix}>"

    return worker


def by_instruction(**workers):
    return lambda prompt: workers[tag("instruction", prompt)](prompt)


def with_conflicts(answer, *conflicts):
    return f"{json.dumps({'conflicts': conflicts})}\n{answer}"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def git(folder, *arguments, stdin=""):
    subprocess.run(["git", "-c", "core.autocrlf=false", *arguments], cwd=folder, input=stdin.encode(), check=True)
