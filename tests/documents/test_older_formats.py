"""No value changes in a spreadsheet or on a slide, whichever format it was saved in."""

import struct
from pathlib import Path

import pytest

from fanfold.tools.documents import Unreadable, parse_document, parse_file
from tests.documents.containers import PLAIN, RAISED, STRUCK, xlsb

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("name", ["values.xlsx", "values.xls", "values.ods"])
def test_a_cell_keeps_all_its_digits_and_its_unit(name):
    assert parse_file(FIXTURES / name).text.endswith(
        "| Tromsø | 0.004 | 57.49% | €1234.56 | 2.345678 m | 1234.56 kg |\n"
        "| 10⁶ t | -0.004 | -12.6% | -€7.5 | 4e-05 m | [struck-out text] |"
    )


@pytest.mark.parametrize("name", ["traffic.xls", "traffic.ods"])
def test_a_hidden_sheet_is_named_and_not_read(name):
    document = parse_file(FIXTURES / name)
    assert ("Discarded" in document.text, document.unread) == (False, ("sheet Scratch is hidden",))


def test_so_is_one_in_a_binary_workbook():
    document = parse_document(xlsb([["Port", "Quay"]], hidden=True), "a.xlsb")
    assert (document.text.count("Port"), document.unread) == (1, ("sheet Scratch is hidden",))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.004, 2, "0.004"),
        (0.5749, 9, "57.49%"),
        (1234.56, '"€"#,##0', "€1234.56"),
        (-7.5, "#,##0;(#,##0)", "(7.5)"),
        (2345678, '0.0,," m"', "2.345678 m"),
        (42, "00000", "00042"),
        (5551234, "000-0000", "555-1234"),
        (44320, 14, "2021-05-04"),
    ],
)
def test_a_binary_workbook_keeps_digits_and_units(value, number_format, shown):
    data = xlsb([["Port", "Quay", "Value"], ["Tromsø", "North", (value, number_format)]])
    assert parse_document(data, "a.xlsb").text.endswith(f"| Tromsø | North | {shown} |")


def test_a_binary_workbook_shows_what_is_struck_out_or_raised():
    changed, tonnes = [("$40", STRUCK), (" $55", PLAIN)], [("10", PLAIN), ("6", RAISED), (" t", PLAIN)]
    rows = [["Port", "Fee", "Load"], ["Moss", (40, 2), ""], [[("Bodø", PLAIN)], changed, tonnes]]
    document = parse_document(xlsb([*rows, ["Oslo", (60, 2), [("Full", STRUCK)]]], struck_rows=[1]), "a.xlsb")
    assert document.text.endswith(
        "| [struck-out text] | [struck-out text] | |\n| Bodø | [struck-out text] $55 | 10⁶ t |\n"
        "| Oslo | 60 | [struck-out text] |"
    )
    assert document.unread == ("places with struck-out text: 4",)


@pytest.mark.parametrize("name", ["values.xls", "values.ppt", "a.xlsb"])
def test_a_cut_off_file_is_damaged(name):
    data = xlsb([["Port"]]) if name == "a.xlsb" else (FIXTURES / name).read_bytes()
    with pytest.raises(Unreadable, match=f"damaged, or not in the {Path(name).suffix[1:].upper()} format"):
        parse_document(data[:900], name)


def test_an_old_slide_keeps_what_is_raised_and_lowered():
    assert parse_file(FIXTURES / "values.ppt").text == (
        "Dredging moved 10⁶ tonnes on the 2nd day.\n\nBerth 106 emits 5 × 10⁻³ t of CO2 per m².\n\n"
        "🚢 It grows as 2^n, to 101₂."
    )


def test_so_does_one_that_keeps_a_byte_for_each_letter():
    """PowerPoint writes these, and LibreOffice does not."""
    data = (FIXTURES / "values.ppt").read_bytes()
    text = "🚢 It grows as 2n, to 1012.".encode("utf-16-le")
    narrow = b"So it grows as 2n, to 1012.".ljust(len(text))
    styles = data.index(text) + len(text) + 8
    # The paragraph's run must cover the longer text.
    data = data[:styles] + struct.pack("<I", len(narrow) + 1) + data[styles + 4 :]
    data = data.replace(struct.pack("<HI", 4000, len(text)) + text, struct.pack("<HI", 4008, len(text)) + narrow)
    assert parse_document(data, "a.ppt").text.endswith("So it grows as 2^n, to 101₂.")


def test_an_old_slide_shows_what_is_struck_out():
    """LibreOffice shows this bit as a strike, but does not write it. Here it takes the place of the bold run's."""
    bold, struck = (struct.pack("<IIH", 2, 0x60000 | bit, bit) for bit in (1, 0x100))
    document = parse_document((FIXTURES / "values.ppt").read_bytes().replace(bold, struck), "a.ppt")
    assert document.text.startswith("Dredging moved [struck-out text]⁶ tonnes on the 2nd day.")
    assert document.unread == ("places with struck-out text: 1",)
