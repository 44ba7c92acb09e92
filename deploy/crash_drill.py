"""Kills one of two Aegra instances in the middle of 50 runs, and counts the work: `python -m deploy.crash_drill`."""

import re
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from langgraph_sdk import get_sync_client
from langgraph_sdk.client import SyncLangGraphClient

from deploy.cluster import cluster
from tests.support import story
from tests.support.command import wait_until
from tests.support.dev_server import ROOT
from tests.support.provider import Provider, Request

RUNS = 50
ROUNDS = [story.TOPICS[:3], story.TOPICS[3:5]]
# The steps of a run, each with the requests that it sends side by side.
STAGES = [
    ["lead 1"],
    [f"search {topic}" for topic in ROUNDS[0]],
    [f"subagent {topic}" for topic in ROUNDS[0]],
    ["lead 2"],
    [f"search {topic}" for topic in ROUNDS[1]],
    [f"subagent {topic}" for topic in ROUNDS[1]],
    ["lead 3"],
    ["citation"],
]


class Step(NamedTuple):
    run: int
    name: str


NEEDED = {Step(run, name) for run in range(RUNS) for stage in STAGES for name in stage}
# Each run is caught at one of its stages, so the kill meets them all.
HELD = {Step(run, name) for run in range(RUNS) for name in STAGES[run % len(STAGES)]}


class Witness:
    """Plays the model and the search, counts their requests, and leaves those in HELD unanswered until `released`."""

    def __init__(self, provider: Any) -> None:
        self.seen: list[Step] = []
        self.released = threading.Event()
        self._results = provider.search
        provider.chat, provider.search = self._chat, self._search

    def _chat(self, request: Request) -> object:
        run, prompt = _run_in(request.body["model"]), request.prompt
        match story.role_of(prompt):
            case "lead":
                done = [0, 3, 5].index(prompt.count("Researched:"))
                self._note(Step(run, f"lead {done + 1}"))
                if done < len(ROUNDS):
                    return story.plan(*(f"{topic} run{run}" for topic in ROUNDS[done]))
            case "subagent":
                self._note(Step(run, f"subagent {story.tag('objective', prompt).split()[0]}"))
            case _:
                self._note(Step(run, "citation"))
        return story.reply(prompt)

    def _search(self, request: Request) -> object:
        query = request.body["query"]
        self._note(Step(_run_in(query), f"search {query.split()[0]}"))
        return self._results(request)

    def _note(self, step: Step) -> None:
        self.seen.append(step)
        if step in HELD:
            self.released.wait(300)


def _run_in(text: str) -> int:
    return int(re.findall(r"run(\d+)", text)[0])


@dataclass(frozen=True)
class Outcome:
    finished_once: int
    with_each_finding_once: int
    requests: Counter[Step]

    @property
    def repeated(self) -> Counter[Step]:
        return self.requests - Counter(NEEDED)

    @property
    def redone(self) -> Counter[Step]:
        """Requests beyond one for each step, and a second for each that the kill cut off."""
        return self.repeated - Counter(HELD)

    @property
    def taken_over(self) -> int:
        return len({step.run for step in self.repeated})

    @property
    def passed(self) -> bool:
        return self.finished_once == self.with_each_finding_once == RUNS and self.taken_over > 0 and not self.redone

    def __str__(self) -> str:
        return (
            f"Runs that finished once, complete:    {self.finished_once} of {RUNS}\n"
            f"Runs with each finding exactly once:  {self.with_each_finding_once} of {RUNS}\n"
            f"Runs taken over from the dead one:    {self.taken_over}\n"
            f"Model and search requests:            {self.requests.total()} ({len(NEEDED)} with no crash)\n"
            f"  cut off by the kill, sent again:    {self.repeated.total() - self.redone.total()}\n"
            f"  already answered, sent again:       {self.redone.total()}"
        )


def drill(scratch: Path) -> Outcome:
    with Provider() as provider, cluster(2, ROOT, scratch, provider.environment) as (victim, survivor):
        witness = Witness(provider)
        clients = [get_sync_client(url=instance.url, api_key=None) for instance in (victim, survivor)]
        threads = [_submit(clients[run % 2], run) for run in range(RUNS)]
        wait_until(lambda: HELD.issubset(witness.seen))
        victim.process.kill()
        victim.process.wait()
        witness.released.set()

        results = [_result(clients[1], thread, run_id) for thread, run_id in threads]
        facts = sorted(story.FACTS[topic] for topics in ROUNDS for topic in topics)
        return Outcome(
            sum(result.get("status") == "complete" and len(result["messages"]) == 1 for result in results),
            sum(sorted(finding["statement"] for finding in result.get("findings", [])) == facts for result in results),
            Counter(witness.seen),
        )


def _submit(client: SyncLangGraphClient, run: int) -> tuple[str, str]:
    """The model's name tells the provider which run is asking."""
    thread = client.threads.create()["thread_id"]
    created = client.runs.create(thread, "research", input={"question": story.QUESTION}, context={"model": f"run{run}"})
    return thread, created["run_id"]


def _result(client: SyncLangGraphClient, thread: str, run_id: str) -> dict[str, Any]:
    """The thread's stored state, if its one run succeeded."""
    client.runs.join(thread, run_id)
    succeeded = [run["status"] for run in client.runs.list(thread)] == ["success"]
    values: Any = client.threads.get_state(thread)["values"]
    return values if succeeded else {}


if __name__ == "__main__":
    print(f"Starting PostgreSQL, Redis and two instances of Aegra for {RUNS} runs. This takes about a minute.")
    with tempfile.TemporaryDirectory(prefix="fanfold-drill-") as folder:
        outcome = drill(Path(folder))
    print(outcome)
    sys.exit(not outcome.passed)
