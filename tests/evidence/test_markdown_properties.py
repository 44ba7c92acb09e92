"""Seeded properties, judged by an ordinary renderer."""

import html
import re

from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fanfold.evidence.markdown import (
    escape_text,
    find_marks,
    read_citations,
    split_claims,
    strip_links,
)

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PROBE = " [F999]"
EXAMPLES = settings(max_examples=200, database=None, deadline=None)

phrases = st.sampled_from(
    [
        *("tea", "Dr. Ng", "3.5%", "e.g. rice", "é😀", "产量", "売上", "&amp;", "\\*", "a\\|b", "[2]", "(so. It is)"),
        *("**bold**", "*it. Was*", "~~old~~", "`a. B`", "[one. Two](https://a.test/x_(y))", "<https://a.test>"),
    ]
)
endings = st.sampled_from([". ", "? ", "。", ". [F1] ", " [F1, F2]. ", ".[1][2] ", "。【1】", ". [unsourced] "])
sentences = st.builds(lambda words, end: f"Claim {' '.join(words)}{end}", st.lists(phrases, max_size=4), endings)
lines = st.lists(sentences, min_size=1, max_size=3).map(lambda parts: "".join(parts).strip())
leaves = st.one_of(
    st.lists(lines, min_size=1, max_size=3).map("\n".join),
    st.builds("| Head | Head |\n|---|---|\n| {} | {} |".format, lines, lines),
    st.sampled_from(["## Skip. Skip", "```\nSkip. Skip\n```", "***"]),
)


def contain(markers, blocks):
    first, later = markers
    return first + "\n\n".join(blocks).replace("\n", f"\n{later}")


containers = st.sampled_from([("> ", "> "), ("- ", "  "), ("12. ", "    ")])
blocks = st.recursive(
    leaves, lambda inner: st.builds(contain, containers, st.lists(inner, min_size=1, max_size=2)), max_leaves=4
)
documents = st.builds(
    lambda parts, newline: "\n\n".join(parts).replace("\n", newline),
    st.lists(blocks, min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n"]),
)
debris = st.lists(
    st.sampled_from(
        [
            *'[]()<>`\\*_|!:"\n\r\t\0 。',
            *("![", "](", "~~", "\n\n", "    ", "- ", "> ", "1. ", "# ", "```", "\n|-|-|\n", "Word. ", "&amp;"),
            *("[a]", "[a]: ", "[1]", "【1】", "[^1]: //", "[a](//a.test)", "https://a.test", "Sources"),
            *("<img src=x>", "<a href=x>", "<div>", "<!--", "-->"),
        ]
    ),
    min_size=6,
    max_size=30,
).map("".join)


@seed(5)
@EXAMPLES
@given(documents)
def test_a_mark_after_every_claim_changes_nothing_else(markdown):
    claims = split_claims(markdown)
    marked = markdown
    for claim in reversed(claims):
        marked = marked[: claim.end] + PROBE + marked[claim.end :]

    assert RENDERER.render(marked).replace(PROBE, "") == RENDERER.render(markdown)
    assert RENDERER.render(marked).count(PROBE) == len(claims)
    for mark in reversed([mark for mark in find_marks(marked) if mark.labels == ["F999"]]):
        marked = marked[: mark.start - 1] + marked[mark.end :]
    assert marked == markdown
    assert strip_links(markdown, lambda _: True) == (markdown, [])


@seed(5)
@EXAMPLES
@given(documents)
def test_spans_hold_all_the_prose_and_nothing_else(markdown):
    claims = split_claims(markdown)
    spanned = "".join(markdown[claim.start : claim.end] for claim in claims)
    assert spanned.count("Claim") == markdown.count("Claim")
    # A row's later claim is read with the row's first cell too.
    assert all(claim.text.count("Claim") >= markdown[claim.start : claim.end].count("Claim") for claim in claims)
    assert not re.search("Skip|Head", spanned)


@seed(5)
@EXAMPLES
@given(debris)
def test_broken_markdown_still_gives_ordered_spans(markdown):
    position = 0
    for claim in read_citations(markdown):
        assert position <= claim.start < claim.end <= len(markdown)
        position = claim.end


@seed(5)
@EXAMPLES
@given(debris)
def test_no_link_or_image_survives(markdown):
    stripped, _ = strip_links(markdown, lambda _: False)
    assert not re.search(r"<(a|img)\b", RENDERER.render(stripped))


@seed(5)
@EXAMPLES
@given(debris)
def test_escaped_text_shows_as_written(text):
    escaped = escape_text(text)
    shown = RENDERER.render(escaped).removeprefix("<p>").removesuffix("</p>\n")
    assert "<" not in shown
    assert html.unescape(shown) == " ".join(text.replace("\0", " ").split())
    assert find_marks(escaped) == []
    assert strip_links(escaped, lambda _: False) == (escaped, [])
