"""Comments, pictures and what is hidden are read, or else named."""

import base64
import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pytest
from openpyxl.drawing.image import Image
from openpyxl.worksheet.table import Table
from PIL import Image as Picture

from fanfold.tools.documents import parse_document, parse_file
from fanfold.tools.documents.rows_file import read_rows
from tests.documents.containers import xlsb

FIXTURES = Path(__file__).parent / "fixtures"
HIDDEN = ("sheet Fees has hidden rows: 3", "sheet Fees has hidden columns: C")
PICTURE = "pictures, which may hold text: 1"


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_what_is_hidden_is_named_and_what_is_filtered_or_grouped_is_read(kind):
    document = parse_file(FIXTURES / f"aside.{kind}")
    rows = ["| Anna | $40 (comment: Corrected to 55) | Oslo |", "| Grouped | $60 | Moss |", "| Dan | $70 | Bodø |"]
    assert "\n".join(["| Name | Fee | Town |", "|---|---|---|", *rows]) in document.text
    assert ("Filtered" in document.text, "Hidden" in document.text, document.unread) == (True, False, HIDDEN)


def test_in_xlsb_too():
    hidden, grouped = 16, 17
    rows = [["Name", "Town"], ["Hidden", "Oslo"], ["Grouped", "Moss"]]
    document = parse_document(xlsb(rows, row_flags={1: hidden, 2: grouped}), "a.xlsb")
    assert ("Grouped" in document.text, "Hidden" in document.text, document.unread) == (True, False, ("hidden rows",))


def test_a_rows_file_keeps_what_its_table_filters_and_tells_what_is_hidden(tmp_path):
    sheet = (book := openpyxl.load_workbook(FIXTURES / "aside.xlsx"))["Fees"]
    del book["Towns"]
    book.save(path := tmp_path / "rows.xlsx")
    rows = read_rows(path, (told := []).append)
    assert (rows[0], len(rows)) == ({"Name": "Anna", "Fee": "$40", "Town": "Oslo"}, 3)
    assert told == [f"Not read: {part}" for part in HIDDEN]
    table = Table(displayName="Fees", ref="A1:D5", autoFilter=openpyxl.worksheet.filters.AutoFilter(ref="A1:D5"))
    table.autoFilter.add_filter_column(0, ["Anna", "Dan"])
    sheet.add_table(table)
    book.save(path)
    assert len(read_rows(path)) == 4


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "doc"])
def test_a_large_picture_is_named_but_no_repeated_logo_and_comments_are_read(kind):
    document = parse_file(FIXTURES / f"aside.{kind}")
    assert document.unread == (PICTURE,)
    assert (document.text.count("Corrected to 55"), document.text.count("In a box")) == (1, 1)


def test_a_picture_on_a_sheet_is_named():
    book = openpyxl.Workbook()
    book.active.append(["Fees"])
    for size in ((900, 300), (120, 60)):
        Picture.new("1", size).save(picture := io.BytesIO(), "png")
        book.active.add_image(Image(picture), "B2")
    book.save(file := io.BytesIO())
    assert parse_document(file.getvalue(), "a.xlsx").unread == (PICTURE,)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods", "ppt"])
def test_charts_and_large_pictures_are_named_in_old_formats_as_in_new(kind):
    assert parse_file(FIXTURES / f"drawn.{kind}").unread == (PICTURE, *(["charts: 1"] if kind != "ppt" else ()))


@pytest.mark.parametrize(
    ("kind", "named"), [("odt", "charts: 1"), ("odp", "charts: 1"), ("ppt", "charts and other embedded objects: 1")]
)
def test_a_chart_beside_text_is_named(kind, named):
    document = parse_file(FIXTURES / f"chart.{kind}")
    assert (document.text, document.unread) == ("Fees", (named,))


def test_a_chart_in_xlsb_is_named():
    """Its drawings are XML, as in XLSX."""
    with zipfile.ZipFile(FIXTURES / "drawn.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist() if name.startswith(("xl/charts", "xl/drawings"))}
    assert parse_document(xlsb([["Fees"]], more_parts=parts), "a.xlsb").unread == (PICTURE, "charts: 1")


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "doc"])
def test_pending_tracked_changes_are_told_to_the_model_and_the_user(kind):
    tracked, settled = (parse_file(FIXTURES / f"{name}.{kind}") for name in ("report", "values"))
    assert "pending tracked changes" in tracked.text.partition("\n")[0]
    assert "pending tracked changes" in tracked.unread[0]
    assert "tracked" not in f"{settled.text} {settled.unread}"


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "bmp"])
@pytest.mark.parametrize(("size", "unread"), [((900, 300), (PICTURE,)), ((120, 60), ())], ids=["scan", "logo"])
def test_a_large_picture_set_into_a_mail_or_a_page_is_named(kind, size, unread):
    Picture.new("L", size).save(picture := io.BytesIO(), kind)
    mail = EmailMessage()
    mail.set_content("The terms are below.")
    mail.add_alternative('<p>The terms are below.<img src="cid:1@x">', subtype="html")
    mail.get_body().add_related(picture.getvalue(), "image", kind, cid="<1@x>", disposition="inline")
    page = b'<p>The terms are below.<img src="data:image/x;base64,%s">' % base64.b64encode(picture.getvalue())
    assert parse_document(mail.as_bytes(), "a.eml").unread == parse_document(page, "a.html").unread == unread
