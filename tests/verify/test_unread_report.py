"""What a report shows, and its text lacks."""

import io
import json

import docx
import pytest
from docx.shared import Cm
from langgraph.checkpoint.memory import InMemorySaver
from PIL import Image

from fanfold.cli.main import main
from fanfold.graphs import create_verify_graph
from tests.documents.printing import PICTURE, at, pdf

FERRY = "The ferry carries 310 passengers."
PAGE = at(70, 600, f"{FERRY} [1]") + at(70, 560, "Sources", 16, "Helvetica-Bold") + at(70, 530, "[1] ferry.md")


def word():
    document = docx.Document()
    document.add_paragraph(f"{FERRY} [1]")
    Image.new("L", (9, 9)).save(picture := io.BytesIO(), "png")
    document.add_picture(picture, width=Cm(8))
    document.add_heading("Sources", 2)
    document.add_paragraph("[1] ferry.md")
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "gap", "code"),
    [
        ("a.pdf", pdf(PAGE), None, 0),
        ("a.pdf", pdf(PAGE, PICTURE), "scanned pages: 2", 1),
        ("a.docx", word(), "pictures, which may hold text: 1", 0),
        ("a.html", f"<p>{FERRY} (<a href=ferry.md>a</a>)<p><img src=a.png><img src=b.png width=16>".encode(), ": 1", 0),
        ("a.md", f"{FERRY} [a](ferry.md)\n\n![](chart.png)".encode(), "pictures, which may hold text: 1", 0),
    ],
    ids=["whole", "scan", "docx", "html", "markdown"],
)
def test_it_is_a_gap_and_a_whole_page_fails_the_gate(tmp_path, capsys, name, data, gap, code):
    (tmp_path / "ferry.md").write_text(FERRY)
    (report := tmp_path / name).write_bytes(data)
    assert main(["verify", str(report), "--docs", str(tmp_path), "--offline", "--fail-under", "100", "--json"]) == code
    output = json.loads(capsys.readouterr().out)
    assert output["status"] == ("incomplete" if code else "complete")
    assert [one.endswith(gap) for one in output["gaps"] if "report itself" in one] == ([True] if gap else [])


def test_the_next_report_on_a_thread_does_not_inherit_it():
    graph, config = create_verify_graph(checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    for given, pages in (({"unread": {"pages": [2], "parts": []}}, [2]), ({}, [])):
        assert graph.invoke({"report": FERRY, **given}, config, context={"offline": True})["unread_pages"] == pages
