"""What changes the meaning of a text from outside it: margins, notices, pictures, and words that were struck out."""

import base64
import io
import json
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.shared import Cm
from PIL import Image

from fanfold.tools.documents import parse_document, parse_file
from fanfold.tools.documents.rows_file import read_rows
from tests.documents.containers import xlsb
from tests.documents.printing import at, pdf

FIXTURES = Path(__file__).parent / "fixtures"
PICTURE = ("pictures, which may hold text: 1",)
STORY = "The ferry between the islands carried more passengers last year than in any year before it. " * 12
MENU = "<script></script><nav>" + "<a href=/a>Page</a>" * 20 + "</nav>"


def png(width=420, height=120, shade=0):
    Image.new("L", (width, height), shade).save(file := io.BytesIO(), "png")
    return file.getvalue()


def saved(document, name="a.docx"):
    document.save(file := io.BytesIO())
    return parse_document(file.getvalue(), name)


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "doc"])
def test_a_text_keeps_its_margins_and_shapes_and_tells_where_words_do_not_stand(kind):
    document = parse_file(FIXTURES / f"margins.{kind}")
    assert document.text.startswith(
        "Pets: [struck-out text]\n\nSmoking: [struck-out text] outside.\n\nThe rent is 950. [hidden text]\n\n"
    )
    assert "Page header: DRAFT – NOT SIGNED" in document.text
    assert "Page footer: All amounts in thousands Tromsø" in document.text
    assert ("In a shape" in document.text, "shapeSigned" in document.text) == (True, False)
    assert "VOID" in document.text
    assert document.unread == ("places with struck-out text: 2", "places with hidden text: 1")


def test_a_word_header_gives_its_watermark_and_no_struck_word():
    header = (document := docx.Document()).sections[0].header.paragraphs[0]
    header.add_run("Final").font.strike = True
    header._p.append(parse_xml('<v:textpath xmlns:v="urn:schemas-microsoft-com:vml" string="VOID"/>'))
    assert saved(document).text == "Page header: [struck-out text]\n\nWatermark: VOID"


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_sheet_keeps_its_print_header_marks_what_is_struck_and_hides_a_row_below_its_filter(kind):
    document = parse_file(FIXTURES / f"margins.{kind}")
    assert "| [struck-out text] | 300 |\n| Sell [struck-out text] oars | 400 |" in document.text
    assert [words in document.text for words in (": R&D, in thousands", "Bonus", "footer")] == [True, False, False]
    assert document.unread == ("sheet Jobs has hidden rows: 5", "places with struck-out text: 2")


def test_a_binary_workbook_names_its_print_header_and_hides_a_row_below_its_filter():
    rows = [["Task", "Town"], ["Filtered", "Oslo"], ["Bonus", "Moss"]]
    document = parse_document(xlsb(rows, row_flags={1: 16, 2: 16}, filter_to=1, header="&CIn thousands"), "a.xlsb")
    assert ("Filtered" in document.text, "Bonus" in document.text) == (True, False)
    assert document.unread == ("hidden rows", "print headers and footers: save it as XLSX")
    assert parse_document(xlsb(rows, header="&CPage &P"), "a.xlsb").unread == ()


def test_a_struck_row_is_no_row_of_a_table(tmp_path):
    book = openpyxl.Workbook()
    for name in ("Name", "Ann", "Bob"):
        book.active.append([name])
    book.active["A2"].font = openpyxl.styles.Font(strike=True)
    book.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx", (told := []).append) == [{"Name": "Bob"}]
    assert told == ["Not read: struck-out text"]


@pytest.mark.parametrize("kind", ["pptx", "odp"])
def test_a_slide_keeps_its_footer_and_its_masters_text_and_names_comments(kind):
    document = parse_file(FIXTURES / f"margins.{kind}")
    assert "All amounts in thousands" in document.text
    assert document.text.endswith("Slide master: Unaudited figures")
    assert document.unread == ("comments: 1", "places with struck-out text: 1")


def test_a_reviewers_marks_on_a_pdf_are_read():
    page = at(50, 700, "The tenant may") + at(125, 700, "not") + at(143, 700, "sublet.")
    notes = [
        "/Subtype /StrikeOut /Rect [125 697 139 709] /QuadPoints [125 709 139 709 125 697 139 697]",
        "/Subtype /Square /Rect [50 600 90 620] /Contents (Ask Ann)",
        "/Subtype /Stamp /Rect [50 500 90 520] /Name /NotApproved",
    ]
    text = parse_document(pdf(page, fields=notes), "a.pdf").text
    assert text.startswith("The tenant may [struck-out text] sublet.")
    assert ("Comment: Ask Ann" in text, "NotApproved" in text) == (True, True)


@pytest.mark.parametrize(("shades", "count"), [([0], 1), ([0, 0], 0), ([0, 1], 2)])
def test_a_small_picture_in_the_body_is_named_unless_it_repeats(shades, count):
    document = docx.Document()
    document.add_paragraph("The terms are:")
    document.sections[0].header.paragraphs[0].add_run().add_picture(io.BytesIO(png(shade=9)), width=Cm(11))
    for shade in shades:
        document.add_picture(io.BytesIO(png(shade=shade)), width=Cm(11))
    assert saved(document).unread == ((f"pictures, which may hold text: {count}",) if count else ())


@pytest.mark.parametrize(("bottom", "pages", "unread"), [(400, 1, PICTURE), (680, 1, ()), (400, 2, ())])
def test_so_is_one_in_a_pdf_unless_it_is_in_the_top_margin(bottom, pages, unread):
    page = at(50, 600, "The terms are:") + f"q 312 0 0 90 50 {bottom} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q"
    assert parse_document(pdf(*[page] * pages), "a.pdf").unread == unread


def test_a_notebook_names_its_plots_and_keeps_output_that_is_only_html():
    outputs = [
        {"data": {"image/png": base64.b64encode(png()).decode(), "text/plain": "<Figure>"}},
        {"data": {"application/vnd.plotly.v1+json": {}}},
        {"data": {"text/html": ["<b>The run failed</b>"], "text/plain": ["<IPython.core.display.HTML object>"]}},
    ]
    notebook = {"cells": [{"cell_type": "code", "source": "plot()", "outputs": outputs}]}
    document = parse_document(json.dumps(notebook).encode(), "a.ipynb")
    assert (document.text.endswith("The run failed"), document.unread) == (True, (*PICTURE, "charts: 1"))


def test_a_book_names_its_pictures_but_not_its_cover():
    items = '<item id="one" href="text/1.html"/><item id="c" href="c.png" properties="cover-image"/>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("META-INF/container.xml", '<c><rootfile full-path="book.opf"/></c>')
        book.writestr("book.opf", f'<package>{items}<itemref idref="one"/></package>')
        book.writestr("text/1.html", '<img src="../c.png"/><p>The terms are:<img src="../a%20b.png"/>')
        book.writestr("c.png", png(600, 900))
        book.writestr("a b.png", png())
    assert parse_document(file.getvalue(), "a.epub").unread == PICTURE


def test_a_site_keeps_its_warnings_once_and_names_its_comments():
    page = (
        f"{MENU}<div class='banner' role=alert>This guidance was withdrawn.</div>"
        "<div role=alert>We use cookies on this site.</div><div hidden><p role=alert>Your message was not sent.</div>"
        f"<main><article><h1>Ferry</h1><p>{STORY}</p><aside class=warning>No sailings in January.</aside></article>"
        "<div class=comments><p>The board rejected this on 3 May.</div></main>"
    )
    document = parse_document(page.encode(), "a.html")
    assert document.text == f"This guidance was withdrawn.\n\n# Ferry\n\n{STORY.strip()}\n\nNo sailings in January."
    assert document.unread == ("the comments under it",)


def test_a_struck_row_of_a_page_keeps_its_place():
    page = "<table><tr><th>Task<th>Cost<tr style='text-decoration: line-through'><td>Rope<td><b>3</b><tr><td>Oars<td>4"
    assert "| [struck-out text] | [struck-out text] |\n| Oars | 4 |" in parse_document(page.encode(), "a.html").text


@pytest.mark.parametrize(("before", "after"), [("<h2>Ports served</h2>", ""), ("", "<p>Dogs travel free.</p>")])
def test_an_articles_own_list_of_links_and_a_linked_notice_beside_it_stay(before, after):
    ports = "".join(f"<li><a href=/{port}>{port}</a>" for port in ("Oban", "Mull", "Tiree"))
    page = (
        f"{MENU}<article><h1>Ferry</h1><p>{STORY}</p>{before}<ul>{ports}</ul>{after}</article>"
        "<div><p>This service has been withdrawn. See <a href=/new>the new operator</a> for details.</p></div>"
    )
    text = parse_document(page.encode(), "a.html").text
    assert ("- Tiree" in text, "withdrawn" in text, "Ports served" in text) == (True, True, bool(before))
