"""Starting pages, and the reader behind them."""

import gzip

import pytest

from fanfold.runtime.errors import CallFailed
from fanfold.runtime.settings import Operator
from fanfold.tools.sources.results import urls_in
from fanfold.tools.web import download
from fanfold.tools.web.pages import read_page
from tests.documents.printing import PICTURE, at, pdf
from tests.sources.site import cited, research
from tests.support import story
from tests.support.story import FACTS, TOPICS


def test_a_starting_page_is_fetched_once_and_cited(site):
    url = site.page("/ferry", FACTS["ferry"], "Timetable")
    output, shown = research([], {"urls": [url]}, topics=["ferry", "ferry crossing"])
    assert (cited(output), len(site.requests)) == ([url], 1)
    assert "the user's pages: Timetable" in shown


def test_an_address_in_the_question_is_a_starting_page(site):
    url = site.page("/Ferry_(boat)", FACTS["ferry"])
    output, _ = research([], question=f"What does this page ({url}) say about the ferry?")
    assert cited(output) == [url]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        (
            "See https://a.example/x?y=1&z[]=2, then www.b.example.",
            ["https://a.example/x?y=1&z[]=2", "https://www.b.example"],
        ),
        ("[a](https://a.example/A_(b)) <https://a.example/>", ["https://a.example/A_(b)", "https://a.example/"]),
        ("总结https://a.example/渡轮。谢谢", ["https://a.example/渡轮"]),
        ("Is https://www.a.example/?u=https://b.example safe?", ["https://www.a.example/?u=https://b.example"]),
        ("What does https:// mean in node.js?", []),
    ],
)
def test_addresses_in_running_text(text, urls):
    assert urls_in(text) == urls


@pytest.mark.parametrize(("status", "attempts"), [(404, 1), (503, 2)])
def test_a_failing_starting_page_is_named_and_not_fetched_again(site, status, attempts):
    url = site.serve("/gone", "", status)
    output, _ = research([story.source()], {"urls": [url], "max_retries": 1}, topics=TOPICS[:3])
    assert output["gaps"] == [f"Not read: {url} answered HTTP {status}"]
    assert (len(output["sources"]), len(site.requests)) == (3, attempts)


def test_a_redirect_to_a_blocked_domain_is_not_followed(site):
    site.page("/bad", "The ferry is full of POISON.")
    url = site.redirect("/go", f"{site.alias}/bad")
    assert "POISON" in research([], {"urls": [url]})[1]
    site.requests.clear()
    output, shown = research([], {"urls": [url], "blocked_domains": ["localhost"]})
    assert "POISON" not in shown
    assert [request.path for request in site.requests] == ["/go"]
    assert f"Not read: {url}: localhost is outside the domains that this run may read" in output["gaps"]


async def test_a_page_is_read_in_its_own_charset_after_a_relative_redirect(site):
    body = gzip.compress("<title>Паром</title>Паром берёт 310 человек.".encode("cp1251"))
    site.serve("/b", body, content_type="text/html; charset=windows-1251", content_encoding="gzip")
    page = await read_page(site.redirect("/a", "b"), Operator.load())
    assert (page.title, page.text) == ("Паром", "Паром берёт 310 человек.")
    assert site.requests[0].headers["host"] == f"127.0.0.1:{site.port}"


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        ("", {"content_length": 10**12}, "larger than the limit of 1 MB"),
        (gzip.compress(b" " * 2_000_000), {"content_encoding": "gzip"}, "larger than the limit of 1 MB"),
        (gzip.compress(gzip.compress(b"a")), {"content_encoding": "gzip, gzip"}, "compressed in a way"),
        ("", {"status": 302, "location": "/page"}, "redirects without end"),
        ("", {"status": 302, "location": "http://[bad"}, "not an http"),
        (b"\x89PNG", {"content_type": "image/png"}, "not a document"),
        ("<script>draw()</script>", {"content_type": "text/html"}, "no text. It may need JavaScript: use --browser"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read_is_refused_with_its_cause(site, monkeypatch, body, headers, cause):
    monkeypatch.setattr(download, "MOST_BYTES", 1_000_000)
    with pytest.raises(CallFailed, match=cause):
        await read_page(site.serve("/page", body, **headers), Operator.load())


def test_what_is_missing_from_a_fetched_document_is_named_once_it_is_cited(site):
    chart = PICTURE.replace("600 0 0 780", "400 0 0 300")
    url = site.serve("/ferry.pdf", pdf(chart + at(50, 700, FACTS["ferry"])), content_type="application/pdf")
    output, _ = research([], {"urls": [url]})
    assert output["gaps"] == [f"Not read: {url}: pictures, which may hold text: 1"]
