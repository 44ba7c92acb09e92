"""A doubt is put to the judge against the cited passages, and settled against others. It has to stay the same doubt."""

import pytest

from fanfold.evidence.doubts import doubts_on
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.verdicts import Judgement, weigh

FOUND_LATER = cut(Page("https://port.example/", "Port", "After the months of March and April, a million tonnes left."))


@pytest.mark.parametrize("header", ["After 6 months", "March 2031", "At 40 million tonnes"])
def test_an_answer_about_a_figure_in_a_header_holds_against_other_passages(header):
    row = Statement("", [], [("Item", "Reserve"), (header, "2,000")], kind="row")
    answers = dict.fromkeys(doubts_on(row, []), "the writer's own scenario")
    assert weigh(row, Judgement("advice", answers=answers), FOUND_LATER).verdict == "advice"
    assert weigh(row, Judgement("advice", answers=dict.fromkeys(answers, "")), FOUND_LATER).verdict == "unsourced"
