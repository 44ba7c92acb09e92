"""The store: its format, its faults, and commands that share it."""

import asyncio
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from fanfold.graphs import create_research_graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage import runs as storage
from fanfold.runtime.storage.runs import open_storage
from fanfold.tools import Page
from tests.faults import forked
from tests.faults.scenes import THREAD, assert_answered, play, run_command, sent, usual
from tests.support.command import wait_until
from tests.support.dev_server import free_port
from tests.support.postgres import PASSWORD
from tests.support.provider import error
from tests.support.story import FACTS, QUESTION, tag


def newest(capsys):
    return run_command(capsys, "runs", "--json").json[0]


def assert_one_line(ran, code, expected):
    assert (ran.code, ran.out) == (code, "")
    assert re.fullmatch(f"fanfold: {expected}.*\n", ran.err), ran.err


async def test_nul_lone_surrogates_and_emoji_are_stored(database, provider):
    odd = "\x00 \ud83d 🚢"
    provider.pages = [Page("https://ferry.example/\ud83d", f"Ferry {odd}", f"{FACTS['ferry']} Ahoy {odd}")]
    play(provider, plan={"done": False, "subtasks": [{"objective": f"ferry {odd}"}]})
    async with open_storage(Operator.load()) as opened:
        graph = create_research_graph(checkpointer=opened.checkpointer)
        result = await graph.ainvoke({"question": f"Ferries {odd}?"}, THREAD)
        assert (await graph.aget_state(THREAD)).values["report"] == result["report"]
    assert "🚢" in result["report"]


def test_a_store_from_a_newer_release_is_refused(database, capsys, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(storage, "FORMAT", storage.FORMAT + 1)
        assert run_command(capsys, "runs").code == 0
    assert_one_line(run_command(capsys, "runs"), 1, r"The store has format \d+, .* Upgrade fanfold")


async def test_first_time_set_up_by_many_at_once(database):
    async def count_runs():
        async with open_storage(Operator.load()) as opened:
            return len(await opened.runs())

    assert await asyncio.gather(*(asyncio.to_thread(asyncio.run, count_runs()) for _ in range(6))) == [0] * 6


@pytest.mark.services
def test_commands_share_a_new_store_at_once(database, provider, capsys):
    processes = [forked.start("research", QUESTION) for _ in range(4)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4
    assert [run["status"] for run in run_command(capsys, "runs", "--json").json] == ["complete"] * 4


@pytest.mark.services
def test_a_live_run_is_shown_but_not_resumed_and_a_killed_one_is_not_running(database, provider, capsys):
    play(provider, ("ferry", "mill"), subagent=lambda r: provider.stall() if "<objective>mill" in r.prompt else None)
    process = forked.start("research", QUESTION)
    wait_until(lambda: len(sent(provider, "subagent")) == 2)
    run = newest(capsys)
    assert run["status"] == "running"
    wait_until(lambda: FACTS["ferry"] in run_command(capsys, "show", run["run_id"]).out)

    paid = len(provider.requests)
    assert_one_line(run_command(capsys, "resume", run["run_id"]), 1, r"Run \w+ is still running in another command")
    assert len(provider.requests) == paid

    process.kill()
    wait_until(lambda: newest(capsys)["status"] == "interrupted")
    shown = run_command(capsys, "show", run["run_id"]).out
    assert shown.endswith(f"Not finished: 1 × subagent\nResume with: fanfold resume {run['run_id']}\n")

    play(provider)
    resumes = [forked.start("resume", run["run_id"]) for _ in range(2)]
    for resume in resumes:
        resume.join()
    assert newest(capsys)["status"] == "complete"
    assert [tag("objective", request.prompt) for request in sent(provider, "subagent")[2:]] == ["mill"]
    assert len(sent(provider, "report")) == 1


@pytest.mark.parametrize("by", ["flag", "variable"])
def test_resume_corrects_a_wrong_model_name(provider, capsys, monkeypatch, by):
    provider.chat = lambda request: error(404, "No such model") if request.body["model"] == "typo" else usual(request)
    monkeypatch.setenv("FANFOLD_SUBAGENT_MODEL", "typo")
    assert run_command(capsys, "research", QUESTION).code == 1
    run = newest(capsys)
    assert run["status"] == "failed"

    monkeypatch.setenv("FANFOLD_SUBAGENT_MODEL", "right" if by == "variable" else "typo")
    flags = ["--subagent-model", "right"] if by == "flag" else []
    assert_answered(run_command(capsys, "resume", run["run_id"], "--json", *flags).json)
    assert (len(sent(provider, "plan")), sent(provider, "subagent")[-1].body["model"]) == (1, "right")


def test_a_correction_is_bound_by_the_operators_list_of_models(provider, capsys, monkeypatch):
    monkeypatch.setenv("FANFOLD_ALLOWED_MODELS", "small")
    play(provider, plan=[error(402, "Pay up")])
    run_command(capsys, "research", QUESTION, "--model", "small")
    assert "does not offer 'large'" in run_command(capsys, "resume", newest(capsys)["run_id"], "--model", "large").err
    assert len(provider.requests) == 1


def test_a_resume_in_a_shell_without_the_key_does_not_end_the_run_without_it(provider, capsys, monkeypatch):
    play(provider, plan=[error(402, "Pay up")])
    run_command(capsys, "research", QUESTION)
    monkeypatch.delenv("TAVILY_API_KEY")
    ran = run_command(capsys, "resume", newest(capsys)["run_id"])
    assert_one_line(ran, 2, "That run started with TAVILY_API_KEY set")


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        ("UPDATE checkpoints SET checkpoint = x'c1c1'", "That run is damaged"),
        ("UPDATE writes SET value = x'c1c1'", "That run is damaged"),
        ("UPDATE store SET value = 'no'", "The store .* cannot be used .*damaged"),
        ("DROP TABLE store", "The store .* cannot be used .* move the file away"),
    ],
)
def test_a_damaged_store_gets_one_line(provider, capsys, tmp_path, damage, expected):
    play(provider)
    run_id = run_command(capsys, "research", QUESTION, "--json").json["run_id"]
    with closing(sqlite3.connect(tmp_path / "home/fanfold.sqlite")) as connection:
        connection.executescript(damage)
    assert_one_line(run_command(capsys, "show", run_id), 1, expected)


def test_a_file_that_is_no_store_is_left_as_it_is(capsys, tmp_path):
    (tmp_path / "home").mkdir()
    (path := tmp_path / "home/fanfold.sqlite").write_text(text := "My notes. " * 100)
    assert_one_line(run_command(capsys, "runs"), 1, "The store .*fanfold.sqlite cannot be used .*not a database")
    assert path.read_text() == text


def test_a_home_that_cannot_be_made_gets_one_line(capsys, tmp_path):
    (tmp_path / "home").touch()
    assert_one_line(run_command(capsys, "runs"), 1, "The store in .* Set FANFOLD_HOME")


def test_without_the_extra_postgres_says_how_to_install_it(capsys, monkeypatch):
    monkeypatch.setenv("FANFOLD_DATABASE_URL", f"postgresql://127.0.0.1:{free_port()}/runs")
    monkeypatch.setitem(sys.modules, "fanfold.runtime.storage.postgres", None)
    assert_one_line(run_command(capsys, "runs"), 2, r".*pip install 'fanfold\[postgres\]'")


@pytest.mark.services
def test_a_wrong_database_url_gets_one_line_without_the_password(postgres, capsys, monkeypatch):
    for url, code, expected in [
        (f"postgresql://me:{PASSWORD}@127.0.0.1:{free_port()}/runs", 1, "The store in PostgreSQL .*refused"),
        (postgres.url.replace(PASSWORD, f"{PASSWORD}2"), 1, "The store in PostgreSQL .*authentication failed"),
        (f"mysql://me:{PASSWORD}@127.0.0.1/runs", 2, "FANFOLD_DATABASE_URL is not valid"),
    ]:
        monkeypatch.setenv("FANFOLD_DATABASE_URL", url)
        assert_one_line(ran := run_command(capsys, "runs"), code, expected)
        assert PASSWORD not in ran.err


@pytest.mark.services
def test_a_run_outlives_a_restart_of_its_database(postgres, provider, capsys, monkeypatch):
    monkeypatch.setenv("FANFOLD_DATABASE_URL", postgres.new_database())
    play(provider, report=[lambda _: postgres.stop()])
    try:
        ran = run_command(capsys, "research", QUESTION)
    finally:
        postgres.start()
    assert (ran.code, "Traceback" in ran.err) == (1, False)
    run_id = re.search(r"fanfold: The store in PostgreSQL .* Resume with: fanfold resume (\w+)\n$", ran.err)[1]
    assert_answered(run_command(capsys, "resume", run_id, "--json").json)
    assert len(sent(provider, "subagent")) == 1


async def test_a_closed_store_leaves_no_task_behind():
    before = asyncio.all_tasks()
    async with open_storage(Operator.load()) as storage:
        await storage.runs()
    assert asyncio.all_tasks() == before


async def test_a_write_that_was_cancelled_midway_leaves_the_file_whole_and_unlocked(monkeypatch):
    began, may_end = threading.Event(), threading.Event()
    place = {"configurable": {"thread_id": "one", "checkpoint_ns": ""}}
    async with open_storage(Operator.load()) as first:
        dump = first.checkpointer.serde.dumps_typed
        monkeypatch.setattr(
            first.checkpointer.serde, "dumps_typed", lambda value: began.set() or (may_end.wait(10) and dump(value))
        )
        write = asyncio.create_task(first.checkpointer.aput(place, empty_checkpoint(), {"step": 1}, {}))
        await asyncio.to_thread(began.wait, 10)
        write.cancel()
        asyncio.get_running_loop().call_later(0.05, may_end.set)
    async with open_storage(Operator.load()) as second:
        await second.checkpointer.aput(place, empty_checkpoint(), {"step": 2}, {})
        assert [stored.metadata["step"] async for stored in second.checkpointer.alist(place)] == [2, 1]


def test_listing_the_runs_loads_no_graph():
    program = "import sys; from fanfold.cli.main import main; print(main(['runs']), 'langgraph.graph' in sys.modules)"
    listed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert listed.stdout.splitlines()[-1] == "0 False"
