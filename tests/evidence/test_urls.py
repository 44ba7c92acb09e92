import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fanfold.evidence.urls import markdown_url, url_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://site.test/a", "HTTP://WWW.Site.test:80/a/#top"),
        ("https://site.test", "www.site.test/"),
        ("https://site.test/a?id=1", "https://site.test:443/a?utm_source=x&id=1&fbclid=y"),
        ("https://site.test/?a=1&b=2", "https://site.test/?b=2&a=1"),
        ("https://site.test/?q=a+b", "https://site.test/?q=a%20b"),
        ("https://site.test/Tern_(bird),_é", "https://site.test/Tern_%28bird%29%2c_%c3%a9"),
        ("https://site.test/100%", "https://site.test/100%25"),
        ("https://bücher.test/", "https://xn--bcher-kva.test/"),
        ("file:///docs/a b.pdf#page=3", "file://localhost/docs/a%20b.pdf"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert url_key(one) == url_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://site.test/a", "https://site.test/A"),
        ("https://site.test/a/b", "https://site.test/a%2Fb"),
        ("https://site.test/?id=1", "https://site.test/?id=2"),
        ("https://site.test/?a=1&a=2", "https://site.test/?a=2&a=1"),
        ("https://site.test/?a=1&b=2", "https://site.test/?a=1%26b=2"),
        ("https://site.test/", "https://site.test:8443/"),
        ("https://site.test/", "https://site.test@other.test/"),
        ("https://site.test/", "https://other.test\\@site.test/"),
        ("https://site.test/", "javascript://site.test/"),
        ("https://strasse.test/", "https://straße.test/"),
        ("file:///a.pdf", "/a.pdf"),
    ],
)
def test_different_pages_do_not(one, other):
    assert url_key(one) != url_key(other)


@pytest.mark.parametrize("url", ["http://[broken", "http://site.test:port/", "http://site.test:99999/", ""])
def test_a_malformed_url_is_its_own_key(url):
    assert url_key(f"{url}#part").rstrip(":") == url


def test_an_ordinary_url_is_printed_as_it_is():
    for url in ("https://site.test/a_b?x=1&y=%20#c", "https://site.test/北京", "http://[::1]:8000/a"):
        assert markdown_url(url) == url


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*"()<>[], \"'`\\|*é?&=/a", "&copy;", "%2F"])).map("".join))
def test_a_printed_url_is_one_link_to_the_same_page(path):
    url = f"https://site.test/{path}z"
    tokens = MarkdownIt("commonmark").enable("table").parse(f"| h |\n|---|\n| [t]({markdown_url(url)}) |")
    link, _, _ = [token for token in tokens if token.type == "inline"][-1].children
    assert url_key(link.attrs["href"]) == url_key(url)


def test_a_line_break_cannot_end_the_link():
    assert markdown_url("https://site.test/a\r\n\n# b") == "https://site.test/a%0D%0A%0A#%20b"


def test_the_routes_of_a_single_page_application_are_different_pages():
    keys = [url_key(f"https://a.test/app{fragment}") for fragment in ("", "#top", "#/", "#/one", "#/two")]
    assert keys[0] == keys[1] == keys[2]
    assert len(set(keys)) == 3
