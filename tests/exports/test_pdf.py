"""The PDF that real Chromium prints."""

import pypdfium2
import pytest

from fanfold.cli.exports import export
from fanfold.cli.main import main

pytestmark = pytest.mark.services


def test_the_pdf_has_the_text_the_flags_and_the_quotes_in_every_script(output, tmp_path, caplog):
    export({**output, "language": "ar"}, tmp_path / "right-to-left.pdf")
    export(output, path := tmp_path / "report.pdf")
    text = "".join("".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split())
    for expected in (
        "Boats&ships",
        "每次可搭载310名乘客",
        "unsourced",
        "thefigure99",
        "well-rested",
        "https://zh.example/",
    ):
        assert expected in text
    assert caplog.records == []


def test_a_letter_that_no_font_has_is_reported(tmp_path, caplog):
    (report := tmp_path / "a.md").write_text("Tea is written \U00030001.", encoding="utf-8")
    assert main(["verify", str(report), "--offline", "-o", str(tmp_path / "a.pdf")]) == 0
    assert "No installed font has \U00030001" in caplog.text
