"""What a task loses or passes over is refused or said."""

import os
from contextlib import suppress

import pytest

from tests.task.jobs import model, plan, replace, rewrite, run, write

ROWS = "".join(f"{100 + n},Customer {100 + n},{n % 28 + 1:02}/03/2026\n" for n in range(100))


@pytest.mark.parametrize(("kept", "status"), [(100, "complete"), (75, "failed")])
def test_rows_cannot_go_while_every_other_is_changed(folder, kept, status):
    worker = rewrite(lambda text: "\n".join(text.replace("/03/", ".3.").splitlines()[:kept]))
    assert run(model(plan("a.csv", edit=True), worker), files=write(folder, {"a.csv": ROWS}))["status"] == status


@pytest.mark.parametrize(("kept", "is_said"), [(100, False), (10, True)])
def test_a_copy_that_is_much_shorter_than_its_source_is_remarked_on(folder, kept, is_said):
    scripted = model(plan("a.csv", save_as="de/{path}"), rewrite(lambda text: "\n".join(text.splitlines()[:kept])))
    answer = run(scripted, files=write(folder, {"a.csv": ROWS}))["answer"]
    assert ("de/a.csv is much shorter than its source. Lines: 10/100" in answer) == is_said
    assert ("only 10/100 of its target's lines" in scripted.prompts("synthesis")[0]) == is_said


@pytest.mark.parametrize("planner", [plan("*.yml"), [{"search": ["3.9"]}, plan("app.yml")]], ids=["pattern", "search"])
def test_hidden_files_that_the_job_would_cover_are_named(folder, planner):
    write(folder, {"app.yml": "python: 3.9\n", ".github/ci.yml": "python: 3.9\n", ".other": "Nothing."})
    answer = run(model(planner, replace("3.9", "3.12")), files=folder)["answer"]
    assert (".github/ci.yml" in answer, ".other" in answer) == (True, False)


def test_a_folder_that_is_not_there_fails(folder):
    assert run(model(plan("contracts/")), files=write(folder, {"a.txt": "Text."}))["status"] == "failed"


def test_writing_keeps_extended_attributes_and_renews_the_time(folder):
    path = write(folder, {"a.txt": "Nine.\n"}) / "a.txt"
    os.utime(path, (0, 0))
    has_attribute = False
    with suppress(OSError):  # Some file systems have none.
        os.setxattr(path, "user.note", b"kept")
        has_attribute = True
    run(model(plan("a.txt"), replace("Nine", "Ten")), files=folder, apply=True)
    assert not has_attribute or os.getxattr(path, "user.note") == b"kept"
    assert path.read_text() == "Ten.\n" and path.stat().st_mtime > 0
