import pytest

from fanfold.tools.documents.reflow import Line, reflow


def column(texts, left=0, leading=12):
    return [
        Line(text, left, left + 5 * len(text), top=700 - leading * row, bottom=690 - leading * row, height=10)
        for row, text in enumerate(texts)
    ]


@pytest.mark.parametrize("leading", [12, 22])
def test_wrapped_lines_join_however_they_are_spaced(leading):
    lines = column(
        ["Summary", "The ferry sails twice a day from", "Bergen and calls at every island", "on the way."], 0, leading
    )
    assert reflow(lines) == "Summary\nThe ferry sails twice a day from Bergen and calls at every island on the way."


def test_list_items_keep_their_lines():
    items = ["• The ferry sails twice a day", "• The café is closed in winter"]
    assert reflow(column(items)).splitlines() == items


def test_only_a_hyphen_that_split_a_word_goes():
    assert reflow(column(["pas\ufffesengers in 2019\ufffe2023"])) == "passengers in 2019-2023"


def test_a_second_column_starts_a_paragraph():
    lines = column(["One", "two", "three."]) + column(["Four."], left=300)
    assert reflow(lines) == "One two three.\n\nFour."
