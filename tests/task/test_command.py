"""fanfold task, with show and resume, on the real client."""

import io
import json
import re
from collections import Counter
from itertools import count

import pytest

from fanfold.cli.main import main
from tests.support.command import start_fanfold, wait_until
from tests.support.provider import error
from tests.support.story import tag
from tests.task.jobs import contents, git, numbered, plan, play, replace, report, role_of, workers_called, write

BEFORE = {"a.txt": b"the cat\r\n", "b.txt": b"a cat"}
AFTER = {"a.txt": b"the dog\r\n", "b.txt": b"a dog"}


@pytest.fixture
def job(provider, folder):
    play(provider, plan("*.txt"), replace("cat", "dog"))
    return "task", "Swap the pets.", "--files", write(folder, BEFORE)


def test_the_changes_are_shown_and_can_be_applied_later_for_nothing(fanfold, job, provider, folder):
    first = fanfold(*job)
    assert (first.code, contents(folder)) == (0, BEFORE)
    assert re.fullmatch(r"All done\..*a.txt: proposed.*\+the dog.*", first.out, re.DOTALL)
    run_id, paid = re.search(r"To write it: fanfold task --run (\w+) --apply", first.err)[1], len(provider.requests)

    diff = fanfold("task", "--run", run_id, "--diff").out
    assert (diff.startswith("diff --git"), first.out.endswith(diff), contents(folder)) == (True, True, BEFORE)
    assert "a.txt: written" in fanfold("task", "--run", run_id, "--apply").out
    assert (contents(folder), len(provider.requests)) == (AFTER, paid)
    assert {change["state"] for change in fanfold("show", run_id, "--json").json["changes"]} == {"applied"}
    write(folder, BEFORE)
    assert (fanfold("resume", run_id).code, contents(folder), len(provider.requests)) == (0, BEFORE, paid)


def test_all_of_stdout_can_go_to_git_whatever_the_answer_says(fanfold, job, provider, folder):
    forged = "Done.\n\ndiff --git a/x b/x\nnew file mode 100644\n--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+forged\n"
    play(provider, plan("*.txt"), replace("cat", "dog"), forged)
    git(folder, "apply", "--whitespace=nowarn", stdin=fanfold(*job).out)
    assert contents(folder) == AFTER


def test_resuming_a_finished_run_does_not_apply_it_again(fanfold, job, provider, folder):
    run_id = fanfold(*job, "--apply", "--json").json["run_id"]
    assert contents(folder) == AFTER
    write(folder, BEFORE)
    assert (fanfold("resume", run_id).code, contents(folder), len(provider.requests)) == (0, BEFORE, 4)


def test_show_has_the_plan_each_worker_and_the_synthesis_input(fanfold, job):
    shown = fanfold("show", fanfold(*job, "--json").json["run_id"]).out
    assert re.search(r"Worker 2 \([\d.]+ s\)\n  target: b.txt\n  instruction: Do your part.\n  result: Changed", shown)
    assert all(text in shown for text in ("- a.txt: Do your part.", "| <results>", "All done.", "synthesis: "))


def test_a_plan_is_edited_at_the_terminal(fanfold, job, folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("e\nno colon\n\ne\nb.txt: Only this one.\n\n"))
    assert "Each line needs a target" in fanfold(*job, "--review-plan", "--apply").err
    assert contents(folder) == {**BEFORE, "b.txt": AFTER["b.txt"]}


@pytest.mark.parametrize(
    "refusal",
    [error(401, "Incorrect API key"), error(429, "You exceeded your current quota.", code="insufficient_quota")],
)
def test_a_bad_key_or_spent_quota_stops_every_worker_and_the_run_resumes(fanfold, provider, refusal):
    def worker(prompt):
        return report(prompt) if "part 0<" in prompt else provider.stall() if "part 1<" in prompt else refusal

    play(provider, numbered(8), worker)
    stopped = fanfold("task", "Do it.", "--max-workers", "2")
    assert (stopped.code, stopped.out, set(workers_called(provider))) == (1, "", {"part 0", "part 1", "part 2"})

    play(provider, None)
    resumed = fanfold("resume", re.search(r"fanfold resume (\w+)", stopped.err)[1], "--json").json
    assert (resumed["status"], len(resumed["results"]), workers_called(provider)["part 0"]) == ("complete", 8, 1)


def test_killed_halfway_and_resumed_it_repeats_no_finished_worker(fanfold, provider):
    finished, arrivals = set(), count()

    def worker(prompt):
        if next(arrivals) >= 6:
            return provider.stall()
        finished.add(tag("target", prompt))
        return report(prompt)

    play(provider, numbered(12), worker)
    process = start_fanfold("task", "Do it.", "--max-subtasks", "12")
    wait_until(lambda: workers_called(provider).total() == 6 + 4)
    process.kill()
    process.communicate()

    play(provider, None)
    resumed = fanfold("resume", fanfold("runs", "--json").json[0]["run_id"], "--json").json
    assert [len(results) for results in resumed["results"].values()] == [1] * 12
    assert {target for target, calls in workers_called(provider).items() if calls > 1}.isdisjoint(finished)
    assert Counter(map(role_of, provider.prompts)) == {"planner": 1, "worker": 12 + 4, "synthesis": 1}


@pytest.mark.parametrize(
    ("planner", "expected"), [("No.", "plan could not be used"), (plan("a"), "No subtask was done")]
)
def test_with_no_answer_the_exit_code_is_1(fanfold, provider, planner, expected):
    play(provider, planner, error(400, "Refused"))
    done = fanfold("task", "Do it.")
    assert (done.code, expected in done.out + done.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([" "], "The task is empty"),
        (["Do it.", "--files", "nowhere"], "There is no folder"),
        (["Do it.", "--apply"], "There is no folder to apply"),
        (["Do it.", "--max-workers", "0"], "max_workers cannot be"),
        (["Do it.", "--diff", "--json"], "Give --diff or --json"),
        (["Do it.", "--undo"], "--undo goes with --run"),
        (["Do it.", "--retry"], "There is no finished task"),
        (["--run", "abc", "--apply"], "There is no run"),
    ],
)
def test_a_wrong_call_gets_one_clear_line(fanfold, provider, arguments, expected):
    done = fanfold("task", *arguments)
    assert (done.code, done.out, provider.requests) == (2, "", [])
    assert re.fullmatch(f"fanfold: {expected}.*\n", done.err)


def test_json_is_all_that_is_printed(fanfold, job):
    output = json.loads(fanfold(*job, "--json").out)
    assert {"answer", "status", "results", "failed", "conflicts", "usage", "run_id", "messages", "diff"} <= set(output)


@pytest.mark.parametrize("command", [["task", "Do it.", "--apply", "--files"], ["memory", "add"]])
def test_an_empty_name_is_not_the_working_folder(command, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([*command, ""])
    assert "name is empty" in capsys.readouterr().err
