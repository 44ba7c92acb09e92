"""`fanfold chat` and `fanfold memory`."""

import io
import json
import os
import shlex
import subprocess
import threading

import pytest

from fanfold.cli.main import main
from tests.support.command import FANFOLD, start_fanfold, wait_until
from tests.support.provider import error
from tests.support.story import FACTS, QUESTION


@pytest.fixture
def run(provider, monkeypatch, capsys):
    def command(*arguments, typed=(), code=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        assert main([*map(str, arguments)]) == code
        return capsys.readouterr()

    return command


@pytest.fixture
def released(provider):
    """The lead answers once this is set."""
    event, answer = threading.Event(), provider.chat

    def chat(request):
        if "You lead" in request.prompt:
            event.wait()
        return answer(request)

    provider.chat = chat
    yield event
    event.set()


def test_a_script_gets_its_replies_and_its_research_and_both_are_listed(run):
    printed = run("chat", typed=["Hello", "", f"Research: {QUESTION}"]).out
    assert printed.startswith("Noted.\n\nI have started on it.\n\n**Research finished")
    runs = {record["graph"]: record["run_id"] for record in json.loads(run("runs", "--json").out)}
    assert "> Hello\n\nNoted." in run("show", runs["chat"]).out
    assert FACTS["ferry"] in json.loads(run("show", runs["research"], "--json").out)["report"]
    assert run("resume", runs["chat"], typed=["And the ferry?"]).out.startswith(f"{FACTS['ferry']} [1]")


def test_tasks_cancel_and_research_that_goes_on_after_a_restart(run, released):
    first = run(
        "chat",
        typed=["/tasks", "Research: Who built the bridge?", "/cancel", f"Research: {QUESTION}", "/tasks", "/exit"],
    )
    assert "No background tasks" in first.out
    assert "cancelled  Who built the bridge?" in first.out
    assert "Unfinished research (1)" in first.err
    released.set()
    assert FACTS["ferry"] in run("chat", "--resume").out


@pytest.mark.services
def test_research_survives_a_kill_and_no_search_is_repeated(run, provider):
    killed, answer = threading.Event(), provider.chat
    provider.chat = lambda request: ("<report>" not in request.prompt or killed.wait(120)) and answer(request)
    with start_fanfold("chat", stdin=subprocess.PIPE) as process:
        print(f"Research: {QUESTION}", file=process.stdin, flush=True)
        try:
            wait_until(lambda: any("<report>" in prompt for prompt in provider.prompts))
            assert "another command" in run("chat", "--resume", code=1).err
        finally:
            process.kill()
    killed.set()
    searches = len(provider.sent_to("/search"))
    assert run("chat", "--resume").out.count(FACTS["ferry"]) == 1
    assert len(provider.sent_to("/search")) == searches


@pytest.mark.parametrize(
    ("arguments", "typed", "problem"),
    [
        (["chat", "--resume"], [], "no conversation to resume"),
        (["chat", "--history-tokens", "few"], [], "history_tokens cannot be"),
        (["chat"], ["/cancel zzz"], "has no task 'zzz'"),
        (["memory", "forget", "zzz"], [], "no memory 'zzz'"),
        (["memory", "forget", "--matching", ""], [], "needs some text"),
        (["memory", "add", "nowhere"], [], "is not a folder"),
    ],
)
def test_a_wrong_call_gets_one_line(run, arguments, typed, problem):
    [line] = run(*arguments, typed=typed, code=2).err.splitlines()
    assert problem in line


def test_with_no_model_it_says_how_to_add_one(run, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "Set OPENAI_API_KEY" in run("chat", code=2).err


def test_memory_is_listed_and_forgotten_for_one_user(run):
    run("chat", typed=["My puppy is called Biscuit.", "I like plums.", "I row on Sundays."])
    run("chat", "--user-id", "bob", typed=["I keep bees."])
    assert "Biscuit" in run("chat", typed=["What is my puppy called?"]).out
    assert run("memory", "forget", "--matching", "biscuit").out.startswith("Forgot 2.\n")
    assert "Biscuit" not in run("chat", typed=["Which puppy?"]).out
    [plums] = json.loads(run("memory", "list", "--matching", "plums", "--json").out)
    run("memory", "forget", plums["id"])
    assert ("plums" in (listed := run("memory").out), "bees" in listed, "Sundays" in listed) == (False, False, True)
    run("memory", "forget", "--all")
    assert (run("memory", "--json").out, "bees" in run("memory", "--user-id", "bob").out) == ("[]\n", True)


def test_a_remembered_folder_follows_edits_and_deletions(run, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for name in ("ferry", "mill", "bridge"):
        (folder / f"{name}.txt").write_text(FACTS[name])
    (folder / "broken.docx").write_text("not a document")
    assert "Not read: broken.docx" in run("memory", "add", folder).err
    (folder / "mill.txt").unlink()
    (folder / "ferry.txt").write_text("The ferry has sunk.", encoding="utf-16")
    assert run("memory", "add", folder).out == "Documents: 1 added, 1 unchanged, 1 removed.\n"
    assert {item["text"] for item in json.loads(run("memory", "--json").out)} == {
        "The ferry has sunk.",
        FACTS["bridge"],
    }


@pytest.mark.services
def test_in_a_terminal_research_arrives_above_a_half_typed_line(released, tmp_path):
    def tmux(*arguments):
        command = ["tmux", "-S", tmp_path / "tmux", *arguments]
        return subprocess.run(
            command, check=True, capture_output=True, text=True, env={**os.environ, "LANG": "C.UTF-8"}
        ).stdout

    def wait_for(text):
        wait_until(lambda: text in tmux("capture-pane", "-p", "-J"))

    tmux("new-session", "-d", "-x", "120", "-y", "80", f"{shlex.join(FANFOLD)} chat; cat")
    try:
        wait_for("\n>")
        tmux("send-keys", f"Research: {QUESTION}", "Enter")
        wait_for(": research")
        tmux("send-keys", "And the fe")
        wait_for("> And the fe")
        released.set()
        wait_for("(https://mill.example/about)")
        tmux("send-keys", "rry?", "Enter")
        wait_for("1. [Ferry]")
        tmux("send-keys", "/exit", "Enter")
        wait_for("Resume with: fanfold resume")
    finally:
        tmux("kill-server")


@pytest.mark.parametrize("status", [400, 401])
def test_a_script_that_gets_no_answer_fails(run, provider, status):
    provider.chat = lambda _: error(status, "No.")
    assert "During task" not in run("chat", typed=["Hello"], code=1).err


def test_a_folder_that_has_moved_can_be_forgotten(run, tmp_path):
    (folder := tmp_path / "my notes").mkdir()
    (folder / "ferry.md").write_text("The ferry is green.")
    run("memory", "add", folder)
    folder.rename(tmp_path / "moved")
    remedy = run("memory", "add", folder, code=2).err.partition("To forget them: fanfold ")[2]
    assert run(*shlex.split(remedy)).out.startswith("Forgot 1.\n")
