"""Each format, read back."""

import json
import sys
from urllib.parse import unquote

import docx
import pytest
from selectolax.lexbor import LexborHTMLParser

from fanfold.cli.exports import export
from fanfold.cli.exports.excerpts import passage_html, quote_html
from fanfold.cli.exports.links import link_to_quote
from fanfold.cli.exports.tokens import read_tokens
from fanfold.cli.main import main
from fanfold.graphs import create_verify_graph
from fanfold.runtime.settings import Operator
from tests.exports import long_report
from tests.support.story import FACTS, QUESTION


def page_of(output, tmp_path):
    export(output, path := tmp_path / "report.html")
    return LexborHTMLParser(path.read_text(encoding="utf-8"))


def texts(page, selector):
    return [node.text().strip() for node in page.css(selector)]


def values(page, selector, attribute):
    return [node.attributes[attribute] for node in page.css(selector)]


def test_markdown_and_json_hold_the_output_as_it_is(output, tmp_path):
    for name in ("a.MD", "a.json"):
        export(output, str(tmp_path / name))
    assert (tmp_path / "a.MD").read_bytes().decode() == output["report"]
    stored = json.loads((tmp_path / "a.json").read_bytes())
    assert stored["claims"] == output["claims"]
    assert texts(page_of(stored, tmp_path), ".quote") == texts(page_of(output, tmp_path), ".quote")


def test_the_page_keeps_the_reports_structure_and_marks_each_claim(output, tmp_path):
    page = page_of(output, tmp_path)
    assert texts(page, "h1") == texts(page, "title") == ["Boats & ships"]
    assert values(page, "article .flag", "data-word") == ["weak", "unsourced"]
    assert texts(page, ".claim.weak") == ["The launch carries", "99 passengers."]
    assert texts(page, ".claim.unsourced") == ["Dragons read array[1] there."]
    assert values(page, ".mark", "data-label") == ["1", "2", "1", "2", "3", "2"]
    assert texts(page, "article ol ul strong") == ["渡轮："]
    assert texts(page, "pre") == ["<i>code</i>"]
    assert texts(page, "h2").count("Sources") == 1
    assert texts(page, ".worker .step") == [step["label"] for step in output["timeline"] if step["step"] == "subagent"]
    assert texts(page, ".cost td:first-child")[-1] == "All"


def test_a_report_without_a_heading_is_titled_by_its_question(provider, tmp_path):
    assert main(["research", QUESTION, "-o", str(path := tmp_path / "a.html")]) == 0
    assert texts(LexborHTMLParser(path.read_text(encoding="utf-8")), "h1") == [QUESTION]


def test_an_audited_report_keeps_its_own_numbers_and_nothing_in_it_is_live(tmp_path):
    (tmp_path / "mill.md").write_text(FACTS["mill"])
    report = (
        f"{FACTS['mill']}[^7] See <script>x()</script> [this](javascript:x()) ![map](http://127.0.0.1:9/m.png). [3]\n\n"
        "[^7]: mill.md\n"
    )
    graph = create_verify_graph(operator=Operator.load(docs=[tmp_path]), settings={"offline": True})
    page = page_of(graph.invoke({"report": report}), tmp_path)
    assert values(page, ".mark", "data-label") == ["7", "x()"]
    assert texts(page, ".unlisted") == ["[3]"]
    assert "<script>x()</script> this map" in page.css_first("article").text()
    assert not page.css("img, article script, [href^=javascript]")


@pytest.mark.parametrize(
    ("url", "quote", "expected"),
    [
        ("https://a.test/x#top", "Well-fed, a & b.", "https://a.test/x#top:~:text=Well%2Dfed%2C%20a%20%26%20b."),
        ("https://a.test/", "**Note** it rained", "https://a.test/#:~:text=Note%20it%20rained"),
        ("https://a.test/", "| --- |", "https://a.test/"),
        ("file:///a b.pdf#page=3", "Text.", "file:///a%20b.pdf#page=3"),
        ("javascript:x()", "Text.", None),
    ],
)
def test_a_link_opens_the_source_at_the_quote(url, quote, expected):
    assert link_to_quote(url, quote) == expected


def test_word_gets_real_headings_lists_tables_and_links(output, tmp_path):
    export(output, path := tmp_path / "report.docx", title="Boats\0")
    document = docx.Document(path)
    styled = [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs]
    assert styled[0] == ("Title", "Boats")
    assert ("Heading 1", "Capacity") in styled
    assert ("List Bullet 2", "渡轮：每次可搭载310名乘客。[3]") in styled
    assert ("List Number", "Together the boats carry 350 passengers.[1][2]") in styled
    assert ("Quote", "这艘渡轮每次航行可搭载310名乘客。") in styled
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["launch", "40[2]"]
    links = [unquote(link.url) for paragraph in document.paragraphs for link in paragraph.hyperlinks]
    assert any(link.startswith("https://launch.example/#:~:text=The launch carries 40 passengers, w") for link in links)
    (arabic,) = (paragraph._p.xml for paragraph in document.paragraphs if "مرحبا" in paragraph.text)
    assert "<w:bidi/>" in arabic
    assert "<w:rtl/>" in arabic


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.docx", "fanfold[docx]"),
        ("a.pdf", "fanfold[pdf]"),
        ("a.txt", "End the name"),
        ("missing/a.md", "no folder"),
        ("folder.md", "Cannot write"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_the_run(
    provider, tmp_path, monkeypatch, capsys, name, message
):
    for module in ("docx", "playwright"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "folder.md").mkdir()
    assert main(["research", QUESTION, "-o", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert provider.requests == []


def test_a_power_stays_raised():
    _, inline, _ = read_tokens("It weighs 10<sup>6</sup> kg.", [], audited=False)
    assert "".join(token.content for token in inline.children) == "It weighs 10⁶ kg."


@pytest.mark.parametrize(
    ("quote", "claim", "shown", "marked"),
    [
        (
            "The **quay** was [opened](x.md) in 1954.",
            "Quays open in 1954",
            "The quay was opened in 1954.",
            "quay was opened in 1954",
        ),
        ("It cost 1,200 crowns in May.", "The price was 1200.", "It cost 1,200 crowns in May.", "1,200"),
        ("It was finished by 1954.", "It opened in 1960.", "It was finished by 1954.", "1954"),
        ("See :pep:`703` and ``__init__``, or __new__.", "Use new.", "See PEP 703 and __init__, or __new__.", "new"),
        (
            "| Skua | 40 | 2011 | Hull | battery |",
            "Skua seats 40",
            "Boat: Skua · Seats: 40 · Built: 2011 · Yard: Hull · Fuel: battery",
            "Skua · Seats: 40",
        ),
        ("| Gull | 12 |", "It has 12.", "Gull · 12", "12"),
        ("这艘渡轮每次航行可搭载310名乘客。", "渡轮很大", "这艘渡轮每次航行可搭载310名乘客。", "渡轮"),
        ("a <img src=x> b", "c", "a <img src=x> b", ""),
    ],
)
def test_a_quote_shows_no_markup_and_marks_the_deciding_words(quote, claim, shown, marked):
    page = LexborHTMLParser(str(quote_html(quote, claim, long_report.FLEET)))
    assert page.body.text().strip() == shown
    assert "".join(node.text() for node in page.css("mark")) == marked


def test_a_passage_marks_its_quote_and_code_stays_code():
    page = LexborHTMLParser(str(passage_html(long_report.FLEET, [long_report.TERN[1]])))
    assert texts(page, "td mark") == ["Tern", "310", "1987", "Bergen", "diesel"]
    assert texts(LexborHTMLParser(str(quote_html("# a *b* c", "", "```\n# a *b* c\n```"))), "pre") == ["# a *b* c"]


def test_a_title_a_heading_a_cell_and_code_can_be_claims(tmp_path):
    output = long_report.long_report(template="# {wrong}\n\n## {heading}\n\n{code}\n\n|A|B|\n|-|-|\n| {cell} | x |")
    page = page_of(output, tmp_path)
    assert texts(page, "title") == ["The quay opened in 1960."]
    assert values(page, "h1 .flag", "data-word") == ["contradicted"]
    assert values(page, "h1 .mark, h2 .mark, pre + p .mark, td .mark", "data-label") == ["2", "2", "4", "3"]
    assert texts(page, "article pre") == ["ferryctl depart --quay north"]


def test_a_long_question_is_cut_short_in_the_title_and_kept_whole_below(tmp_path):
    page = page_of(long_report.long_report(template="{seats}"), tmp_path)
    assert texts(page, "h1") == [
        "We run the island's ferries and must decide on the fleet by spring. We run the island's…"
    ]
    assert texts(page, ".question p") == [long_report.QUESTION.strip()]


def test_marks_stay_in_the_cell_that_was_cited_and_under_code_in_a_list(tmp_path):
    output = long_report.long_report(template="|A|B|\n|-|-|\n| {yard} | x |")
    output["claims"][0]["end"] += len(" | x")
    page = page_of(output, tmp_path)
    assert [len(cell.css(".mark, .flag")) for cell in page.css("article td")] == [2, 0]
    assert texts(page, "article td .claim") == [long_report.CLAIMS["yard"][0]]

    report = "1. Run:\n\n   ```\n   a\n   ```\n2. Or:\n\n   ```\n   b\n   ```\n   [unsourced]\n\n3. Done."
    holds, fails = output["claims"][0] | {"verdict": "matched"}, output["claims"][0] | {"verdict": "unsourced"}
    holds |= {"start": report.index("```"), "end": report.index("\n2.")}
    fails |= {"start": report.index("```\n   b"), "end": report.index("\n3."), "citations": []}
    page = page_of(output | {"report": report, "claims": [holds, fails]}, tmp_path)
    assert texts(page, "article li pre") == ["a", "b"]
    assert [len(item.css(".mark, .flag")) for item in page.css("article > ol > li")] == [1, 1, 0]


@pytest.mark.parametrize("flags", [[], ["--passages"]])
def test_a_page_holds_more_of_a_document_than_its_quotes_only_on_request(tmp_path, flags):
    (tmp_path / "notes.md").write_text("# Board\n\n## Dismissals\n\nThe quay opened in 1954. Ann earns 90,000.")
    (report := tmp_path / "report.md").write_text("The quay opened in 1954. [a](notes.md)")
    (out := tmp_path.parent / f"{tmp_path.name}-out").mkdir()
    main(["verify", str(report), "--docs", str(tmp_path), "--offline", "-o", str(out / "audit.html"), *flags])
    page = (out / "audit.html").read_text(encoding="utf-8")
    assert ("Ann earns" in page, "Dismissals" in page) == (bool(flags), bool(flags))
