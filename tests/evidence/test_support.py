"""What a caller can rely on in a `Support`, whatever the texts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fanfold.evidence.support import check_support

SOURCE = "Café prices\n\nThe weather was mild. Coffee  prices *rose* 42% in Brazil.\nDrought damaged the harvest."
FRAGMENTS = [
    *"120.,-/%$€ \n\"'(万亿三十点年月不。のİß²٣\ud800😀",
    *["2021", "1,5", "\n\n", "**", "[1]", "分之", " in ", " km", "th century"],
    *["May ", "million ", "one ", "half ", "not ", "rose ", "Okafor ", "US ", "the "],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=60)


def test_quotes_are_exact_and_best_first():
    result = check_support("After a drought, coffee prices in Brazil rose 42%.", SOURCE)
    assert result.supported
    assert result.reasons == []
    assert result.quotes == ["Coffee  prices *rose* 42% in Brazil.", "Drought damaged the harvest."]


def test_few_shared_words_are_a_reason_but_no_mismatch():
    result = check_support("Farmers expect cheaper fertiliser to lift coffee exports.", SOURCE)
    assert not result.supported
    assert result.reasons
    assert result.mismatches == []


@pytest.mark.parametrize(("claim", "source"), [("", SOURCE), ("Prices rose.", ""), ("", ""), ("...", " \n")])
def test_nothing_supports_nothing(claim, source):
    result = check_support(claim, source)
    assert (result.supported, result.score, result.quotes) == (False, 0, [])


@pytest.mark.parametrize(
    ("claim", "supported", "mismatched"),
    [
        ("巴西咖啡价格上涨了42%。", True, False),
        ("巴西咖啡价格上涨了24%。", False, True),
        ("干旱损害了Minas Gerais的收成。", False, False),
        ("Die Preise für Kaffee sind in Brasilien um 42 Prozent gestiegen.", True, False),
        ("Цены на кофе в Бразилии выросли.", False, False),
    ],
)
def test_across_languages_only_figures_count(claim, supported, mismatched):
    result = check_support(claim, SOURCE)
    assert result.abstained
    assert (result.supported, bool(result.mismatches)) == (supported, mismatched)


def test_a_source_in_two_languages_may_hold_a_name_or_quotation_in_the_other():
    claim = 'Prices rose after what Wang Lin called "a very dry year".'
    assert len(check_support(claim, SOURCE).mismatches) == 2
    assert check_support(claim, SOURCE + "\n\n王林说，今年非常干旱，咖啡价格因此上涨。").mismatches == []


@settings(derandomize=True, deadline=None, max_examples=400)
@given(texts, texts)
def test_a_result_is_consistent(claim, source):
    result = check_support(claim, source)
    assert 0 <= result.score <= 1
    assert result.supported == (result.score >= 0.5) == (not result.reasons)
    assert set(result.mismatches) <= set(result.reasons)
    assert all(quote and quote in source for quote in result.quotes)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(texts)
def test_a_text_never_disagrees_with_itself(text):
    assert check_support(text, text).mismatches == []


@pytest.mark.parametrize(
    "unit", ["Marta Okafor sold 12 vans in May 2020. ", "1,", "1 ", "a", "Ab ", "](", "三", "\n", "'a "]
)
def test_an_endless_source_gives_short_quotes(unit):
    claim = 'Marta Okafor of the WHO sold 12 vans in 2020, "more than ever before".'
    result = check_support(claim, unit * (100_000 // len(unit)) + " Okafor sold vans.")
    assert not result.supported
    assert 0 < max(map(len, result.quotes)) <= 1000


def test_a_short_sentence_is_in_the_language_of_the_page_that_has_its_words():
    source = "La ligne a ouvert en 2021 et elle est dans le port. Elle coûte environ 5 millions."
    assert not check_support("Elle coûte environ 5 millions.", source).abstained
    assert check_support("It costs about 5 million.", source).abstained
