import io
import zipfile
from datetime import timedelta
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock

from fanfold.tools.documents import parse_document

FIXTURES = Path(__file__).parent / "fixtures"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def parsed(document, name):
    document.save(file := io.BytesIO())
    return parse_document(file.getvalue(), name)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


UP = '<w:vertAlign w:val="superscript"/>'
TICKED_FIELD = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'
    "</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r>"
    '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
)
CHOICE_FIELD = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Tern"/>'
    '<w:listEntry w:val="Gull"/></w:ddList></w:ffData></w:fldChar></w:r>'
    '<w:r><w:instrText>FORMDROPDOWN</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("50 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "50 µg"),
        (run("5 k") + run("W", '<w:rFonts w:ascii="Symbol"/>'), "5 kΩ"),
        ('<w:r><w:sym w:char="0052" w:font="Wingdings 2"/></w:r>' + run(" Failed"), "☑ Failed"),
        (run("10") + run("-", UP) + run("12", UP), "10⁻¹²"),
        (run("2") + run("n", UP) + run(" and e") + run("0.5", UP), "2^n and e^(0.5)"),
        (run("101") + run("2", '<w:vertAlign w:val="subscript"/>'), "101₂"),
        (run("10") + run("6", f'{UP}<w:rPrChange w:id="1" w:author="a"><w:rPr/></w:rPrChange>'), "10⁶"),
        (f"<w:pPr><w:rPr>{UP}</w:rPr></w:pPr>" + run("106"), "106"),
        (run("£") + run("500", "<w:strike/>") + run("750", '<w:strike w:val="0"/>'), "[struck-out text] £750"),
        (run("a") + "<w:r><w:noBreakHyphen/></w:r>" + run("5"), "a-5"),
        (
            run("It is ") + "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            r"It is $\frac{1}{2}$",
        ),
        (run("10") + run("6", '<w:position w:val="8"/>') + run(" or 12", "<w:vanish/>"), "10⁶ [hidden text]"),
        (
            f"<w:r><w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby></w:r>" + run("京"),
            "東京",
        ),
        (TICKED_FIELD + run("Insured"), "☒ Insured"),
        (run("Boat: ") + CHOICE_FIELD, "Boat: Gull"),
        (run("Boat: ") + f"<w:sdt><w:sdtContent>{run('Gull')}</w:sdtContent></w:sdt>", "Boat: Gull"),
    ],
)
def test_a_word_paragraph_reads_as_it_is_shown(runs, text):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {NAMESPACES}>{runs}</w:p>"))
    assert parsed(document, "a.docx").text == text


def test_a_word_file_keeps_headings_numbers_margins_and_comments():
    document = docx.Document()
    document.add_heading("Terms", 2)
    clauses = [document.add_paragraph(clause, style="List Number") for clause in ("Pay.", "Insure.")]
    document.add_comment(clauses[0].runs, "When?")
    document.sections[0].header.paragraphs[0].text = "Draft"
    assert parsed(document, "a.docx").text == "## Terms\n\n1. Pay.\n2. Insure.\n\nComment: When?\n\nPage header: Draft"


def slide_with(edit):
    copy = io.BytesIO()
    with zipfile.ZipFile(FIXTURES / "talk.pptx") as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, edit(name, source.read(name)))
    return parse_document(copy.getvalue(), "talk.pptx")


def test_a_slides_merged_cell_names_each_of_its_rows():
    def merged(_name, xml):
        if b"<a:tbl>" not in xml:
            return xml
        start, end = xml.rindex(b"<a:tr "), xml.index(b"</a:tbl>")
        row = xml[start:end]
        below = (
            row.replace(b"<a:tc>", b'<a:tc vMerge="1">', 1).replace("Tromsø".encode(), b"").replace(b"Aurora", b"Gull")
        )
        return xml[:start] + row.replace(b"<a:tc>", b'<a:tc rowSpan="2">', 1) + below + xml[end:]

    assert slide_with(merged).text.endswith("| Tromsø | Aurora | 31,000 |\n| Tromsø | Gull | 31,000 |")


def test_a_slide_keeps_an_exponent_and_names_a_picture():
    def edit(name, xml):
        if name == "ppt/slides/slide2.xml":
            return xml.replace(b"</p:spTree>", b"<p:pic></p:pic></p:spTree>")
        return xml.replace(b"passengers.</a:t>", b'in 10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>2</a:t>')

    document = slide_with(edit)
    assert ("48,200 in 10²" in document.text, document.unread) == (True, ("slide 2 is a picture",))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1_200_000, '#,##0.0,,"M"', "1.2M"),
        (1_234_000, "#,##0,", "1234"),
        (2500, '[>=1000000]0,,"M";[>=1000]0.0,"K";0', "2.5K"),
        (12.5, "[$CHF] #,##0.00", "CHF 12.5"),
        (12.5, "#,##0.00\\ [$kr-414]", "12.5 kr"),
        (12.5, '0.0" kg"', "12.5 kg"),
        (-5, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_)', "-$5"),
        (-5, "0;[Red]0", "-5"),
        (0.004, "0.00", "0.004"),
        (0.575, "0%", "57.5%"),
        (5, '0"%"', "5%"),
        (7, "000", "007"),
        (timedelta(hours=37, minutes=30), "[h]:mm:ss", "37:30:00"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6")), "General", "10⁶"),
    ],
)
def test_a_cell_keeps_its_currency_unit_and_scale(value, number_format, shown):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A1"].number_format = value, number_format
    assert parsed(workbook, "a.xlsx").text.splitlines()[-1] == shown


def test_a_sheets_merged_cells_reach_each_row_and_column():
    workbook = openpyxl.Workbook()
    rows = [
        ["Region", "Port", "Berths"],
        [None, None, "Long", "Short"],
        ["North", "Alvik", 4, 1],
        [None, "Brenna", 7, 2],
    ]
    for row in rows:
        workbook.active.append(row)
    for area in ("A1:A2", "B1:B2", "C1:D1", "A3:A4"):
        workbook.active.merge_cells(area)
    assert parsed(workbook, "a.xlsx").text.splitlines()[2:] == [
        "| Region | Port | Berths Long | Berths Short |",
        "|---|---|---|---|",
        "| North | Alvik | 4 | 1 |",
        "| North | Brenna | 7 | 2 |",
    ]


def test_a_struck_cell_is_marked_and_a_missing_result_is_named():
    workbook = openpyxl.Workbook()
    workbook.active.append(["old", "new", "=1+1"])
    workbook.active["A1"].font = openpyxl.styles.Font(strike=True)
    document = parsed(workbook, "a.xlsx")
    assert document.text.endswith("\n\n[struck-out text]; new")
    assert document.unread == ("sheet Sheet has formulas that were never computed: 1", "places with struck-out text: 1")
