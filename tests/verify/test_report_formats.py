"""Reports in DOCX, HTML and PDF, other people's and our own."""

import io
import json
import zipfile

import docx
import pytest

from fanfold.cli.exports import export
from fanfold.cli.exports.pdf import find_chromium
from fanfold.cli.main import main
from fanfold.evidence.markdown import read_citations
from fanfold.nodes.verify.report import read_report
from fanfold.tools.documents import Unreadable
from fanfold.tools.reports import report_text
from tests.exports.long_report import PAGES, TEMPLATE, long_report

A, B = "https://a.test/x_y", "https://b.test/z"
ONE, TWO = "The ferry carries 310 passengers.", "The quay opened in 1954."
EXPECTED = [(ONE, [A]), (TWO, [B])]
LIST = f'<h2>References</h2><ol><li><a href="{A}">Ferry</a><li>Quay. {B}</ol>'


def cited(data, name):
    return [(claim.text, claim.urls) for claim in read_citations(read_report(report_text(data, name)))]


@pytest.mark.parametrize(
    "html",
    [
        f'<p>The <a href="{A}">ferry</a> carries 310 passengers.<br>{TWO} (<a href="{B}">Quay</a>)',
        f"<nav>Home. About us.</nav><p>{ONE}<sup>1</sup> {TWO}<sup>2</sup><p hidden>Not shown.</p>{LIST}",
        f"<style>.c1{{vertical-align:super}}</style><p>{ONE}<span class=c1>1</span> {TWO}<span class=c1>2</span>{LIST}",
        f"<table><tr><td><h1>Boats</h1><ul><li><p>{ONE} [1]<li>{TWO} [2]</ul><td>{LIST}<tr><td><td></table>",
        f'<p>{ONE}<sup><a href="{A}">1</a></sup> {TWO}<a href="{B}"><sup>2</sup></a>',
        f'<p>{ONE}<a href="#fn1" id="r1"><sup>1</sup></a> {TWO}<sup><a href="#fn2" id="r2">[1]</a></sup>'
        f'<ol><li id="fn1"><p>See {A} <a href="#r1">↩︎</a></li></ol>'
        f'<div><p><a href="#r2" name="fn2">[1]</a> The quay is described <a href="{B}">here</a>.</div>',
    ],
)
def test_html(html):
    assert cited(html.encode(), "report.html") == EXPECTED


def test_words_stay_words_and_a_table_keeps_its_columns():
    html = (
        "<!doctype html><meta charset=windows-1252>"
        "<p># The café's a*b*c and __init__ use &lt;img src=x&gt; on 4 m<sup>2</sup>."
        "<table><tr><th>Quay<th>Boat<th>Seats<tr><td rowspan=2>North<td>A|B<td>310<tr><td><td><p>40</table>"
    )
    assert [text for text, _ in cited(html.encode("cp1252"), "-")] == [
        "# The café's a*b*c and __init__ use <img src=x> on 4 m².",
        "Quay: North; Boat: A|B; Seats: 310",
        "Quay: North; Seats: 40",
    ]


def word_file(body, **notes):
    def part(root, inner):
        return f'<w:{root} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{inner}</w:{root}>'

    docx.Document().save(blank := io.BytesIO())
    with zipfile.ZipFile(blank) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["word/document.xml"] = part("document", f"<w:body>{body}</w:body>")
    for kind, note in notes.items():
        parts[f"word/{kind}s.xml"] = part(f"{kind}s", f'<w:{kind} w:id="2"><w:p>{note}</w:p></w:{kind}>')
        relation = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}s"
        entry = f'<Relationship Id="{kind}" Type="{relation}" Target="{kind}s.xml"/></Relationships>'
        listing = "word/_rels/document.xml.rels"
        parts[listing] = parts[listing].replace(b"</Relationships>", entry.encode())
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return written.getvalue()


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_words_footnotes_endnotes_fields_and_tracked_changes():
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end"))
    field = f'{begin}<w:r><w:instrText> HYPERLINK "{B}" </w:instrText></w:r>{separate}{run("Quay")}{end}'
    body = (
        f'<w:p>{run(ONE)}<w:r><w:footnoteReference w:id="2"/></w:r>'
        '<w:del w:id="1" w:author="x"><w:r><w:delText> It sank.</w:delText></w:r></w:del>'
        f'{run(" " + TWO)}<w:r><w:endnoteReference w:id="2"/></w:r></w:p>'
    )
    assert cited(word_file(body, footnote=run(f"Harbour board, {A}"), endnote=field), "a.docx") == EXPECTED


def test_words_raised_numbers_and_its_numbered_list():
    document = docx.Document()
    paragraph = document.add_paragraph()
    for number, sentence in enumerate((ONE, f" {TWO}"), 1):
        paragraph.add_run(sentence)
        paragraph.add_run(str(number)).font.superscript = True
    document.add_heading("Works cited")
    for entry in (f"Ferry, accessed 3 May 2025, {A}", f"Quay, {B}"):
        document.add_paragraph(entry, "List Number")
    document.save(written := io.BytesIO())
    assert cited(written.getvalue(), "a.docx") == EXPECTED


@pytest.mark.services
@pytest.mark.parametrize("tagged", [True, False])
def test_a_pdf_over_several_pages(tagged):
    from playwright.sync_api import sync_playwright

    long = f"The crew {'paints the rails and checks the winches and ' * 4}rests"
    address = f"https://c.test/{'a-long_path/' * 12}end"
    html = f"""<style>@page {{ size: A5; margin: 18mm;
        @top-left {{ content: "Board paper" }} @bottom-left {{ content: counter(page) }} }}
        td, th {{ padding-right: 3em; text-align: left }}</style><h1>Boats</h1>
        <p>The <a href="{A}">ferry</a> carries 310 passengers. {TWO}<sup>1</sup> It has 40 m<sup>2</sup>. [3]
        <p>{long} <span style="display: block; break-before: page">until the spring. [2]</span>
        <table><tr><th><th>Seats<th>Built<tr><td>Tern<td>310<td>1987 [3]<tr><td>Skua<td><td>2011 [3]</table>
        <p style="font-size: 80%"><sup>1</sup> Harbour board, <a href="{B}">Quay</a>
        <h2>Sources</h2><p>[2] Log. {address.replace("/", "/<wbr>")}<br>[3] Fleet. {A}"""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        (tab := browser.new_page()).set_content(html)
        data = tab.pdf(tagged=tagged, prefer_css_page_size=True)
    assert cited(data, "a.pdf") == [
        *EXPECTED,
        ("It has 40 m².", [A]),
        (f"{long} until the spring.", [address]),
        ("Tern; Seats: 310; Built: 1987", [A]),
        ("Skua; Built: 2011", [A]),
    ]
    with pytest.raises(Unreadable, match="limit of 100 characters"):
        report_text(data, "a.pdf", 100)


@pytest.mark.services
@pytest.mark.parametrize("style", ["", "td { vertical-align: top; padding: 6px }", "td { text-align: center }"])
def test_wrapped_cells_of_a_pdf_without_tags_stay_in_their_rows(style):
    from playwright.sync_api import sync_playwright

    prose = "The crew paints the rails and checks the winches whenever the weather allows it. " * 3
    rows = "".join(
        f"<tr><td>Boat {n} of the northern line<td>Carries {n}00 passengers on each of its crossings to the mainland"
        f"<td>{'Diesel' if n % 3 else ''}<td>Built in 19{n}5 and refitted twice since then at Bergen [1]"
        for n in range(1, 10)
    )
    html = f"""<style>@page {{ size: A5; margin: 18mm }} {style}</style><p>{prose}<p><b>Boats</b>
        <table><thead><tr><th>Name<th>What it carries<th>Fuel<th>History</thead>{rows}</table>
        <p>{TWO} [1]<ul><li>{prose}<li>{prose}</ul><div style="columns: 2">{prose * 3}</div>
        <h2>Sources</h2><p>[1] Fleet. {A}"""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        (tab := browser.new_page()).set_content(html)
        data = tab.pdf(tagged=False, prefer_css_page_size=True)
    assert cited(data, "a.pdf") == cited(html.encode(), "a.html")


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("suffix", [".html", ".docx", pytest.param(".pdf", marks=pytest.mark.services)])
def test_a_report_keeps_its_claims_and_sources_through_each_export(suffix, language, tmp_path, capsys):
    def audit(path, *flags):
        assert main(["verify", str(path), "--docs", str(docs), "--offline", "--json", *flags]) == 0
        claims = json.loads(capsys.readouterr().out)["claims"]
        return [(claim["text"], claim["verdict"], claim["urls"]) for claim in claims]

    (docs := tmp_path / "my docs").mkdir()
    for name, text in PAGES.items():
        (docs / f"{name}.md").write_text(text)
    output = long_report(lambda name: (docs / f"{name}.md").as_uri(), TEMPLATE) | {"language": language}
    for name in ("a.md", f"a{suffix}"):
        export(output, tmp_path / name)
    expected = audit(tmp_path / "a.md")
    assert len(expected) > 50
    assert audit(tmp_path / f"a{suffix}", "-o", str(tmp_path / f"audit{suffix}")) == expected
    assert audit(tmp_path / f"audit{suffix}") == expected


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", b"%PDF-1.7 cut short", "damaged"),
        ("a.docx", b"PK\3\4 cut short", "damaged"),
        ("a.rtf", b"{\\rtf1 It sails.}", "save the report as DOCX"),
        ("a.html", b"<script>draw()</script>", "is empty"),
        ("a.html", b"<div>" * 5000 + b"It sails.", "nested too deeply"),
    ],
    ids=["pdf", "docx", "rtf", "scripted", "nested"],
)
def test_a_file_that_cannot_be_read_says_why(name, data, message, tmp_path, capsys):
    (tmp_path / name).write_bytes(data)
    assert main(["verify", str(tmp_path / name), "--offline"]) == 2
    assert message in capsys.readouterr().err
