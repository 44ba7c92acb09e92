"""Apart from marks and removed links, citing leaves a report byte for byte as it was written."""

import re
from itertools import compress

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from fanfold.evidence.citing import cite
from fanfold.evidence.drafts import read_draft
from fanfold.evidence.findings import verbatim
from fanfold.evidence.markdown import read_citations
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.verdicts import Ruling

FINDING = verbatim(cut(Page("https://a.test/x_(y)", "Tea", "Tea is grown."))[0])
RULINGS = [
    None,
    Ruling("unsourced"),
    *(Ruling(verdict, FINDING["passages"], ["a | b"]) for verdict in ("supported", "derived", "weak")),
]
ADDED = re.compile(r" (?:\[1\](?: \[weak: a \\\| b\])?|\[unsourced\])")
WRITTEN = re.compile(r" ?(?:\[F\d(?:, F\d)?\])+")
UNBACKED = "[gone](https://invented.test/)"

phrases = st.sampled_from(
    [
        *("tea", "Dr. Ng", "3.5%", "e.g. rice", "é😀", "产量", "売上", "&amp;", "\\*", "a\\|b", "(so. It is)", "a  b"),
        *("array[1]", "grid[2][3]", "f(x)[1]", "[2024]", "[0, 1]", "[sic]", "[^a-z]", "`x [7]`", "tea [F2] too"),
        *("**bold**", "*it. Was*", "~~old~~", "[one. Two](https://a.test/x_(y))", UNBACKED),
    ]
)
endings = st.sampled_from([". ", "? ", "。", ". [F1] ", " [F1, F2]. ", ".[F1][F2] ", "。[F1]"])
sentences = st.builds(
    lambda words, end: f"Claim {' '.join(words)}{end}", st.lists(phrases, min_size=1, max_size=4), endings
)
lines = st.lists(sentences, min_size=1, max_size=3).map(lambda parts: "".join(parts).strip())
blocks = st.one_of(
    st.builds(str.join, st.sampled_from(["\n", "  \n"]), st.lists(lines, min_size=1, max_size=2)),
    st.builds("- {}\n  1. {}\n\n> {}".format, lines, lines, lines),
    st.builds("| Head | Head |\n|---|---|\n| {} | {}  |".format, lines, lines),
    st.sampled_from(["## Head. Head", "```\ncode[1]  x\n```", "***"]),
)
documents = st.builds(
    lambda parts, newline: "\n\n".join(parts).replace("\n", newline),
    st.lists(blocks, min_size=1, max_size=3),
    st.sampled_from(["\n", "\r\n"]),
)


@seed(5)
@settings(max_examples=200, database=None, deadline=None)
@given(documents, st.randoms(use_true_random=False))
def test_only_marks_and_unbacked_links_change(report, chance):
    draft = read_draft(report, [FINDING])
    rulings = [None if span.kind == "code" else chance.choice(RULINGS) for span in draft.spans]
    result = cite(draft, rulings)

    assert ADDED.sub("", result.text) == WRITTEN.sub("", report).replace(UNBACKED, "gone")
    assert len(ADDED.findall(result.text)) <= len(result.claims) == sum(map(bool, rulings))
    for claim, span in zip(result.claims, compress(draft.spans, rulings), strict=True):
        placed = result.text[claim["start"] : claim["end"]]
        if not (mark := ADDED.search(placed)):  # It shares the mark of the next sentence.
            assert claim["verdict"] in ("supported", "derived")
            if claim["verdict"] == "derived" and not draft.statements[draft.spans.index(span)].is_cited:
                assert " [1]" in result.text  # Or it is the writer's conclusion, and a premise has the mark.
            else:
                assert ADDED.search(result.text, claim["end"])[0] == " [1]"
            continue
        assert placed[mark.end() :].strip().startswith("|") if span.cells_after else mark.end() == len(placed)


@pytest.mark.parametrize("report", ["Use array[1].", "It came out [2024].", "Tea [F1] lies in [1, 5] always."])
def test_brackets_that_are_no_marks_stay_and_are_checked(report):
    draft = read_draft(report, [FINDING])
    assert cite(draft, [Ruling("unsourced")]).text == f"{report.replace(' [F1]', '')} [unsourced]"
    assert draft.statements[0].text == report.replace(" [F1]", "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Read array[1] first. Tea is grown. [2]", [["https://b.test"], ["https://b.test"]]),
        ("Smith[1] found tea. Tea is grown[2].", [["https://a.test"], ["https://b.test"]]),
    ],
)
def test_in_anyones_report_a_subscript_is_told_by_how_the_rest_cites(body, expected):
    claims = read_citations(f"{body}\n\n[1] https://a.test\n[2] https://b.test")
    assert [claim.urls for claim in claims] == expected
