"""`fanfold runs delete`, and what `fanfold memory forget` leaves behind."""

import asyncio
import io
import os
import shutil
import threading
from datetime import date, timedelta
from pathlib import Path

import pytest

from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage
from tests.chat import story as chat_story
from tests.faults.scenes import run_command
from tests.support import story
from tests.support.story import FACTS, QUESTION

SECRET = "My bicycle lock opens with zebra-4711."


@pytest.fixture
def run(provider, monkeypatch, capsys):
    provider.chat = lambda request: chat_story.reply(request.prompt) or story.reply(request.prompt)

    def command(*arguments, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        return run_command(capsys, *arguments)

    return command


def listed(run):
    """Oldest first."""
    return [record["run_id"] for record in reversed(run("runs", "--json").json)]


def is_stored(text):
    """In any byte of any file at home, or in any row on PostgreSQL."""
    if not (url := os.environ.get("FANFOLD_DATABASE_URL")):
        return any(text.encode() in path.read_bytes() for path in Operator.load().home.rglob("*") if path.is_file())
    import psycopg  # only the tests on services have it

    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        rows = str([connection.execute(f"SELECT row::text FROM {table} row").fetchall() for (table,) in tables])
    return text in rows or text.encode().hex() in rows


def test_a_conversation_goes_with_its_tasks_its_memories_and_what_others_recalled_of_it(database, run, provider):
    run("chat", "--kept-messages", 2, typed=[SECRET, "One", "Two", "Three", f"Research: {QUESTION}"])
    first, _ = listed(run)
    run("chat", typed=["I keep bees, and ride a bicycle."])
    assert SECRET in provider.prompts[-1]
    second = listed(run)[-1]
    assert all(map(is_stored, ("zebra-4711", QUESTION, FACTS["ferry"])))

    assert run("runs", "delete", first).out == "Runs deleted: 2. Memories forgotten with them: 6.\n"

    assert not any(map(is_stored, ("zebra-4711", QUESTION, FACTS["ferry"])))
    assert listed(run) == [second]
    assert run("resume", second, typed=["Which bicycle lock?"]).code == 0
    assert ("I keep bees" in provider.prompts[-1], "zebra" in provider.prompts[-1]) == (True, False)


def test_runs_go_by_id_by_age_or_all_at_once(database, run):
    for name in ("Alba", "Brae", "Cara"):
        run("research", f"What is there on {name}?")
    alba, brae, cara = listed(run)
    refused = run("runs", "delete", alba, "nonesuch")
    assert (refused.code, "no run 'nonesuch'" in refused.err, len(listed(run))) == (2, True, 3)
    run("runs", "delete", brae)
    run("runs", "delete", "--before", date.today() - timedelta(days=1))
    assert (listed(run), is_stored("on Brae")) == ([alba, cara], False)
    assert FACTS["ferry"] in run("show", cara).out
    run("runs", "delete", "--before", date.today() + timedelta(days=2))
    assert (listed(run), is_stored("on Alba")) == ([], False)
    run("chat", "--user-id", "bob", typed=[SECRET])
    assert run("runs", "delete", "--all").code == 0
    assert (listed(run), is_stored("zebra-4711")) == ([], False)


def test_a_conversation_is_as_old_as_its_last_turn(run):
    run("chat", typed=["Hello"])
    between = run("memory", "--json").json[0]["created"]
    run("chat", "--resume", typed=["Hello again"])
    assert run("runs", "delete", "--before", between).out.startswith("Runs deleted: 0.")


@pytest.mark.parametrize("arguments", [[], ["--before", "last week"], ["abc", "--all"]])
def test_an_unclear_choice_is_refused(run, arguments):
    with pytest.raises(SystemExit, match="2"):
        run("runs", "delete", *arguments)


def test_a_follow_up_that_keeps_a_deleted_runs_text_is_named(database, run):
    run("research", "What is there on Alba?")
    run("research", "And the ferry?", "--follow-up", *listed(run))
    first, follow_up = listed(run)
    assert run("runs", "delete", first).out.endswith(f"fanfold runs delete {follow_up}\n")
    run("runs", "delete", follow_up)
    assert not is_stored("on Alba")


def test_a_run_that_was_refused_at_its_start_leaves_nothing(database, run):
    assert run("research", SECRET, "--model", "unpriced", "--budget-dollars", 1).code == 2
    run("runs", "delete", "--all")
    assert not is_stored("zebra-4711")


def test_a_run_that_another_command_is_working_on_is_left_alone(run):
    run("research", "What is there on Alba?")
    run("research", "What is there on Brae?")
    alba, brae = listed(run)
    claimed, released = threading.Event(), threading.Event()

    async def work_on_it():
        async with open_storage(Operator.load()) as storage, storage.claim(alba):
            await storage.save({**await storage.find(alba), "status": "running"})
            claimed.set()
            await asyncio.to_thread(released.wait, 60)

    (other := threading.Thread(target=asyncio.run, args=[work_on_it()])).start()
    try:
        assert claimed.wait(60)
        assert (run("runs", "delete", brae, alba).code, listed(run)) == (1, [alba, brae])
        swept = run("runs", "delete", "--all")
        assert (swept.code, alba in swept.err, listed(run), is_stored("on Brae")) == (1, True, [alba], False)
    finally:
        released.set()
        other.join()


def test_the_runs_of_an_earlier_release_can_be_deleted(run):
    (home := Operator.load().home).mkdir()
    shutil.copyfile(Path(__file__).parent.parent / "fixtures/format-1.sqlite", home / "fanfold.sqlite")
    run("runs", "delete", "--all")
    assert not is_stored("island")


@pytest.mark.parametrize("which", [["--all"], ["--matching", "zebra"]])
def test_forgetting_says_what_else_holds_the_text_and_that_command_removes_it(database, run, which):
    run("chat", typed=[SECRET])
    run("chat", typed=["I ride a bicycle."])
    run("chat", "--user-id", "bob", typed=["I keep bees."])
    first, second, bobs = listed(run)
    remedy = run("memory", "forget", *which).out.partition("  fanfold ")[2].split()
    assert set(remedy[2:]) == ({first, second} if which == ["--all"] else {first})
    assert is_stored("zebra-4711")
    run(*remedy)
    assert (is_stored("zebra-4711"), listed(run)[-1]) == (False, bobs)


def remember_a_folder(run, folder, *flags):
    folder.mkdir()
    (folder / "lock.md").write_text(SECRET)
    run("memory", "add", folder, *flags)


def indexes():
    """They are compressed, so looking for the text in their bytes would prove nothing."""
    return [path.name for path in Operator.load().home.glob("indexes/*")]


def test_forgetting_documents_names_the_command_that_deletes_their_index(run, tmp_path):
    run("chat", typed=["Hello"])
    remember_a_folder(run, tmp_path / "docs")
    remedy = run("memory", "forget", "--matching", "zebra").out.partition("  fanfold ")[2].split()
    assert run(*remedy).code == 0
    assert (indexes(), is_stored("zebra-4711"), len(listed(run))) == ([], False, 1)


def test_deleting_all_leaves_no_index_and_keeps_remembered_folders(database, run, tmp_path):
    remember_a_folder(run, tmp_path / "docs", "--user-id", "bob")
    (Operator.load().home / "indexes/not-ours").mkdir()
    assert run("runs", "delete", "--all").code == 0
    assert indexes() == ["not-ours"]
    assert "zebra-4711" in run("memory", "--user-id", "bob", "--json").out


def test_a_home_that_starts_with_a_tilde_holds_the_indexes_too(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("FANFOLD_HOME", "~/kept")
    monkeypatch.chdir(tmp_path)
    remember_a_folder(run, tmp_path / "docs")
    assert list(tmp_path.rglob("indexes")) == [tmp_path / "kept/indexes"]
