"""The index, the ranking and the checks read text alike."""

import pytest

from fanfold.evidence.support import check_support
from fanfold.evidence.text.language import languages_in
from fanfold.evidence.text.rarity import bm25
from fanfold.evidence.text.sentences import split_sentences
from fanfold.evidence.text.words import index_terms


@pytest.mark.parametrize(
    ("typed", "written"), [("Zurich cafe", "Zürich café"), ("STRASSE", "Straße"), ("книги", "книга"), ("灯台", "灯台")]
)
def test_what_the_index_matches_is_ranked_and_checked_as_the_same(typed, written):
    assert index_terms(typed) == index_terms(written)
    scores = bm25(typed, [written, "harbour"])
    assert scores[0] > scores[1] == 0


def test_the_check_folds_accents_too():
    assert check_support("The Zurich cafe opened early.", "The Zürich café opened early.").supported


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("Der Hafen ist alt und die Fähre ist neu.", ["de"]),
        ("渡轮每次可搭载乘客。", ["zh"]),
        ("PEP 484", []),
        ("Authors: a@b.com, c@d.com, os.sep", []),
    ],
)
def test_a_texts_languages(text, languages):
    assert languages_in(text) == languages


def test_a_wrapped_line_goes_on_and_a_field_or_row_stands_alone():
    wrapped = "The steering council accepted this proposal for the release of\nPython 3.15 in March."
    lines = [
        "Title: A proposal with a title that is as long as a wrapped line",
        "Status: Final",
        wrapped,
        "See the\nSQL table.",
        "| a | b |",
    ]
    text = "\n".join(lines)
    assert [text[span.start : span.end] for span in split_sentences(text)] == lines
