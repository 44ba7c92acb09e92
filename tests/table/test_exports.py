"""A table as CSV, XLSX, JSON Lines, Markdown and a page."""

import csv
import json
from datetime import datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from fanfold.cli.exports import export
from fanfold.cli.exports.pdf import find_chromium
from tests.table import sheets

FORMULA = '=HYPERLINK("x") | <img src=x onerror="window.hacked=1">'


@pytest.fixture
def table(leases):
    """A table with a value of each type, a flag, an absent value, an unread file and an excluded row."""
    more = {"@barn.txt": f"Tenant: {FORMULA}\nRent: -40\n", "shed.txt": "Tenant: Fir\nRent: $5\n", "empty.txt": ""}

    def row(prompt):
        reply = sheets.read_labels(prompt)
        if "<row>old" in prompt:
            reply["cells"]["rent"]["value"] = 9500
        return {**reply, "excluded": sheets.cell(prompt, "rent is $5", "$5") if "<row>shed" in prompt else None}

    request = {"ask": sheets.ASK, "columns": ["tenant", "rent:number", "signed:date"]}
    return sheets.graph(sheets.model(row=row), sheets.write(leases, more)).invoke(request)


def test_csv_has_every_row_and_no_formula(table, tmp_path):
    export(table, path := tmp_path / "t.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfrow,tenant,rent,signed,row status,")
    barn, empty, harbour, mill, shed = csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True))
    assert (barn["row"], barn["tenant"], barn["rent"]) == ("'@barn.txt", f"'{FORMULA}", "-40")
    assert (empty["rent"], empty["rent verdict"], empty["row reason"]) == ("", "not_read", "it holds no text")
    assert (harbour["signed"], harbour["signed quote"]) == ("2021-03-04", "Signed: 4 March 2021")
    assert (mill["rent verdict"], mill["signed verdict"]) == ("weak", "not_stated")
    assert (shed["row status"], shed["row reason"]) == ("excluded", "rent is $5")


def test_xlsx_has_typed_cells_notes_and_evidence(table, tmp_path):
    export(table, path := tmp_path / "t.xlsx")
    book = load_workbook(path)
    assert book.sheetnames == ["Table", "Excluded", "Evidence", "Gaps"]
    _, barn, _, harbour, mill = book["Table"].rows
    assert [cell.value for cell in harbour] == ["harbour.md", "Birch Ltd", 1200, datetime(2021, 3, 4), None]
    assert (barn[1].value, barn[1].data_type) == (FORMULA, "s")
    assert harbour[2].comment.text.startswith("“Rent: $1,200”\n\nharbour.md")
    assert (mill[2].fill.fill_type, mill[3].comment.text) == ("solid", "not stated")
    assert ("harbour.md", "rent", 1200, "matched", "Rent: $1,200") in [row[:5] for row in book["Evidence"].values]


def test_a_very_large_workbook_has_its_quotes_in_the_evidence_alone(table, tmp_path, monkeypatch):
    monkeypatch.setattr("fanfold.cli.exports.table_workbook._MOST_NOTES", 14)
    export(table, path := tmp_path / "t.xlsx")
    book = load_workbook(path)
    assert not any(cell.comment for row in book["Table"].rows for cell in row)
    assert "Rent: $1,200" in [row[4] for row in book["Evidence"].values]


def test_json_lines_has_a_row_on_each_line(table, tmp_path):
    export(table, path := tmp_path / "t.jsonl")
    assert [json.loads(line) for line in path.read_text().splitlines()] == table["rows"]


def test_markdown_keeps_text_as_text_and_shows_flags(table, tmp_path):
    export(table, path := tmp_path / "t.md")
    html = MarkdownIt("commonmark").enable("table").render(text := path.read_text())
    assert (html.count("<td>"), html.count("<img")) == (16, 0)
    assert "⚠ *weak* | *not stated* |" in text
    assert "- old/mill.txt, rent: the figure 9500 is not in the source" in text


@pytest.mark.services
async def test_the_page_sorts_and_shows_each_quote(table, tmp_path):
    import axe_playwright_python
    from playwright.async_api import async_playwright

    export(table, path := tmp_path / "t.html")
    async with async_playwright() as playwright:
        tab = await (await playwright.chromium.launch(executable_path=find_chromium())).new_page()
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        await tab.goto(path.as_uri())
        sheet, card = tab.locator(".sheet").first, tab.locator(".card:popover-open")
        for order in (["@barn.txt", "harbour.md", "old/mill.txt"], ["old/mill.txt", "harbour.md", "@barn.txt"]):
            await sheet.get_by_role("button", name="rent").click()
            assert await sheet.locator("tbody th").all_inner_texts() == [*order, "empty.txt"]
        await sheet.get_by_text("1200").click()
        assert await card.locator(".quote").inner_text() == "Rent: $1,200"
        await tab.keyboard.press("Escape")
        await sheet.locator(".flag").press("Enter")
        assert "9500 is not in the source" in await card.inner_text()
        await tab.evaluate(Path(axe_playwright_python.__file__).with_name("axe.min.js").read_text(encoding="utf-8"))
        assert [fault["id"] for fault in (await tab.evaluate("axe.run()"))["violations"]] == []
        assert (errors, await tab.evaluate("window.hacked"), await tab.locator("img").count()) == ([], None, 0)


def test_csv_leaves_an_address_as_it_is(table, tmp_path):
    table["rows"][2]["cells"]["rent"]["url"] = address = "https://wiki.example/profile:.net"
    export(table, path := tmp_path / "t.csv")
    assert address in path.read_text()
