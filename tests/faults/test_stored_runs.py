"""Runs that earlier releases stored. If these fail, mend the code: the files are never made again."""

import shutil
from pathlib import Path

import pytest

from fanfold.runtime.storage.runs import FORMAT
from tests.faults.scenes import run_command
from tests.support import story
from tests.support.story import FACTS, TOPICS

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture(params=range(1, FORMAT + 1))
def runs(request, tmp_path, capsys):
    """The stored runs' ids, by status."""
    (tmp_path / "home").mkdir()
    shutil.copyfile(FIXTURES / f"format-{request.param}.sqlite", tmp_path / "home/fanfold.sqlite")
    return {run["status"]: run["run_id"] for run in run_command(capsys, "runs", "--json").json}


def test_a_finished_run_is_shown_exported_and_followed_up(runs, provider, capsys, tmp_path):
    run_id = runs["incomplete"]
    assert f"{FACTS['lighthouse']} [1]" in run_command(capsys, "show", run_id).out
    assert run_command(capsys, "show", run_id, "-o", tmp_path / "report.html").code == 0
    assert provider.requests == []
    provider.chat = lambda r: story.report_all(r.prompt) if story.role_of(r.prompt) == "lead" else story.reply(r.prompt)
    assert FACTS["lighthouse"] in run_command(capsys, "research", "How tall?", "--follow-up", run_id).out


def test_a_killed_run_resumes_where_it_stopped(runs, provider, capsys):
    assert "Not finished: 1 × subagent" in run_command(capsys, "show", runs["interrupted"]).out
    output = run_command(capsys, "resume", runs["interrupted"], "--json").json
    assert output["status"] == "complete"
    assert [finding["statement"] for finding in output["findings"]] == [FACTS[topic] for topic in TOPICS[:5]]
    assert [story.role_of(prompt) for prompt in provider.prompts] == ["subagent", "lead", "citation"]
    assert provider.sent_to("/search") == []
