"""The files in fixtures/ were written by LibreOffice, and one then encrypted: see regenerate.sh there."""

import io
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import docx
import openpyxl
import pytest

from fanfold.tools.documents import Unreadable, parse_document

FIXTURES = Path(__file__).parent / "fixtures"
FERRY = (
    "The ferry between Tromsø and Skjervøy carried 48,200 passengers in 2023, which was more than in any earlier "
    "year, although the harbour café stayed closed from January until the end of March. Fares did not change."
)


def read(name):
    return parse_document((FIXTURES / name).read_bytes(), name)


def with_part(name, part, content):
    repacked = io.BytesIO()
    with zipfile.ZipFile(FIXTURES / name) as source, zipfile.ZipFile(repacked, "w", zipfile.ZIP_DEFLATED) as target:
        for member in source.namelist():
            target.writestr(member, content(source.read(member)) if member == part else source.read(member))
    return repacked.getvalue()


@pytest.mark.parametrize("name", ["report.docx", "report.pdf", "report.html", "report.txt"])
def test_every_format_gives_the_same_paragraphs(name):
    assert {FERRY, "Паром ходит дважды в день.", "渡轮每天往返两次。"} <= set(read(name).text.splitlines())


@pytest.mark.parametrize("name", ["report.docx", "report.pdf", "report.html"])
def test_title_paragraph_breaks_and_exponents_survive(name):
    document = read(name)
    assert document.title == "Harbour report"
    assert f"Ferry traffic\n\n{FERRY}\n\n" in document.text
    assert "Dredging moved 10⁶ tonnes." in document.text


@pytest.mark.parametrize("name", ["report.docx", "report.html"])
def test_a_merged_cell_names_each_of_its_rows(name):
    assert "\nPort: Tromsø; Vessel: Boreas; Passengers: 17,200\n" in read(name).text


def test_tracked_changes_are_accepted():
    assert "The crane was fully repaired." in read("report.docx").text


def test_docx_text_boxes_and_footnotes_are_read_once():
    text = read("report.docx").text
    assert text.count("Tickets are sold on board.") == text.count("The council paid for it.") == 1


def test_pdf_keeps_its_pages_and_table_rows():
    first, second = read("report.pdf").text.split("\f")
    assert FERRY in first
    assert second.startswith("The new quay")
    assert "\nTromsø Aurora 31,000\n" in second


def test_slides_keep_their_numbers_and_notes():
    assert read("talk.pptx").text.split("\f") == [
        "The ferry carried 48,200 passengers.\n\nMention the closed café.",
        "",
        "Port: Tromsø; Vessel: Aurora; Passengers: 31,000",
    ]


@pytest.mark.parametrize("name", ["traffic.xlsx", "traffic.csv", "traffic.tsv"])
def test_spreadsheet_rows_stand_alone(name):
    assert (
        "Traffic in 2023\n"
        "Port: Tromsø; Opened: 2021-05-04; Share: 57.5%; Fare: €12.5; Passengers: 48200\n"
        "Port: Skjervøy, north quay; Share: 42.5%; Fare: €9.5; Passengers: 900"
    ) in read(name).text


def test_only_visible_sheets_are_read():
    assert read("traffic.xlsx").text.endswith("Sheet: Vessels\n\n船: Капитан\n极光: Ирина")


@pytest.mark.parametrize("name", ["scanned.pdf", "encrypted.pdf", "encrypted.docx"])
def test_a_file_without_readable_text_names_the_cause(name):
    with pytest.raises(Unreadable, match=Path(name).stem):
        read(name)


@pytest.mark.parametrize("name", ["report.docx", "report.pdf", "talk.pptx", "traffic.xlsx"])
def test_a_cut_off_file_is_damaged(name):
    with pytest.raises(Unreadable, match="damaged"):
        parse_document((FIXTURES / name).read_bytes()[:2000], name)


@pytest.mark.parametrize(
    ("name", "part"), [("report.docx", "word/document.xml"), ("traffic.xlsx", "xl/worksheets/sheet1.xml")]
)
def test_a_broken_part_is_damaged(name, part):
    with pytest.raises(Unreadable, match="damaged"):
        parse_document(with_part(name, part, lambda xml: xml[:-40]), name)


@pytest.mark.parametrize(("name", "wrong"), [("traffic.xlsx", "x.docx"), ("report.docx", "x.pptx")])
def test_a_misnamed_office_file_is_not_taken_for_an_empty_one(name, wrong):
    with pytest.raises(Unreadable, match="not in the"):
        parse_document((FIXTURES / name).read_bytes(), wrong)


def test_a_small_zip_that_unpacks_to_too_much_is_refused():
    data = with_part("report.docx", "word/document.xml", lambda xml: xml + b" " * 201_000_000)
    with pytest.raises(Unreadable, match=r"too large: .* unpacked, and the limit is 200 MB"):
        parse_document(data, "report.docx")


@pytest.mark.parametrize(("name", "module"), [("report.pdf", "pypdfium2"), ("traffic.xlsx", "openpyxl")])
def test_a_missing_library_names_the_extra(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(Unreadable, match=r"fanfold\[documents\]"):
        read(name)


def test_the_media_type_outranks_the_suffix():
    assert parse_document(b"<p>One &amp; two", "paper.pdf", "Text/HTML; charset=utf-8").text == "One & two"
    assert parse_document(b"<p>One", "page.html", "text/plain").text == "<p>One"
    assert FERRY in parse_document((FIXTURES / "report.docx").read_bytes(), "a.docx", "application/octet-stream").text


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, ["report.pdf"] * 40)) == {read("report.pdf")}


def test_struck_words_in_a_docx_are_left_out():
    document, file = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("The grant is £")
    paragraph.add_run("500").font.strike = True
    paragraph.add_run("750").font.strike = False
    document.save(file)
    assert parse_document(file.getvalue(), "grant.docx").text == "The grant is £750"


def test_a_sheet_gives_long_durations_in_hours_and_no_struck_cell():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append([timedelta(hours=37, minutes=30), "old", "new"])
    workbook.active["B1"].font = openpyxl.styles.Font(strike=True)
    workbook.save(file)
    assert parse_document(file.getvalue(), "hours.xlsx").text.endswith("37:30:00; new")
