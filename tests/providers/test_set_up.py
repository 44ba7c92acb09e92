"""What forms, image builds and Windows do differently."""

import asyncio
import sys
from pathlib import Path

import pytest
from pathspec import PathSpec

from fanfold.cli.main import event_loop
from fanfold.graphs import create_research_graph
from fanfold.runtime.settings.research import ResearchSettings
from tests.faults.scenes import assert_answered
from tests.support import story

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("as_context", [dict, ResearchSettings])
def test_a_forms_blank_fields_count_as_unset(as_context):
    blanks = as_context(**dict.fromkeys(ResearchSettings.model_fields, ""))
    graph = create_research_graph(story.model(), sources=[story.source()])
    assert_answered(graph.invoke({"question": "", "messages": [("user", story.QUESTION)]}, context=blanks))


def test_the_file_of_keys_stays_out_of_a_servers_image():
    ignored = PathSpec.from_lines("gitignore", (ROOT / ".dockerignore").read_text().splitlines())
    assert list(ignored.match_files([".env", ".env.local", "langgraph.json", "graphs/chat.py"])) == [
        ".env",
        ".env.local",
    ]


def test_on_windows_postgresql_gets_the_event_loop_that_psycopg_takes(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        with_sqlite = event_loop()
        windows.setenv("FANFOLD_DATABASE_URL", "postgresql://127.0.0.1/fanfold")
        with_postgresql = event_loop()
    assert (with_sqlite, with_postgresql) == (None, asyncio.SelectorEventLoop)
