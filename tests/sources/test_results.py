"""What a source's results keep, and what they lose, on the way to a model and a report."""

from datetime import date

import pytest

from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.testing import ScriptedSource
from fanfold.tools import Page, Scope, SearXNG
from fanfold.tools.sources.records import tool_pages
from fanfold.tools.sources.results import parse_date
from tests.sources.site import cited, research
from tests.support.story import FACTS


def test_a_starting_page_with_a_password_is_refused():
    with pytest.raises(UsageError, match=r"^http://127.0.0.1:9/a is given with a user or password"):
        research([], {"urls": ["http://ann:secret@127.0.0.1:9/a"]})


def test_a_key_in_a_starting_pages_query_is_sent_to_that_page_alone(site):
    query = "?id=7&token=BTC&access_token=Xk29dmQ0aa71Zz&password=Hv72"
    url = site.page("/a", FACTS["ferry"]) + query
    output, prompts = research([], {"urls": [url, f"{site.url}/gone?X-Amz-Signature=Xk29dmQ0aa71Zz"]})
    assert cited(output) == [f"{site.url}/a?id=7&token=BTC"]
    assert f"/a{query}" in [request.path for request in site.requests]
    assert not any(key in f"{output}{prompts}" for key in ("Xk29", "Hv72"))
    with pytest.raises(UsageError, match=r"token=BTC is given with a key"):
        research([], question=f"What does {url} say?")


@pytest.mark.parametrize(("context", "is_named"), [({"since": "2019-01-01"}, True), ({}, False)])
def test_under_a_date_range_the_cited_sources_with_no_date_are_named(context, is_named):
    pages = [
        Page("https://a.example/", "A", FACTS["ferry"], date(2019, 5, 1)),
        Page("https://b.example/", "B", FACTS["mill"]),
    ]
    output, _ = research([ScriptedSource(pages)], context, topics=("ferry", "mill"))
    assert ("outside the dates asked for: 2\n" in output["report"]) == is_named


def test_a_result_loses_its_password_and_keeps_its_date():
    page = Page("https://ann:secret@ferry.example/a", "Ferry", FACTS["ferry"], date(2019, 5, 1))
    output, prompts = research([ScriptedSource([page])])
    assert cited(output) == ["https://ferry.example/a"]
    assert prompts.count("Ferry, 2019-05-01") == 4  # The subagent, the lead's statement and passage, the judge.


@pytest.mark.parametrize("written", ["May 1, 2019", "1 May 2019", "2019/05/01", "2019-05", "2019-05-01T10:00:00Z"])
def test_a_date_is_read_as_sites_write_it(written):
    assert parse_date(written) == date(2019, 5, 1)


@pytest.mark.parametrize("written", [None, "", "3 days ago", "May 5", 1556668800])
def test_anything_else_is_no_date(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        ([{"boat": "Tern", "seats": 310}, {"boat": "Gull", "seats": None}], ["boat: Tern; seats: 310", "boat: Gull"]),
        ({"columns": ["boat", "seats", "cars"], "rows": [["Tern", None, 20]]}, ["rows: boat: Tern; cars: 20"]),
        ([("Tern", None, 20)], ["Tern |  | 20"]),
    ],
)
def test_each_of_a_tools_records_is_one_line(output, lines):
    (page,), _ = tool_pages("boats", output, Scope(), [])
    assert page.text.splitlines() == lines


def test_a_page_that_only_asks_for_javascript_does_not_cost_its_snippet(site):
    url = site.page("/a", "<p>Please enable JavaScript.</p><script>1</script>")
    site.searxng([{"url": url, "title": "Ferry", "content": FACTS["ferry"]}])
    _, prompts = research([SearXNG(site.url)], operator=Operator.load(allow_hosts=["127.0.0.1"]))
    assert FACTS["ferry"] in prompts
