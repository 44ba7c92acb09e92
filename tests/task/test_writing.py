"""All of a run's changes are written or none, however it ends, and they can be taken back."""

import os
import re
import signal
import subprocess
import sys

import pytest

from fanfold.tools.files import Edit, apply_changes, recover, settle, undo_changes
from tests.support.provider import error
from tests.support.story import tag
from tests.task.jobs import contents, model, plan, play, replace, run, with_conflicts, workers_called, write

BEFORE = {"a.txt": b"the cat\r\n", "b.txt": b"a cat", "sub/c.txt": b"my cat\n"}
AFTER = {name: data.replace(b"cat", b"dog") for name, data in BEFORE.items()}
CHANGES = [
    settle(Edit(path="new/er/d.txt", encoding="utf-8", before=None, after="new\n")),
    *(settle(Edit(path=n, encoding="utf-8", before=BEFORE[n].decode(), after=AFTER[n].decode())) for n in BEFORE),
]
WITH_THE_NEW = {**AFTER, "new/er/d.txt": b"new\n"}
# The command, which sends itself a signal as it is about to put the second file in place.
SIGNALLED = """
import os, sys
from fanfold.cli.main import main
def stop(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".new") and str(arguments[1]).endswith("b.txt"):
        os.kill(os.getpid(), int(sys.argv[1]))
sys.addaudithook(stop)
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def job(provider, folder):
    play(provider, plan("*.txt", edit=True), replace("cat", "dog"))
    return "task", "Swap the pets.", "--files", write(folder, BEFORE), "--apply"


def failing_on_b(prompt):
    return error(400, "Refused") if tag("target", prompt) == "b.txt" else replace("cat", "dog")(prompt)


def suggested(done, label):
    return re.search(f"{label}[^:]*: fanfold (.*)", done.err)[1].split()


def test_a_failed_worker_holds_back_every_file_and_only_it_is_paid_for_again(fanfold, job, provider, folder):
    play(provider, plan("*.txt", edit=True), failing_on_b)
    first = fanfold(*job)
    assert (first.code, contents(folder), "Nothing was written." in first.out) == (1, BEFORE, True)

    play(provider, None, replace("cat", "dog"))
    paid = workers_called(provider)
    second = fanfold(*suggested(first, "To finish"))
    assert (second.code, contents(folder), workers_called(provider) - paid) == (0, AFTER, {"b.txt": 1})
    assert "- a.txt: written (+1 -1)" in second.out
    assert (fanfold(*suggested(second, "To take it back")).code, contents(folder)) == (0, BEFORE)


def test_a_part_is_written_only_on_request(fanfold, job, provider, folder):
    play(provider, plan("*.txt", edit=True), failing_on_b)
    command = suggested(fanfold(*job), "To write what there is")
    assert (fanfold(*command[:-1]).code, contents(folder)) == (1, BEFORE)
    assert (fanfold(*command).code, contents(folder)) == (0, {**AFTER, "b.txt": BEFORE["b.txt"]})


def test_a_conflict_holds_back_every_file_and_its_workers_are_told_on_a_retry(fanfold, job, provider, folder):
    conflict = with_conflicts("Hm.", {"targets": ["b.txt"], "description": "It should be a hound."})
    play(provider, plan("*.txt"), replace("cat", "dog"), conflict)
    first = fanfold(*job)
    assert (first.code, contents(folder)) == (1, BEFORE)
    play(provider, None, lambda prompt: replace("cat", "hound" if "a hound" in prompt else "ox")(prompt))
    assert (fanfold(*suggested(first, "To finish")).code, contents(folder)) == (0, {**AFTER, "b.txt": b"a hound"})


def test_edits_that_clashed_go_to_one_worker_on_a_retry(fanfold, job, provider, folder):
    both = {"subtasks": [{"target": "b.txt", "instruction": pet} for pet in ("dog", "ox")]}
    play(provider, both, lambda prompt: replace("cat", "-".join(tag("instruction", prompt).split()))(prompt))
    first = fanfold(*job)
    assert (first.code, contents(folder)) == (1, BEFORE)
    assert (fanfold(*suggested(first, "To finish")).code, contents(folder)) == (0, {**BEFORE, "b.txt": b"a dog-ox"})


def test_without_a_synthesis_nothing_is_written(folder):
    stub = model(plan("*.txt"), replace("cat", "dog"), ValueError("it broke"))
    assert (run(stub, files=write(folder, BEFORE), apply=True)["written"], contents(folder)) == ("none", BEFORE)


def test_a_file_that_changed_meanwhile_holds_back_the_rest_and_is_done_again(fanfold, job, provider, folder):
    play(provider, plan("*.txt"), replace("cat", "dog"), lambda _: write(folder, {"b.txt": "my own cat"}) and "Done.")
    first = fanfold(*job)
    assert (first.code, contents(folder)) == (1, {**BEFORE, "b.txt": b"my own cat"})
    assert "- b.txt: not written (it changed after the worker read it)" in first.out
    assert (fanfold(*suggested(first, "To finish")).code, contents(folder)) == (0, {**AFTER, "b.txt": b"my own dog"})


def test_read_only_files_are_left_alone_and_modes_are_kept(fanfold, job, folder):
    for name in BEFORE:
        (folder / name).chmod(0o444)
    first = fanfold(*job, "--partial")
    assert (first.code, contents(folder), first.out.count("it is read-only")) == (1, BEFORE, 3)
    for name in BEFORE:
        (folder / name).chmod(0o750)
    assert (fanfold(*suggested(first, "To write it once")).code, contents(folder)) == (0, AFTER)
    assert (folder / "a.txt").stat().st_mode & 0o777 == 0o750


def test_an_undo_overwrites_no_later_work(fanfold, job, folder):
    undo = suggested(fanfold(*job), "To take it back")
    write(folder, {"b.txt": "mine"})
    refused = fanfold(*undo)
    assert (refused.code, contents(folder)) == (1, {**AFTER, "b.txt": b"mine"})
    assert "b.txt: not restored (it has changed since)" in refused.err
    assert (fanfold(*undo, "--partial").code, contents(folder)) == (0, {**BEFORE, "b.txt": b"mine"})


def test_an_undone_run_says_so_and_can_be_applied_again(fanfold, job, folder):
    run_id = fanfold(*job, "--json").json["run_id"]
    assert {change["state"] for change in fanfold("task", "--run", run_id, "--undo", "--json").json["changes"]} == {
        "proposed"
    }
    assert "None of this run's 3 changes" in fanfold("show", run_id).out
    assert fanfold("task", "--run", run_id, "--undo").code == 2
    assert (fanfold("task", "--run", run_id, "--apply").code, contents(folder)) == (0, AFTER)


def test_an_undo_removes_new_files_and_their_folders(folder):
    applied = apply_changes(write(folder, BEFORE), CHANGES)
    assert contents(folder) == WITH_THE_NEW
    assert undo_changes(folder, applied) == CHANGES
    assert (contents(folder), (folder / "new").exists()) == (BEFORE, False)


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_partway_is_put_back(folder, monkeypatch, call, fault):
    real, calls = getattr(os, call), []

    def fails_once(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise fault
        real(*arguments)

    monkeypatch.setattr(os, call, fails_once)
    try:
        assert {change["reason"] for change in apply_changes(write(folder, BEFORE), CHANGES)} == {None, fault.strerror}
    except KeyboardInterrupt as interrupt:
        assert interrupt is fault
    assert (contents(folder), (folder / "new").exists()) == (BEFORE, False)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_step_comes_to_all_or_none(tmp_path, undoing):
    def killed_at(step, folder, changes):
        if not (child := os.fork()):
            steps = iter(range(step))
            sys.addaudithook(
                lambda event, _: event.startswith(("os.", "open")) and next(steps, None) is None and os._exit(1)
            )
            try:
                (undo_changes if undoing else apply_changes)(folder, changes)
            finally:
                os._exit(0)
        return os.waitpid(child, 0)[1]

    endings, was_ever_mixed = [], False
    for step in range(1000):
        folder = write(tmp_path / str(step), BEFORE)
        was_killed = killed_at(step, folder, apply_changes(folder, CHANGES) if undoing else CHANGES)
        was_ever_mixed |= len({b"cat" in contents(folder)[name] for name in BEFORE}) == 2
        recover(folder)
        endings.append([BEFORE, WITH_THE_NEW].index(contents(folder)))
        if not was_killed:
            break
    assert (was_ever_mixed, set(endings), endings) == (True, {0, 1}, sorted(endings, reverse=undoing))


@pytest.mark.parametrize(("sent", "told", "left"), [(signal.SIGKILL, "None", BEFORE), (signal.SIGINT, "All", AFTER)])
def test_after_a_kill_or_ctrl_c_show_tells_which_and_resume_finishes(fanfold, job, provider, folder, sent, told, left):
    subprocess.run([sys.executable, "-c", SIGNALLED, str(int(sent)), *job], capture_output=True, check=False)
    run_id, paid = fanfold("runs", "--json").json[0]["run_id"], len(provider.requests)
    assert f"{told} of this run's 3 changes are in {folder}" in fanfold("show", run_id).out
    assert contents(folder) == left
    assert (fanfold("resume", run_id).code, contents(folder), len(provider.requests)) == (0, AFTER, paid)


@pytest.mark.parametrize("code", ["\r", "\x1b[2K", "\x08", "\x9b", "\u202e"])
def test_no_control_code_in_a_diff_reaches_the_terminal(fanfold, job, provider, monkeypatch, code):
    play(provider, plan("sub/c.txt"), replace("cat", f"wolf{code}dog"))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    done = fanfold(*job[:-1])
    shown = fanfold("show", suggested(done, "To write it")[2])
    for text in (done.out, shown.out):
        assert (code in text, f"+my wolf{code.encode('unicode_escape').decode()}dog" in text) == (False, True)


def test_the_library_writes_half_a_job_only_on_request(folder):
    changes = run(model(plan("*.txt", edit=True), failing_on_b), files=write(folder, BEFORE))["changes"]
    assert ({change["state"] for change in apply_changes(folder, changes)}, contents(folder)) == ({"refused"}, BEFORE)
    apply_changes(folder, changes, partial=True)
    assert contents(folder) == {**AFTER, "b.txt": BEFORE["b.txt"]}


def test_a_write_leaves_nothing_in_the_shared_temporary_folder(folder, tmp_path, monkeypatch):
    (shared := tmp_path / "shared").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(shared))
    apply_changes(write(folder, BEFORE), CHANGES)
    assert (contents(folder), list(shared.iterdir())) == (WITH_THE_NEW, [])


def test_a_file_with_hard_links_is_neither_parted_from_them_nor_written_through(fanfold, job, folder):
    (backup := folder.parent / "backup.txt").hardlink_to(folder / "b.txt")
    first = fanfold(*job)
    assert (first.code, contents(folder), "hard links" in first.out) == (1, BEFORE, True)
    (folder / "b.txt").unlink()
    write(folder, {"b.txt": "a cat"})
    assert (fanfold(*suggested(first, "To write it once")).code, contents(folder)) == (0, AFTER)
    assert backup.read_bytes() == BEFORE["b.txt"]
