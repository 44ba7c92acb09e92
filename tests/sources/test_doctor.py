"""The checks before a run, and the command that shows them."""

import json
from importlib.metadata import version

import pytest
from langchain_core.tools import tool

from fanfold.cli.main import main
from fanfold.tools import Folder, Tavily
from fanfold.tools.sources.preflight import Check, preflight
from tests.support.provider import Raw


def doctor(capsys, *arguments):
    code = main(["doctor", "--json", *map(str, arguments)])
    return code, [Check(**check) for check in json.loads(capsys.readouterr().out)]


async def test_preflight_spends_nothing_and_reports_each_failure(provider, tmp_path):
    unused = tool("unused", description="Fails if it is called.")(lambda topic: 1 / 0)
    checks = await preflight([Folder(tmp_path / "nowhere"), Tavily()], [unused])
    assert [(check.name, check.ok) for check in checks] == [("documents", False), ("the web", True), ("tools", True)]
    assert provider.requests == []


def test_all_is_well(provider, tmp_path, capsys):
    provider.chat = lambda _: "OK"
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.md").write_text("# Ferry\nIt is green.")
    (tmp_path / "docs/old.doc").write_text("x")
    code, checks = doctor(capsys, "--docs", tmp_path / "docs", "--web", "tavily", "--subagent-model", "small")
    assert (code, [check.name for check in checks]) == (0, ["model", "model", "documents", "the web", "storage"])
    assert "1 not read (old.doc" in checks[2].detail
    assert (len(provider.prompts), len(provider.sent_to("/search"))) == (2, 1)


def test_each_failure_names_its_remedy_and_no_key(provider, tmp_path, monkeypatch, capsys):
    provider.chat = provider.search = lambda _: Raw(401, {"error": {"message": "Bad key: sk-test-model-key"}})
    (tmp_path / "file").touch()
    monkeypatch.setenv("FANFOLD_HOME", str(tmp_path / "file"))
    code, checks = doctor(capsys)
    assert (code, [check.ok for check in checks]) == (1, [False] * 3)
    for check, variable in zip(checks, ["OPENAI_API_KEY", "TAVILY_API_KEY", "FANFOLD_HOME"], strict=True):
        assert variable in check.detail
        assert "sk-test" not in check.detail


def test_with_nothing_set_up(capsys):
    assert main(["doctor"]) == 1
    model, sources, storage = capsys.readouterr().out.splitlines()
    assert model.startswith("FAILED  model      No model is configured. Set OPENAI_API_KEY")
    assert sources.startswith("FAILED  sources    There is nothing to search. Give a folder")
    assert storage.startswith("ok      storage")


def test_the_models_of_task_and_chat_and_the_embeddings_are_tried(provider, monkeypatch, capsys):
    provider.chat = lambda _: "OK"
    for name in ("worker_model", "primary_model", "embedding_model"):
        monkeypatch.setenv(f"FANFOLD_{name.upper()}", name)
    code, checks = doctor(capsys)
    assert {"worker_model", "primary_model", "embedding_model"} <= {
        sent.body.get("model") for sent in provider.requests
    }
    assert (code, [check.name for check in checks if not check.ok]) == (1, ["memory"])


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"fanfold {version('fanfold')}\n"
