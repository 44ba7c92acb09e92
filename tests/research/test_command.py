"""fanfold research, runs, show and resume, as a user runs them."""

import json
import re
import signal
import threading

import pytest

from tests.support import story
from tests.support.command import fanfold, start_fanfold, wait_until
from tests.support.provider import Raw
from tests.support.story import FACTS, QUESTION


def test_research_then_runs_then_show(provider):
    done = fanfold("research", QUESTION, "--json")
    output = json.loads(done.stdout)
    assert (done.returncode, output["status"]) == (0, "complete")
    assert "[1.2] search: ferry" in done.stderr
    assert [run["run_id"] for run in json.loads(fanfold("runs", "--json").stdout)] == [output["run_id"]]

    shown = fanfold("show", output["run_id"]).stdout
    assert "Plan for round 2" in shown
    assert re.search(
        rf"Subagent 1\.2 \([\d.]+ s\)\n  objective: ferry\n.*\n  search: ferry.*\n  found: {FACTS['ferry']}", shown
    )
    assert output["report"] in shown


def test_with_no_model_the_best_passages_are_quoted(tmp_path):
    (tmp_path / "docs").mkdir()
    for topic, fact in FACTS.items():
        (tmp_path / f"docs/{topic}.txt").write_text(fact)
    done = fanfold("research", "How tall is the lighthouse?", "--docs", tmp_path / "docs")
    assert done.returncode == 0
    assert re.match(r"> \*\*Incomplete\.\*\* No model is configured.*OPENAI", done.stdout)
    assert f"- {FACTS['lighthouse']} [1]" in done.stdout
    assert fanfold("research", "volcano", "--docs", tmp_path / "docs").returncode == 1


def test_ctrl_c_prints_the_command_that_resumes(provider):
    release = threading.Event()

    def chat(request):
        if "<objective>mill" in request.prompt:
            release.wait(120)
        return story.reply(request.prompt)

    provider.chat = chat
    process = start_fanfold("research", QUESTION)
    wait_until(lambda: any("<objective>mill" in prompt for prompt in provider.prompts))
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    release.set()
    assert "Traceback" not in errors

    resumed = fanfold(*re.search(r"Resume with: fanfold (resume \w+)", errors)[1].split(), "--json")
    assert len(json.loads(resumed.stdout)["findings"]) == 5
    assert sum("<objective>ferry" in prompt for prompt in provider.prompts) == 1


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["  "], "The question is empty. Give it"),
        ([QUESTION, "--docs", "nowhere"], "There is no folder .*nowhere. Check the path"),
        ([QUESTION, "--max-rounds", "0"], "max_rounds cannot be '0'.*greater than or equal to 1. Change --max-rounds"),
        ([QUESTION, "-o", "report.xyz"], "Cannot write report.xyz. End the name"),
    ],
)
def test_a_wrong_call_gets_one_clear_line(provider, arguments, expected):
    done = fanfold("research", *arguments)
    assert (done.returncode, done.stdout, provider.requests) == (2, "", [])
    assert re.fullmatch(f"fanfold: {expected}.*\n", done.stderr)


def test_a_bad_key_names_the_variable_and_not_the_key(provider):
    provider.chat = lambda _: Raw(401, {"error": {"message": "Incorrect API key: sk-test-model-key"}})
    done = fanfold("research", QUESTION)
    assert done.returncode == 1
    assert re.fullmatch(
        r"fanfold: The lead model .* refused the key .* Check OPENAI_API_KEY.*", done.stderr.splitlines()[-1]
    )
    assert "sk-test" not in done.stderr
    assert len(provider.requests) == 1
