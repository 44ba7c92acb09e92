import pytest

from fanfold.evidence.markdown import escape_text, strip_links
from fanfold.evidence.urls import url_key

BAD = "https://bad.test/x"


def strip(markdown):
    return strip_links(markdown, lambda url: url_key(url) == "https://good.test")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (f'A [*b*]({BAD} "title") c.', "A *b* c."),
        (f"# A [b](<{BAD}>) #", "# A b #"),
        (f"| [a]({BAD}) |\r\n|---|\r\n| b \\| [c]({BAD}) | [d]({BAD})", "| a |\r\n|---|\r\n| b \\| c | d"),
        (f"> [a\n> b](\n> {BAD}) c", "> a\n> b c"),
        (f"A [b][r] and [r].\n\n[r]: {BAD}\n", "A b and r.\n\n\n"),
        (f"A [1][2].\n\n[2]: {BAD}", "A [1][2].\n\n"),
        (f"A [F3]({BAD}).", "A [F3]."),
        (f"A <{BAD}>, ({BAD}), {BAD}.", "A , (), ."),
        (f"见{BAD}。然后[F1]", "见。然后[F1]"),
        (f"A {BAD}[F1].", "A [F1]."),
        (f"[{BAD}]({BAD})", ""),
        (f"[![a]({BAD})](https://good.test)", "[](https://good.test)"),
        (f'A <a href="{BAD}">b</a>.', "A b."),
        (f'A <b style="color:red" src={BAD}>b', "A b"),
        (f"<div>\n`<img/src='{BAD}'>`\n</div>", "<div>\n``\n</div>"),
        (f"<script src={BAD}>\n\nrun()\n</script>\nA", "\nA"),
        (f"<div>\n![a]({BAD})\n</div>", "<div>\n\n</div>"),
        (f"A[^n]\n\n[^n]: Note.\n\n    ![a]({BAD})", "A[^n]\n\n[^n]: Note.\n\n    "),
    ],
)
def test_removal_touches_nothing_else(markdown, expected):
    assert strip(markdown) == (expected, [BAD])


@pytest.mark.parametrize(
    ("markdown", "url"),
    [
        ("![a](https://good.test)", "https://good.test"),
        ("www.bad.test/a_(b)", "http://www.bad.test/a_(b)"),
        ("[](javascript:run())", "javascript:run()"),
        ("[](//bad.test)", "//bad.test"),
    ],
)
def test_other_addresses(markdown, url):
    assert strip(markdown) == ("", [url])


@pytest.mark.parametrize(
    "markdown",
    [
        "[a](https://good.test/?utm_source=x), <https://good.test> and **https://good.test**.\r\n",
        f"`{BAD}` and `<img src=x>`\n\n```\n![a]({BAD})\n```\n\n    [a]({BAD})",
        'H<sub>2</sub>O<br>a < b, List<String>, <td colspan="2">, f[x](a b) and [F1]',
    ],
)
def test_what_is_backed_or_inert_stays(markdown):
    assert strip(markdown) == (markdown, [])


@pytest.mark.parametrize(
    "markdown",
    ["[a]<img>(//bad.test)", "[[a](x)](//bad.test)", "htt![](x)ps://bad.test", "[a]: //bad.test/(\n\n[a]"],
)
def test_removal_leaves_no_new_link(markdown):
    assert "bad.test" not in strip(markdown)[0]


def test_text_that_keeps_regrowing_tags_is_escaped():
    stripped, _ = strip("A " + "<" * 30 + "img>" * 30)
    assert stripped.count("<img") == stripped.count("\\<img") == 1


def test_a_kept_url_cannot_run_on_to_another_host():
    assert strip("https://good.test。bad.test")[0] == "https://good.test。 bad.test"


@pytest.mark.parametrize(
    "text",
    ["Q3 sales (up 4.5%) beat R&D's plan!", "snake_case, 2 * 3 < 7, ~5 km, C:\\docs", "-5 °C, #1", "【重磅】产量上升"],
)
def test_ordinary_prose_needs_no_escapes(text):
    assert escape_text(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\r\n\n# b\x1b", "a # b"),
        ("# a", "\\# a"),
        ("1. a", "1\\. a"),
        ("[F1] | <b>", "\\[F1\\] \\| \\<b>"),
        ("https://a.test www.a.test", "https\\://a.test www\\.a.test"),
        ("【1】", "&#12304;1】"),
        ("a@b.test", "a&#8288;@b.test"),
        ("a\\", "a\\\\"),
    ],
)
def test_escapes(text, expected):
    assert escape_text(text) == expected
