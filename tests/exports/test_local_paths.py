"""An export that is handed on does not tell where the user's files are kept."""

import html
import re
import zipfile
from urllib.parse import unquote

import pytest

from fanfold.cli.exports import export
from fanfold.graphs import create_research_graph, create_table_graph, create_verify_graph
from fanfold.runtime.settings import Operator
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder
from fanfold.tools.reports import report_text

FACT = "The ferry carries 310 passengers."
PDF = pytest.param(".pdf", marks=pytest.mark.services)


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "ingrid"))
    (folder := tmp_path / "ingrid/borealis/notes/old").mkdir(parents=True)
    (folder / "the ferry (1).md").write_text(f"# Ferry\n\n{FACT}\n")
    (folder.parents[1] / "out").mkdir()
    return folder.parent


def researched(notes):
    lead = [{"done": False, "subtasks": [{"objective": "ferry"}]}, {"done": True, "report": f"{FACT} [F1]"}]
    model = ScriptedModel(lead=lead, subagent={"findings": [f"{FACT} [P1]"]}, citation={"supported": [1]})
    return create_research_graph(model, sources=[Folder(notes)]).invoke({"question": "What does the ferry carry?"})


def verified(report, notes):
    graph = create_verify_graph(ScriptedModel(citation={"supported": [1]}), operator=Operator.load(docs=[notes]))
    return graph.invoke({"report": report})


def inside(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


def tells_of_folders(text):
    return "ingrid" in text or "borealis" in text


@pytest.mark.parametrize("suffix", [".md", ".html", ".docx", PDF])
@pytest.mark.parametrize(
    ("place", "link"), [("ingrid/borealis/out", "../notes/old/the%20ferry"), (".", "./the%20ferry")]
)
def test_a_report_links_from_where_it_lies_and_is_still_verified(notes, tmp_path, suffix, place, link):
    export(researched(notes), path := tmp_path / place / f"report{suffix}")
    report = report_text(path.read_bytes(), path.name)
    assert (tells_of_folders(inside(path) + report), link in inside(path), link in report) == (False, True, True)
    assert [claim["verdict"] for claim in verified(report, notes)["claims"]] == ["supported"]


def test_an_audit_keeps_its_marks_in_place(notes):
    url = next(notes.rglob("*.md")).as_uri()
    output = verified(f"{FACT} [Ferry]({url})\n\nThe ferry carries 999 passengers. [Ferry]({url})\n", notes)
    export(output, path := notes.parent / "audit.html")
    assert not tells_of_folders(page := inside(path))
    assert re.search(r'<span class="claim [^<>]*>The ferry carries 999 passengers\.', page)


@pytest.mark.parametrize("suffix", [".html", ".xlsx", ".md", ".csv"])
def test_a_table_does_too(notes, suffix):
    model = ScriptedModel(row={"cells": {"seats": {"value": 310, "from": ["P1"]}}}, citation={"supported": [1]})
    table = create_table_graph(model, sources=[Folder(notes)]).invoke({"ask": "Seats", "columns": ["seats"]})
    export(table, path := notes.parent / f"table{suffix}")
    link = re.search(r'[">(,](\./notes[^"<#),]+)', inside(path))[1]
    assert ((path.parent / unquote(html.unescape(link))).is_file(), tells_of_folders(inside(path))) == (True, False)
