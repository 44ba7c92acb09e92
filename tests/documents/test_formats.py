"""The files in fixtures/ were written by LibreOffice, and one then encrypted: see regenerate.sh there."""

import io
import re
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fanfold.tools.documents import Unreadable, parse_document, parse_file

FIXTURES = Path(__file__).parent / "fixtures"
WORD_PROCESSED = ["report.docx", "report.odt", "report.rtf", "report.doc"]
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


@pytest.mark.parametrize("name", [*WORD_PROCESSED, "report.pdf", "report.html", "report.epub", "report.txt"])
def test_every_format_gives_the_same_paragraphs(name):
    assert {FERRY, "Паром ходит дважды в день.", "渡轮每天往返两次。"} <= set(read(name).text.splitlines())


@pytest.mark.parametrize("name", ["report.docx", "report.odt", "report.pdf", "report.html", "report.epub"])
def test_a_document_has_its_own_title(name):
    assert read(name).title == "Harbour report"


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("0000064803-19-000013", "quay_2018"),
        ("Document", "quay_2018"),
        ("Microsoft Word - draft3", "quay_2018"),
        ("Annual report", "Annual report (quay_2018)"),
        ("The quay in 2018", "The quay in 2018"),
    ],
)
def test_a_files_name_tells_it_apart_where_its_title_does_not(tmp_path, title, shown):
    data = with_part("report.docx", "docProps/core.xml", lambda xml: xml.replace(b"Harbour report", title.encode()))
    (tmp_path / "quay_2018.docx").write_bytes(data)
    assert parse_file(tmp_path / "quay_2018.docx").title == shown


@pytest.mark.parametrize("name", [*WORD_PROCESSED, "report.pdf", "report.html", "report.epub"])
def test_paragraph_breaks_and_exponents_survive(name):
    document = read(name)
    assert f"Ferry traffic\n\n{FERRY}\n\n" in document.text
    assert "Dredging moved 10⁶ tonnes." in document.text


@pytest.mark.parametrize("name", [*WORD_PROCESSED, "report.html", "report.epub"])
def test_a_merged_cell_names_each_of_its_rows(name):
    assert "\n| Tromsø | Boreas | 17,200 |\n" in read(name).text


@pytest.mark.parametrize("name", [*WORD_PROCESSED, "report.pdf"])
def test_tracked_changes_are_accepted(name):
    # A PDF shows the old word under a line.
    assert f"The crane was {'[struck-out text]' * name.endswith('pdf')}fully repaired." in read(name).text


def test_docx_text_boxes_and_footnotes_are_read_once():
    text = read("report.docx").text
    assert text.count("Tickets are sold on board.") == text.count("The council paid for it.") == 1


def test_pdf_keeps_its_pages_and_table_rows():
    first, second = read("report.pdf").text.split("\f")
    assert FERRY in first
    assert second.startswith("The new quay")
    assert "\n| Port | Vessel | Passengers |\n|---|---|---|\n| Tromsø | Aurora | 31,000 |\n" in second


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp"])
def test_slides_keep_their_numbers_and_notes(name):
    assert read(name).text.split("\f") == [
        "The ferry carried 48,200 passengers.\n\nMention the closed café.",
        "",
        "| Port | Vessel | Passengers |\n|---|---|---|\n| Tromsø | Aurora | 31,000 |",
    ]


@pytest.mark.parametrize("name", ["traffic.xlsx", "traffic.xls", "traffic.ods", "traffic.csv", "traffic.tsv"])
def test_a_sheet_is_a_table_under_its_title(name):
    assert (
        "Traffic in 2023\n| Port | Opened | Share | Fare | Passengers |\n|---|---|---|---|---|\n"
        "| Tromsø | 2021-05-04 | 57.5% | €12.5 | 48200 |\n| Skjervøy, north quay | | 42.5% | €9.5 | 900 |"
    ) in read(name).text


def test_a_hidden_sheet_is_named_and_not_read():
    document = read("traffic.xlsx")
    assert document.text.endswith("# Sheet: Vessels\n\n船: Капитан\n极光: Ирина")
    assert document.unread == ("sheet Scratch is hidden",)


@pytest.mark.parametrize("name", ["encrypted.pdf", "encrypted.docx"])
def test_a_file_without_readable_text_names_the_cause(name):
    with pytest.raises(Unreadable, match=Path(name).stem):
        read(name)


@pytest.mark.parametrize(
    "name", ["report.docx", "report.doc", "report.epub", "report.pdf", "talk.pptx", "traffic.xlsx"]
)
def test_a_cut_off_file_is_damaged(name):
    with pytest.raises(Unreadable, match="damaged"):
        parse_document((FIXTURES / name).read_bytes()[:2000], name)


@pytest.mark.parametrize(
    ("name", "part"), [("report.docx", "word/document.xml"), ("traffic.xlsx", "xl/worksheets/sheet1.xml")]
)
def test_a_broken_part_is_damaged(name, part):
    with pytest.raises(Unreadable, match="damaged"):
        parse_document(with_part(name, part, lambda xml: xml[:-40]), name)


@pytest.mark.parametrize(
    ("name", "wrong"), [("traffic.xlsx", "x.docx"), ("report.docx", "x.pptx"), ("report.rtf", "x.doc")]
)
def test_a_misnamed_office_file_is_read_as_what_it_is(name, wrong):
    assert parse_document((FIXTURES / name).read_bytes(), wrong).text == read(name).text


def test_a_small_zip_that_unpacks_to_too_much_is_refused():
    data = with_part("report.docx", "word/document.xml", lambda xml: xml + b" " * 201_000_000)
    with pytest.raises(Unreadable, match=r"too large: .* unpacked, and the limit is 200 MB"):
        parse_document(data, "report.docx")


@pytest.mark.parametrize(
    ("name", "part"),
    [
        *((name, "content.xml") for name in ("traffic.ods", "report.odt", "talk.odp")),
        ("report.docx", "word/document.xml"),
        ("traffic.xlsx", "xl/worksheets/sheet1.xml"),
    ],
)
def test_a_file_just_under_that_limit_is_read(name, part, monkeypatch):
    monkeypatch.setattr("fanfold.tools.documents.office.package.MAX_UNPACKED_BYTES", 2_000_000)
    data = with_part(name, part, lambda xml: xml + b" " * 1_800_000)
    assert parse_document(data, name).text == read(name).text


def test_a_part_counts_as_often_as_the_file_lists_it(monkeypatch):
    monkeypatch.setattr("fanfold.tools.documents.office.package.MAX_UNPACKED_BYTES", 100_000)
    data = with_part("report.epub", "OEBPS/content.opf", lambda xml: re.sub(rb"<itemref [^>]*>", rb"\g<0>" * 100, xml))
    with pytest.raises(Unreadable, match=r"too large: .* unpacked"):
        parse_document(data, "report.epub")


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


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf", "doc", "pdf"])
@pytest.mark.parametrize(
    "shown",
    [
        "The dose is 50 µg at −20 °C.",
        "Hull: ☐ Passed ☑ Failed",
        "On the 1st day CO2 rose by 10⁻³ in 12 m².",
        "The grant is [struck-out text] £750.",
        "4. The landlord insures the roof.",
        "הספינה נושאת 310 נוסעים (בערך) אל Bergen בכל יום.",
        "وصلت السفينة الأولى إلى الميناء في عام 2019 بلا تأخير.",
    ],
)
def test_no_format_changes_a_value(suffix, shown):
    assert shown in read(f"values.{suffix}").text.replace("4.The", "4. The")
