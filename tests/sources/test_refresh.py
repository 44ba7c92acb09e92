"""Pages that redirect with a meta tag."""

import pytest

from fanfold.runtime.errors import CallFailed
from fanfold.runtime.settings import Operator
from fanfold.tools import Scope
from fanfold.tools.web.pages import read_page


def refreshing(site, path, content, body="Moved.", wrap="{}"):
    head = wrap.format(f'<META HTTP-EQUIV="Refresh" content="{content}">')
    return site.serve(path, f"<head>{head}</head><body>{body}", content_type="text/html")


@pytest.mark.parametrize(
    ("content", "body", "wrap", "read"),
    [
        ("0; url=new", "Moved.", "{}", "Arrived."),
        ("3;URL='/docs/new'", "Moved.", "{}", "Arrived."),
        ("0, new", "", "<noscript>{}</noscript>", "Arrived."),
        ("0; url=new", "News.", "<noscript>{}</noscript>", "News."),
        ("900; url=new", "News.", "{}", "News."),
        ("5", "News.", "{}", "News."),
        ("0; url=#top", "News.", "{}", "News."),
    ],
)
async def test_a_page_that_has_moved_is_followed_and_one_that_reloads_is_read(site, content, body, wrap, read):
    site.page("/docs/new", "Arrived.")
    url = refreshing(site, "/docs/old", content, body, wrap)
    page = await read_page(url, Operator.load())
    assert (page.url, page.text) == (url, read)


async def test_a_refresh_obeys_the_rules_of_a_redirect(site):
    refreshing(site, "/b", "0; url=/a")
    with pytest.raises(CallFailed, match="without end"):
        await read_page(refreshing(site, "/a", "0; url=/b"), Operator.load())
    with pytest.raises(CallFailed, match="outside the domains"):
        await read_page(refreshing(site, "/c", f"0; url={site.alias}/a"), Operator.load(), Scope((), ("localhost",)))
