import io
import sys
from pathlib import Path

import pypdfium2
import pytest

from fanfold.tools.documents import Unreadable, parse_document
from tests.documents.printing import PICTURE, at, pdf

SCAN = Path(__file__).parent / "fixtures" / "scanned.pdf"
PROSE = ["The ferry sails twice a day from", "Bergen and calls at every island", "on the way."]
SENTENCE = " ".join(PROSE)


def text_of(*pages, **options):
    return parse_document(pdf(*pages, **options), "a.pdf").text


def column(texts, left=50, top=700, leading=12):
    return "".join(at(left, top - leading * row, text) for row, text in enumerate(texts))


def row(bottom, *cells):
    return "".join(at(left, bottom, text) for left, text in zip((50, 300, 380, 460), cells, strict=False) if text)


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


@pytest.mark.parametrize("leading", [12, 22])
def test_wrapped_lines_join_however_they_are_spaced(leading):
    assert text_of(column(["Summary", *PROSE], leading=leading)) == f"Summary\n{SENTENCE}"


def test_list_items_keep_their_lines():
    items = ["• The ferry sails twice a day", "• The café is closed in winter"]
    assert text_of(column(items)).splitlines() == items


def test_only_a_hyphen_that_split_a_word_goes():
    assert (
        text_of(column(["Many pas-", "sengers from Nord-", "Troms came."])) == "Many passengers from Nord-Troms came."
    )


def test_a_second_column_starts_a_paragraph():
    assert text_of(column(PROSE) + column(["Four."], left=300)) == f"{SENTENCE}\n\nFour."


def test_headings_rank_by_size_and_a_running_head_is_none():
    head = at(50, 770, "Harbour board", font="Helvetica-Bold")
    first = at(50, 740, "Ferries", size=18) + at(50, 715, "Routes", font="Helvetica-Bold") + column(PROSE)
    pages = text_of(head + first, *[head + column(PROSE)] * 4).split("\f")
    assert pages[0] == f"Harbour board\n\n# Ferries\n\n## Routes\n\n{SENTENCE}"


ACCOUNTS = (
    at(330, 712, "Year ended May 31,")
    + row(700, "(Millions)", "2023", "2022", "Change")
    + row(688, "Income:")
    + row(676, "Fares . . . . . . . . . . . . . . .", "$ 5,100", "$ 4,200", "21 %")
    + row(664, "Grants for the new quay and")
    + row(652, "its crane", "", "(700)", "—")
)
ACCOUNTS_READ = [
    "| (Millions) | Year ended May 31, 2023 | Year ended May 31, 2022 | Change |",
    "|---|---|---|---|",
    "| Income: | | | |",
    "| Fares | $5,100 | $4,200 | 21% |",
    "| Grants for the new quay and its crane | | (700) | — |",
]


def test_a_row_keeps_its_label_and_each_value_under_its_column():
    assert text_of(ACCOUNTS).splitlines() == ACCOUNTS_READ


def test_a_table_on_a_turned_page_is_the_same():
    assert text_of(f"0 1 -1 0 860 0 cm\n{ACCOUNTS}", rotate=90).splitlines() == ACCOUNTS_READ


def test_a_table_that_is_drawn_by_columns_is_read_by_rows():
    page = row(712, "Port", "Berths") + column(["Alvik", "Brenna"]) + column(["4", "7"], left=300)
    assert text_of(page) == "| Port | Berths |\n|---|---|\n| Alvik | 4 |\n| Brenna | 7 |"


@pytest.mark.parametrize("drawn_last", [False, True])
def test_an_exponent_stays_with_its_base(drawn_last):
    start, exponent, end = at(50, 700, "It moved 10"), at(103.5, 704, "6", size=6), at(110, 700, "tonnes.")
    page = (
        start + end + at(50, 600, "More.") + exponent if drawn_last else start + exponent + end + at(50, 600, "More.")
    )
    assert text_of(page).startswith("It moved 10⁶ tonnes.")


@pytest.mark.parametrize("pages", [1, 60])
def test_a_struck_word_is_left_out_wherever_it_stands(pages):
    changed = at(50, 700, "The tenant may") + at(125, 700, "not") + at(143, 700, "sublet.") + "125 702.5 14 0.6 re f\n"
    plain = [at(50, 700, f"Clause {number} stands.") for number in range(1, pages)]
    assert text_of(*plain, changed).endswith("The tenant may [struck-out text] sublet.")


def test_a_form_gives_what_was_filled_in():
    page = at(50, 700, "Vessel:") + at(300, 700, "Length:") + at(70, 670, "Insured") + at(50, 640, "Berth")
    fields = [
        "/FT /Tx /T (a) /V (Kittiwake) /Rect [100 696 250 712]",
        "/FT /Tx /T (b) /V (14) /Rect [350 696 400 712]",
        "/FT /Btn /T (c) /V /Yes /AS /Yes /AP << /N << /Yes << >> >> >> /Rect [50 668 62 680]",
        "/FT /Ch /Ff 131072 /T (d) /TU (Berth wanted) /V (n) /Opt [[(s) (South)] [(n) (North)]] /Rect [50 615 150 630]",
        "/FT /Tx /T (e) /V (unseen) /F 2 /Rect [50 500 150 515]",
    ]
    lines = [line for line in text_of(page, fields=fields).splitlines() if line]
    assert lines == ["Vessel: Kittiwake Length: 14", "☒ Insured", "Berth", "Berth wanted: North"]


def test_scans_among_text_pages_are_named_and_an_empty_page_is_not(no_ocr):
    document = parse_document(
        pdf(column(PROSE), PICTURE, PICTURE + at(50, 20, "Scanned, page 3"), "", PICTURE), "a.pdf"
    )
    assert document.unread == ("pages 2-3, 5 are scans, and OCR needs an extra: pip install 'fanfold[ocr]'",)


def test_a_text_layer_is_not_taken_for_a_scan(no_ocr):
    assert text_of(at(50, 700, "48,200")) == "48,200"
    for page in (f"{PICTURE}3 Tr {column(PROSE * 3)}", column(PROSE * 9) + PICTURE):  # invisible, or under the scan
        assert parse_document(pdf(page), "a.pdf").unread == ()


@pytest.mark.parametrize("skim", [False, True])
@pytest.mark.parametrize(
    ("pages", "unread"),
    [
        ([PICTURE + column(PROSE * 3)], ["page 1 is a scan"]),
        ([column(PROSE * 3) + PICTURE], ["page 1 is a scan"]),
        ([PICTURE + column(PROSE * 9)], ["pictures"]),
        ([PICTURE + column(PROSE * 3), PICTURE.replace("ff>", "00>") + column(PROSE * 3)], ["pages 1-2 are scans"]),
        ([PICTURE + column(PROSE * 3)] * 2, []),
    ],
    ids=["stamp", "stamp drawn first", "much text", "stamps", "background"],
)
def test_a_picture_that_fills_a_page_of_text_is_named_unless_it_is_a_background(no_ocr, pages, unread, skim):
    document = parse_document(pdf(*pages, *[column(PROSE * 3)] * 10), "a.pdf", skim=skim)
    named = [part for part in unread if not (skim and part == "pictures")]
    assert ([part.partition(",")[0] for part in document.unread], document.skimmed) == (named, skim)


@pytest.mark.parametrize(("scale", "unread"), [(0.5, 1), (0.1, 0)], ids=["chart", "logo"])
def test_a_picture_in_a_grouped_drawing_goes_by_its_size_on_the_page(no_ocr, scale, unread):
    document = pypdfium2.PdfDocument(pdf(column(PROSE * 3)))
    group = pypdfium2.PdfDocument(pdf(PICTURE)).page_as_xobject(0, document).as_pageobject()
    group.transform(pypdfium2.PdfMatrix().scale(scale, scale))
    (page := document[0]).insert_obj(group)
    page.gen_content()
    document.save(file := io.BytesIO())
    assert parse_document(file.getvalue(), "a.pdf").unread == ("pictures, which may hold text: 1",) * unread


@pytest.mark.parametrize(
    ("data", "name"), [(SCAN.read_bytes(), "a.pdf"), (b"\x89PNG", "a.png")], ids=["PDF", "picture"]
)
def test_without_ocr_a_scan_names_the_extra(no_ocr, data, name):
    with pytest.raises(Unreadable, match=r"fanfold\[ocr\]"):
        parse_document(data, name)


@pytest.mark.services
def test_a_scanned_page_among_others_is_read_by_ocr():
    document = pypdfium2.PdfDocument(pdf(column(PROSE)))
    document.import_pages(pypdfium2.PdfDocument(SCAN))
    document.save(file := io.BytesIO())
    read = parse_document(file.getvalue(), "a.pdf")
    assert (read.text, read.ocr_pages, read.unread) == (f"{SENTENCE}\fThe ferry carried 48,200 passengers.", (2,), ())


@pytest.mark.services
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_picture_of_a_table_is_read_by_ocr(turn):
    page = row(712, "Port", "Berths", "Staff") + row(692, "Alvik", "1,400", "31") + row(672, "Brenna", "7,250", "58")
    picture = pypdfium2.PdfDocument(pdf(page))[0].render(scale=2, crop=(30, 640, 100, 50)).to_pil()
    picture.rotate(turn, expand=True).save(file := io.BytesIO(), "PNG")
    read = parse_document(file.getvalue(), "a.png")
    assert read.text.endswith(
        "| Port | Berths | Staff |\n|---|---|---|\n| Alvik | 1,400 | 31 |\n| Brenna | 7,250 | 58 |"
    )
    assert read.ocr_pages == (1,)


@pytest.mark.parametrize(("size", "unread"), [("400 0 0 300", 1), ("60 0 0 60", 0)], ids=["chart", "logo"])
def test_large_pictures_on_text_pages_are_counted_in_one_line(no_ocr, size, unread):
    page = PICTURE.replace("600 0 0 780", size) + column(PROSE * 3)
    assert parse_document(pdf(page, page), "a.pdf").unread == ("pictures, which may hold text: 2",) * unread
