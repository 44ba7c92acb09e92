"""SIGKILL at seeded moments, then `resume`."""

import random
import time

import pytest

from tests.faults import forked
from tests.faults.scenes import run_command
from tests.support import story
from tests.support.provider import Provider
from tests.support.story import QUESTION, tag

pytestmark = pytest.mark.services


def two_steps_a_subagent(request):
    if story.role_of(prompt := request.prompt) == "subagent" and tag("results", prompt).count("search: ") == 1:
        return {"search": [f"{tag('objective', prompt)} again"]}
    return story.reply(prompt)


def step_of(request):
    """Who asked, and what. The lead and the citation call work alone, so they count as one worker."""
    if query := request.body.get("query"):
        return query.split()[0], query
    is_subagent = story.role_of(request.prompt) == "subagent"
    return tag("objective", request.prompt) if is_subagent else "lead", request.prompt


def in_flight(steps):
    """The steps that a kill may have caught: each worker's last, unless a step that waits for it has begun."""
    last = {}
    for worker, asked in steps:
        last = {} if worker == "lead" else {name: step for name, step in last.items() if name != "lead"}
        last[worker] = (worker, asked)
    return set(last.values())


def serve(monkeypatch):
    provider = Provider()
    provider.chat = two_steps_a_subagent
    for name, value in provider.environment.items():
        monkeypatch.setenv(name, value)
    return provider


def test_a_killed_run_resumes_with_no_stored_step_repeated_and_no_finding_lost(database, capsys, monkeypatch):
    with serve(monkeypatch) as provider:
        run_command(capsys, "research", QUESTION)
        provider.requests.clear()
        started = time.monotonic()
        expected = run_command(capsys, "research", QUESTION, "--json").json
        steps = list(map(step_of, provider.requests))
        gap = (time.monotonic() - started) / len(steps)
    repeats = []
    for seed in range({"sqlite": 50, "postgres": 12}[database]):
        chance = random.Random(seed)
        with serve(monkeypatch) as doomed:
            process = forked.start("research", QUESTION)
            moment = chance.randint(1, len(steps))
            while len(doomed.requests) < moment and process.is_alive():
                time.sleep(0.001)
            time.sleep(chance.uniform(0, gap))
            process.kill()
            process.join()
        with serve(monkeypatch) as provider:
            run = run_command(capsys, "runs", "--json").json[0]
            assert run["status"] in ("interrupted", "complete")
            resumed = run_command(capsys, "resume", run["run_id"], "--json").json
        before, after = (list(map(step_of, server.requests)) for server in (doomed, provider))
        repeated = set(before) & set(after)
        assert repeated <= in_flight(before), seed
        assert sorted([*before, *after]) == sorted([*steps, *repeated]), seed
        for key in ("report", "findings", "claims", "status", "usage"):
            assert resumed[key] == expected[key], (seed, key)
        repeats.append((run["status"], len(repeated)))
    interrupted = [count for status, count in repeats if status == "interrupted"]
    with capsys.disabled():
        print(f"\n{database}: {len(interrupted)} of {len(repeats)} killed mid-run, {sum(interrupted)} calls repeated")
    assert len(interrupted) >= len(repeats) * 0.8
