"""`-o` never replaces what the run reads."""

import subprocess

import pytest

from tests.faults.scenes import run_command
from tests.support.command import FANFOLD
from tests.task.jobs import contents, plan, play, write

FILES = {"docs/ferry.md": b"The ferry leaves at 9.\n", "report.md": b"The ferry leaves at 9 [1].\n\n[1]: ferry.md\n"}
COMMANDS = {
    "research": ["research", "When does the ferry leave?", "--docs", "docs"],
    "verify": ["verify", "report.md", "--docs", "docs", "--offline", "--no-model"],
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "work", FILES))
    return tmp_path / "work"


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["docs/ferry.md", "docs/../docs/ferry.md", "link.md"])
def test_a_document_is_not_replaced_and_nothing_is_spent(provider, capsys, here, command, name):
    (here / "link.md").symlink_to("docs/ferry.md")
    done = run_command(capsys, *COMMANDS[command], "-o", name)
    assert (done.code, "would overwrite" in done.err, provider.requests) == (2, True, [])
    assert FILES.items() <= contents(here).items()


@pytest.mark.parametrize("later", ["show", "resume"])
def test_nor_by_a_later_command(provider, capsys, here, later):
    play(provider, plan("ferry.md", edit=False))
    for command, name in [(COMMANDS["verify"], "report.md"), (["task", "Read.", "--files", "docs"], "docs/ferry.md")]:
        run_id = run_command(capsys, *command, "--json").json["run_id"]
        assert (run_command(capsys, later, run_id, "-o", name).code, contents(here)) == (2, FILES)


def test_nor_the_file_that_is_standard_input(here):
    with (here / "report.md").open() as report:
        done = subprocess.run([*FANFOLD, "verify", "-", "--offline", "-o", "report.md"], stdin=report, check=False)
    assert (done.returncode, contents(here)) == (2, FILES)


def test_an_earlier_export_is_replaced(capsys, here):
    (here / "out.md").write_text("Old.")
    assert run_command(capsys, *COMMANDS["research"], "-o", "out.md").code == 0
    assert "leaves at 9" in (here / "out.md").read_text()
