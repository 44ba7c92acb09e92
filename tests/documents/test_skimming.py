"""In a folder of many PDFs, each is indexed from its plain text and read in full when it is first needed."""

import asyncio
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fanfold.graphs import create_research_graph, create_table_graph
from fanfold.nodes.table.files import file_subjects
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder
from fanfold.tools.documents import FolderIndex, Unreadable, index, parse_file, workers
from tests.documents.printing import PICTURE, at, pdf

FILLER = "".join(at(50, 500 - 12 * line, f"Clause {line} binds both parties for the whole term.") for line in range(5))
CHANGED = at(50, 700, "The tenant may") + at(125, 700, "not") + at(143, 700, "sublet.") + "125 702.5 14 0.6 re f\n"


def lease(first, *more, **options):
    return pdf(first + FILLER, *[FILLER] * 10, *more, **options)


@pytest.fixture(autouse=True)
def full_reads(folder, monkeypatch):
    """The names of the files that have been read in full."""
    (folder / "quay.pdf").write_bytes(lease(at(50, 740, "The quay", 16, "Helvetica-Bold") + CHANGED))
    (folder / "shed.pdf").write_bytes(lease(at(50, 700, "The shed's tenant may not sublet.")))
    vessel = "/FT /Tx /T (a) /V (Kittiwake) /Rect [100 696 250 712]"
    (folder / "berth.pdf").write_bytes(lease(at(50, 700, "Vessel:"), fields=[vessel]))
    time.sleep(0.05)
    names = []

    def noting(file, **how):
        if not (document := parse_file(file, **how)).skimmed:
            names.append(file.name)
        return document

    monkeypatch.setattr(index, "_MOST_PDFS_READ_IN_FULL", 2)
    monkeypatch.setattr(workers, "_cores", lambda: 1)
    monkeypatch.setattr(workers, "parse_file", noting)
    return names


@pytest.fixture
def opened(folder, tmp_path):
    def open_index():
        (opened := FolderIndex(folder, tmp_path / "cache")).refresh()
        return opened

    return open_index


def test_only_what_is_shown_is_read_in_full_and_only_once(opened, folder, full_reads):
    first = opened()
    assert full_reads == []
    with ThreadPoolExecutor(4) as pool:
        hits = list(pool.map(lambda _: first.search("quay", 5), range(4)))
    assert hits == [opened().search("quay", 5)] * 4
    assert full_reads == ["quay.pdf"]
    [(_, page)] = hits[0]
    assert page.text == parse_file(folder / "quay.pdf").text
    assert page.text.startswith("# The quay\n\nThe tenant may [struck-out text] sublet.")


def test_struck_out_text_is_counted_once_the_file_is_read_in_full(opened):
    (first := opened()).search("quay", 5)
    assert first.snapshot().problems == opened().refresh() == [("quay.pdf", "places with struck-out text: 1")]


def test_a_form_entry_is_found_before_its_file_is_read_in_full(opened):
    assert [path.name for path, _ in opened().search("kittiwake", 5)] == ["berth.pdf"]


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize(("phrase", "name"), [("may not sublet", "shed.pdf"), ("may sublet", "quay.pdf")])
async def test_find_counts_no_struck_word(folder, tmp_path, monkeypatch, phrase, name, cores):
    await (source := Folder(folder, home=tmp_path)).prepare()
    monkeypatch.setattr(workers, "_cores", lambda: cores)
    count, line = (await source.find("*", [phrase], 1)).passages
    assert count["text"].startswith("Of the 3 files in docs, 1 hold")
    assert line["url"].endswith(name)


def test_a_scan_is_named_from_the_start(opened, folder, monkeypatch):
    monkeypatch.setattr("fanfold.tools.documents.pdf.reader.has_ocr", lambda: False)
    (folder / "deed.pdf").write_bytes(lease("", PICTURE))
    [(path, cause)] = opened().snapshot().problems
    assert (path, cause.partition(",")[0]) == ("deed.pdf", "page 12 is a scan")


def test_a_file_with_a_scan_goes_through_ocr_once(opened, folder, full_reads, monkeypatch):
    from fanfold.tools.documents.pdf import reader

    pictures = []
    monkeypatch.setattr(reader, "has_ocr", lambda: True)
    monkeypatch.setattr(reader, "recognise", lambda one: pictures.append(one) or ([reader.Block("Witnessed")], True))
    (folder / "deed.pdf").write_bytes(lease(CHANGED, PICTURE))
    [(_, page)] = opened().search("witnessed", 5)
    assert (len(pictures), page.ocr_pages) == (1, (12,))
    assert page.text.startswith("The tenant may [struck-out text] sublet.")


@pytest.mark.parametrize("change", ["deleted", "linked outside"])
def test_a_file_that_changes_before_it_is_shown_is_named_and_not_read(opened, folder, tmp_path, change):
    documents = opened()
    (folder / "quay.pdf").rename(tmp_path / "moved.pdf")
    if change == "linked outside":
        (tmp_path / "private.pdf").write_bytes(lease(at(50, 700, "Private")))
        (folder / "quay.pdf").symlink_to(tmp_path / "private.pdf")
    with pytest.raises(Unreadable, match=r"quay\.pdf could not be read"):
        documents.search("sublet", 5)
    assert [path.name for path, _ in documents.search("sublet", 5)] == ["shed.pdf"]
    assert documents.snapshot().unread == ["quay.pdf"]


def test_a_table_names_such_a_file_in_its_row(folder, tmp_path):
    asyncio.run((source := Folder(folder, home=tmp_path)).prepare())
    (folder / "quay.pdf").unlink()
    assert ["unread" in subject for subject in file_subjects([source], [])] == [False, True, False]


def test_a_table_counts_struck_out_text_in_its_row(folder, tmp_path):
    assert file_subjects([Folder(folder, home=tmp_path)], [])[1].get("unread") == "places with struck-out text: 1"


def test_the_text_of_a_deleted_file_is_not_kept(opened, folder, tmp_path):
    opened().search("quay", 5)
    assert len(list(tmp_path.glob("cache/*/*/kept/*.full"))) == 1
    (folder / "quay.pdf").unlink()
    opened()
    assert not list(tmp_path.glob("cache/*/*/kept/*"))


def test_the_index_may_be_deleted_in_the_middle_of_a_run(opened, tmp_path):
    documents = opened()
    shutil.rmtree(tmp_path / "cache")
    assert "The tenant may [struck-out text] sublet." in documents.get("quay.pdf").text


def test_reading_in_full_is_not_cut_short_by_the_timeout_of_tools(folder, tmp_path):
    plan = {"done": False, "subtasks": [{"objective": "Subletting", "queries": ["quay"]}]}
    model = ScriptedModel(lead=[plan, '{"done": true}\nNothing.'], subagent={"findings": []})
    graph = create_research_graph(model, sources=[Folder(folder, home=tmp_path)])
    graph.invoke({"question": "May one sublet?"}, context={"max_rounds": 1, "tool_timeout": 1e-6, "max_retries": 0})
    assert "The tenant may [struck-out text] sublet." in model.prompts("subagent")[0]


def test_the_first_report_that_rests_on_a_file_names_what_is_missing_from_it(folder, tmp_path):
    chart = PICTURE.replace("600 0 0 780", "400 0 0 300")
    (folder / "quay.pdf").write_bytes(lease(at(50, 740, "The quay") + CHANGED, chart + FILLER * 3))
    plan = {"done": False, "subtasks": [{"objective": "Subletting", "queries": ["quay"]}]}
    found = {"findings": [{"statement": "The tenant may sublet.", "passages": ["P1"]}]}
    model = ScriptedModel(lead=[plan, '{"done": true}\nNothing.'], subagent=found)
    graph = create_research_graph(model, sources=[Folder(folder, home=tmp_path)])
    report = graph.invoke({"question": "May one sublet?"}, context={"max_rounds": 1})["report"]
    assert "quay.pdf: pictures, which may hold text: 1" in report
    assert "quay.pdf: places with struck-out text: 1" in report


def test_so_does_a_table_whose_cell_rests_on_it(folder, tmp_path):
    cells = {"cells": {"right": {"value": "sublet", "from": ["P1"]}}}
    model = ScriptedModel(row=cells, citation={})
    graph = create_table_graph(model, sources=[Folder(folder, home=tmp_path)])
    table = graph.invoke({"ask": "What may the tenant do?", "rows": ["quay"], "columns": ["right"]})
    assert "Not read: quay.pdf: places with struck-out text: 1" in table["gaps"]
