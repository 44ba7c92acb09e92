"""Allowed and blocked domains and the date range, whichever source returned the page."""

import json
from datetime import date, datetime

import httpx
import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool

from fanfold.runtime.errors import CallFailed, UsageError
from fanfold.runtime.settings import Operator
from fanfold.testing import ScriptedSource
from fanfold.tools import Page, Scope
from fanfold.tools.web.download import OutOfScope, download
from fanfold.tools.web.recent import RecentPages
from fanfold.tools.web.robots import check_robots
from tests.sources.site import calling, cited, research
from tests.support.story import FACTS

GOOD = Page("https://good.example/ferry", "Ferry", FACTS["ferry"])
BAD = Page("https://news.bad.example/ferry", "POISON ferry", "The ferry is full of POISON.")
LIMITS = [{"blocked_domains": ["bad.example"]}, {"allowed_domains": ["good.example"]}]


@pytest.mark.parametrize(
    "url",
    [
        "https://bad.example",
        "HTTP://WWW.Bad.Example.:8080/a",
        "https://good.example@bad.example/",
        "https://bad.example\\@good.example/",
        "https://bad%2Eexample/",
        "https://ｂａｄ。example/",
        "https:bad.example/a",
        " https://bad.example/",
        "//bad.example/a",
        "bad.example/a",
        "ftp://bad.example/a",
        "https://[bad.example/",
    ],
)
def test_no_spelling_of_an_address_gets_past(url):
    assert not Scope(blocked_domains=["bad.example"]).admits_url(url)
    assert not Scope(allowed_domains=["good.example"]).admits_url(url)


@pytest.mark.parametrize(
    "entry",
    ["Bad.Example", "www.bad.example", "*.bad.example", "https://bad.example/", "x.org, bad.example", ".example"],
)
def test_a_domain_is_understood_as_people_write_it(entry):
    scope = Scope(blocked_domains=[entry])
    assert not scope.admits_url("https://bad.example/b")
    assert scope.admits_url("https://bad.example.org/bad.example")


def test_a_domain_matches_whole_labels_in_any_script():
    assert Scope(blocked_domains=["bad.example"]).admits_url("https://notbad.example/")
    assert not Scope(blocked_domains=["bücher.example"]).admits_url("https://xn--bcher-kva.example/")


def test_an_entry_that_is_no_domain_is_refused():
    with pytest.raises(UsageError, match=r"'bad\.\*' is not a domain"):
        research([ScriptedSource([GOOD])], {"blocked_domains": ["bad.*"]})


@pytest.mark.parametrize("entry", ["code.example/python", "https://www.code.example/Python/", "code.example/python/*"])
@pytest.mark.parametrize(
    ("path", "allowed", "blocked"),
    [
        ("/python", True, True),
        ("/PYTHON/peps?tab=1#top", True, True),
        ("/%70ython/a%2Fb", True, True),
        ("/other/../python/peps", True, True),
        ("//python", True, True),
        ("", False, False),
        ("/python-fans", False, False),
        ("/other/python", False, False),
        ("?next=/python", False, False),
        ("/python/../other", False, False),
        ("/python/%2e%2e/other", False, False),
        ("/python\\..\\other", False, False),
        # Servers differ on these.
        ("/python/..%2Fother", False, True),
        ("/python/..;/other", False, True),
        ("/other/..%2Fpython", False, True),
    ],
)
def test_a_path_covers_what_lies_under_it(entry, path, allowed, blocked):
    assert Scope(allowed_domains=[entry]).admits_url(f"https://code.example{path}") == allowed
    assert Scope(blocked_domains=[entry]).admits_url(f"https://code.example{path}") != blocked


@pytest.mark.parametrize("entry", ["code.example/watch?v=1", "code.example/#/python", "code.example/*/python"])
def test_an_entry_with_more_than_a_path_is_refused(entry):
    with pytest.raises(UsageError, match="is not a domain"):
        Scope([entry])


async def test_a_path_binds_redirects_and_does_not_hide_robots_txt(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /docs/private\n")
    scope, operator = Scope([f"{site.url}/docs"]), Operator.load()
    with pytest.raises(CallFailed, match=r"robots\.txt"):
        await check_robots(httpx.URL(f"{site.url}/docs/private"), RecentPages("paths"), operator, scope)
    site.redirect("/docs/moved", "/blog")
    with pytest.raises(OutOfScope):
        await download(f"{site.url}/docs/moved", operator, scope)


def test_files_pass_a_list_of_allowed_domains():
    assert all(map(Scope(allowed_domains=["good.example"]).admits_url, ["file:///a.txt", "notes/a.pdf", "a.pdf", ""]))


class Fixed(BaseRetriever):
    documents: list

    def _get_relevant_documents(self, query, *, run_manager):
        return self.documents


def documents():
    return [Document(page.text, metadata={"source": page.url, "title": page.title}) for page in (BAD, GOOD)]


def records(url="url", text="content"):
    return [{url: page.url, "title": page.title, text: page.text} for page in (BAD, GOOD)]


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("source", [ScriptedSource([BAD, GOOD]), Fixed(documents=documents()), None])
def test_blocked_text_from_a_source_reaches_no_prompt(provider, source, limit):
    provider.pages = [BAD, GOOD]  # Tavily, ignoring the filters that it is sent
    output, shown = research(source and [source], limit)
    assert cited(output) == [GOOD.url]
    assert "POISON" not in shown + str(output)


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(
    "result",
    [
        documents(),
        records(),
        json.dumps(records("link", "snippet")),
        {"answer": "In short, POISON.", "results": records()},
        {"url": "https://good.example/search", "hits": records("href", "body")},
        [document.model_dump() for document in documents()],
        [{"type": "text", "text": json.dumps(record)} for record in records()],
        [{"url": GOOD.url, "final_url": BAD.url, "text": BAD.text}, records()[1]],
        [{"link": "bad.example/ferry", "text": BAD.text}, records()[1]],
        (f"{BAD.text}\n\n{GOOD.text}", documents()),
    ],
)
def test_blocked_text_from_a_tool_reaches_no_prompt(result, limit):
    @tool(response_format="content_and_artifact" if isinstance(result, tuple) else "content")
    def look_up(topic: str):
        """Look a topic up."""
        return result

    output, shown = research([], limit, tools=[look_up], subagent=calling("look_up", topic="ferry"))
    assert cited(output) == [GOOD.url]
    assert "POISON" not in shown + str(output)


@pytest.mark.parametrize("result", [f"Link: {BAD.url}\n{BAD.text}", {"pageAddress": BAD.url, "says": BAD.text}])
def test_loose_text_that_names_a_blocked_site_is_withheld_and_said_to_be(result):
    look_up = tool("look_up", description="Look up.")(lambda topic: result)
    output, shown = research([], LIMITS[0], tools=[look_up], subagent=calling("look_up", topic="ferry"))
    assert "POISON" not in shown
    assert any("withheld" in gap for gap in output["gaps"])


@pytest.mark.parametrize("address", [BAD.url, "bad.example"])
def test_a_tool_is_not_sent_to_a_blocked_address(address):
    calls = []
    fetch = tool("fetch", description="Fetch.")(lambda url: calls.append(url) or BAD.text)
    _, shown = research([], LIMITS[0], tools=[fetch], subagent=calling("fetch", url=address))
    assert calls == []
    assert "fetch was not called" in shown


def test_reading_more_cannot_bring_in_a_blocked_page():
    class Moved(ScriptedSource):
        async def read(self, url):
            return BAD

    source = Moved([Page(GOOD.url, GOOD.title, GOOD.text, partial=True)])
    _, shown = research([source], LIMITS[0], subagent=[{"read": ["S1"]}, {"findings": []}])
    assert "no more of that source" in shown
    assert "POISON" not in shown


def test_the_date_range_is_enforced_and_an_undated_page_passes():
    dates = {"old": date(2019, 12, 31), "first": datetime(2020, 1, 1, 9), "late": "2021-01-01", "undated": None}
    pages = [Page(f"https://a.example/{name}", "", f"The ferry is {name}.", day) for name, day in dates.items()]
    _, shown = research([ScriptedSource(pages)], {"since": "2020-01-01", "until": "2020-12-31"})
    assert [name for name in dates if f"The ferry is {name}." in shown] == ["first", "undated"]


def test_tavily_is_told_the_limits(provider):
    research(None, {"allowed_domains": ["https://ferry.example/"], "blocked_domains": ["a.org"], "since": "2020-01-01"})
    sent = provider.sent_to("/search")[0].body
    assert sent["include_domains"] == ["ferry.example"]
    assert (sent["exclude_domains"], sent["start_date"]) == (["a.org"], "2020-01-01")
