"""SearXNG, against a loopback server that follows its API documentation."""

import json
from datetime import date, timedelta

import pytest

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import FatalError, UsageError
from fanfold.tools import Scope, SearXNG
from tests.sources.site import cited, play, research
from tests.support.dev_server import free_port
from tests.support.story import FACTS, QUESTION


def hit(url, content="A ferry.", **more):
    return {"url": url, "title": "Ferry", "content": content, "engine": "wikipedia", "publishedDate": None, **more}


def test_the_command_reads_and_cites_result_pages(provider, site, monkeypatch, capsys):
    play(provider)
    url = site.page("/ferry", FACTS["ferry"])
    site.searxng([hit(url)])
    monkeypatch.setenv("FANFOLD_SEARXNG_URL", f"{site.url}/")
    assert main(["research", QUESTION, "--web", "searxng", "--json"]) == 0
    output = json.loads(capsys.readouterr().out)
    assert (output["claims"][0]["quotes"], cited(output)) == ([FACTS["ferry"]], [url])
    assert provider.sent_to("/search") == []


def test_a_page_is_fetched_once_however_many_searches_return_it(site):
    site.searxng([hit(site.page("/ferry", FACTS["ferry"])), hit(site.serve("/down", "", 503))])
    research([SearXNG(site.url)], topics=["ferry", "ferry crossing", "ferry passengers"])
    assert (len(site.sent_to("/ferry")), len(site.sent_to("/down"))) == (1, 1)


def test_the_snippet_stands_in_for_a_page_that_cannot_be_read(site, intranet):
    snippets = ["The ferry is green.", "The ferry is old."]
    site.searxng([hit(site.serve("/a", "", 403), snippets[0]), hit(intranet.url, snippets[1]), {"url": None}])
    _, shown = research([SearXNG(site.url)])
    assert all(snippet in shown for snippet in snippets)
    assert intranet.requests == []


def test_blocked_results_reach_no_prompt_even_behind_a_redirect(site):
    site.page("/bad", "The ferry is full of POISON.")
    good = site.page("/ferry", FACTS["ferry"])
    bad = [f"{site.alias}/bad", site.redirect("/go", f"{site.alias}/bad"), "file:///ferry.txt"]
    site.searxng([*(hit(url, "A POISON ferry.") for url in bad), hit(good)])
    output, shown = research([SearXNG(site.url)], {"blocked_domains": ["localhost"]})
    assert (cited(output), site.sent_to("/bad")) == ([good], [])
    assert "POISON" not in shown


async def test_the_query_stays_text_and_carries_the_scope(site):
    today = date.today()
    searches = site.searxng(
        [hit("https://a.example/1", publishedDate="2001-01-01T00:00:00"), hit("https://a.example/2")]
    )
    pages = await SearXNG(site.url).search("!!g :fr ferry & co", Scope(["a.example"], since=today - timedelta(7)))
    assert searches == [{"q": "g fr ferry & co site:a.example", "format": "json", "time_range": "month"}]
    assert [page.url for page in pages] == ["https://a.example/2"]


def test_engines_that_fail_are_not_no_results(site):
    searches = site.searxng([], unresponsive=[["duckduckgo", "CAPTCHA"]])
    output, _ = research([SearXNG(site.url)], {"max_retries": 1})
    assert len(searches) == 2
    assert any("engines did not answer (duckduckgo: CAPTCHA)" in gap for gap in output["gaps"])


def test_a_wrong_set_up_is_named_before_anything_is_spent(provider, site):
    site.searxng([], formats=["html"])
    for url, remedy in [
        (site.url, "Add json to search.formats"),
        (f"{site.url}/elsewhere", "404. Check FANFOLD_SEARXNG_URL"),
        (f"http://127.0.0.1:{free_port()}", "cannot be reached"),
        (None, "Set FANFOLD_SEARXNG_URL"),
    ]:
        with pytest.raises((FatalError, UsageError), match=remedy):
            create_research_graph(sources=[SearXNG(url)]).invoke({"question": QUESTION})
    assert provider.requests == []
