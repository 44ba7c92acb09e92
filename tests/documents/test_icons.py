"""Ticks and crosses that are pictures."""

import io
import zipfile

import docx
import pytest
from docx.shared import Cm
from PIL import Image

from fanfold.tools.documents import parse_document
from tests.documents.printing import at, pdf

RISKS = ["Fire", "Theft", "Flood"]


def word(shades, alts):
    document = docx.Document()
    for risk, shade, alt in zip(RISKS, shades, alts, strict=True):
        Image.new("L", (9, 9), shade).save(picture := io.BytesIO(), "png")
        paragraph = document.add_paragraph()
        paragraph.add_run().add_picture(picture, width=Cm(0.5))._inline.docPr.set("descr", alt)
        paragraph.add_run(f" {risk}")
    document.save(file := io.BytesIO())
    return parse_document(file.getvalue(), "a.docx")


def open_text(shades, alts):
    items = "".join(
        f'<text:p><draw:frame svg:width="0.5cm" svg:height="0.5cm"><draw:image xlink:href="{shade}.png"/>'
        f"<svg:desc>{alt}</svg:desc></draw:frame> {risk}</text:p>"
        for risk, shade, alt in zip(RISKS, shades, alts, strict=True)
    )
    names = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible"}
    spaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in names.items())
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body>'
            f"<office:text>{items}</office:text></office:body></office:document-content>",
        )
    return parse_document(file.getvalue(), "a.odt")


def page(shades, alts):
    items = (f'<li><img src="{s}.png" alt="{alt}"> {risk}' for risk, s, alt in zip(RISKS, shades, alts, strict=True))
    return parse_document(f"<ul>{''.join(items)}</ul>".encode(), "a.html")


def drawn(left, bottom, shade):
    return f"q 10 0 0 10 {left} {bottom} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {shade:02x}> EI Q\n"


def printed(shades, _alts):
    rows = zip((600, 580, 560), RISKS, shades, strict=True)
    return parse_document(pdf("".join(drawn(70, y, shade) + at(85, y, risk) for y, risk, shade in rows)), "a.pdf")


@pytest.mark.parametrize("read", [word, open_text, page, printed])
def test_icons_that_differ_leave_marks_and_bullets_do_not(read):
    document = read([0, 0, 9], [""] * 3)
    assert all(item in document.text for item in ("[icon A] Fire", "[icon A] Theft", "[icon B] Flood"))
    assert document.unread == ("icons, which may say yes or no: 3",)
    for quiet in (read([0, 0, 0], ["bullet"] * 3), read([0, 4, 9], ["Acme logo", "b.png", ""])):
        assert ("[" in quiet.text, quiet.unread) == (False, ())


@pytest.mark.parametrize("read", [word, open_text, page])
def test_alt_text_is_kept(read):
    document = read([0, 0, 9], ["Covered", "Covered", "Not covered"])
    assert ("[Not covered] Flood" in document.text, document.unread) == (True, ())


def test_a_cell_that_holds_only_an_icon_is_not_blank():
    html = (
        "<table><tr><th>Risk<th>Covered<tr><td>Fire<td><i class='fa fa-check'></i><tr><td>War<td>"
        "<tr><td>Flood<td><svg aria-label=No></svg></table>"
    )
    assert "| Fire | [icon A] |\n| War | |\n| Flood | No |" in parse_document(html.encode(), "a.html").text.replace(
        "  ", " "
    )
    rows = "".join(at(70, y, risk) for y, risk in zip((600, 580, 560), RISKS, strict=True))
    text = parse_document(pdf(rows + drawn(300, 600, 0) + drawn(300, 560, 0)), "a.pdf").text
    assert " ".join(text.split()) == "Fire [icon A] Theft Flood [icon A]"
