"""Honest rewordings raise no mismatch; changed figures, dates, names, quotations and negations do."""

import pytest

from fanfold.evidence.support import check_support

SAME_FIGURE = [
    ("1,200,000", "1.2 million"),
    ("about 1.2 million", "1,203,000"),
    ("**1.2 million**", "1 203 000"),
    ("1.2M", "1.200.000"),
    ("12 lakh", "12,00,000"),
    ("$4.5bn", "4,500 million dollars"),
    ("USD 3 billion", "$3B"),
    ("€2.5 million", "EUR 2,5 million"),
    ("42%", "forty-two per cent"),
    ("42%", "41.8 percent"),
    ("0.25 percentage points", "25 basis points"),
    ("350", "three hundred and fifty"),
    ("2,500,000", "two and a half million"),
    ("500,000", "half a million"),
    ("24", "two dozen"),
    ("21st", "twenty-first"),
    ("a third of it", "33%"),
    ("20%", "one in five"),
    ("more than 400", "437"),
    ("400+", "437"),
    ("nearly 90%", "88.6%"),
    ("under $50", "$47"),
    ("$3 million", "$3–5 million"),
    ("10% to 15%", "10-15%"),
    ("5 km", "5,000 metres"),
    ("16 km", "10 miles"),
    ("100 °C", "212°F"),
    ("two years", "24 months"),
    ("1500", "1,500"),
    ("1,500", "1500"),
    ("2,000", "about 1987"),
    ("-5%", "−5%"),
    ("0.5", ".5"),
    ("3 pm", "15:00"),
    ("up 9% YoY", "up 2% on June and up 9% on last year"),
    ("version 3.11.2", "v3.11.2"),
]
OTHER_FIGURE = [
    ("42%", "24%"),
    ("42%", "42 people"),
    ("40%", "43%"),
    ("4.5", "45"),
    ("1.2 billion", "1.2 million"),
    ("1,203,000", "1.2 million"),
    ("about 2 million", "1,203,000"),
    ("$5 million", "€5 million"),
    ("5 km", "5 miles"),
    ("3 weeks", "3 months"),
    ("seven", "nine"),
    ("two", "five"),
    ("more than 400", "380"),
    ("less than 400", "more than 400"),
    ("10-15%", "10-25%"),
    ("-5%", "5%"),
    ("version 3.11.2", "version 3.12.2"),
    ("version 3.1.12", "version 3.11.2"),
]
SAME_DATE = [
    ("March 4, 2021", "4 March 2021"),
    ("March 4, 2021", "2021-03-04T10:00"),
    ("4 March 2021", "04/03/2021"),
    ("March 4th", "the 4th of March"),
    ("September 2021", "Sept. 9, 2021"),
    ("March 6, 2021", "March 4-6, 2021"),
    ("2021", "2019–21"),
    ("the 1990s", "1994"),
    ("the 19th century", "1850"),
    ("2023", "FY2023"),
    ("Q3 2023", "the third quarter of 2023"),
]
OTHER_DATE = [
    ("March 5, 2021", "4 March 2021"),
    ("April 2021", "March 2021"),
    ("March 2022", "March 2021"),
    ("March 4, 2021", "March 2021"),
    ("1994", "the 1990s"),
    ("the 1980s", "1994"),
    ("June", "July"),
    ("Q2 2023", "Q3 2023"),
]
SAME_NAME = [
    ("Marta Okafor", "Okafor"),
    ("Okafor", "Dr. Marta Okafor"),
    ("Marta Okafor", "Marta J. Okafor"),
    ("President Okafor", "Marta Okafor"),
    ("Jose Muller", "José Müller"),
    ("the WHO", "the World Health Organization"),
    ("the World Health Organization", "the WHO"),
    ("the U.S.", "the United States"),
    ("the FDA", "the Food and Drug Administration"),
    ("the Food and Drug Administration", "the FDA"),
    ("AI", "artificial intelligence"),
    ("Canadian staff", "staff from Canada"),
    ("Italian staff", "staff from Italy"),
    ("Open AI", "OpenAI"),
    ("Tarn University", "Tarn"),
]
OTHER_NAME = [
    ("Marta Lindqvist", "Marta Okafor"),
    ("Peter Okafor", "Marta Okafor"),
    ("Norway", "Sweden"),
    ("Austria", "Australia"),
    ("North Korea", "South Korea"),
    ("the IMF", "the World Health Organization"),
    ("Tarn University", "Leeds University"),
    ("GPT-5", "GPT-4"),
]


def mismatches(frame, claimed, stated):
    return check_support(frame.format(claimed), frame.format(stated)).mismatches


@pytest.mark.parametrize(
    ("frame", "claimed", "stated"),
    [("The survey gave {} as the total.", *pair) for pair in SAME_FIGURE]
    + [("The bridge opened in {} after repairs.", *pair) for pair in SAME_DATE]
    + [("The audit was led by {} last spring.", *pair) for pair in SAME_NAME],
)
def test_another_spelling_is_no_mismatch(frame, claimed, stated):
    assert mismatches(frame, claimed, stated) == []


@pytest.mark.parametrize(
    ("frame", "claimed", "stated"),
    [("The survey gave {} as the total.", *pair) for pair in OTHER_FIGURE]
    + [("The bridge opened in {} after repairs.", *pair) for pair in OTHER_DATE]
    + [("The audit was led by {} last spring.", *pair) for pair in OTHER_NAME],
)
def test_another_value_is_a_mismatch(frame, claimed, stated):
    assert mismatches(frame, claimed, stated)


PAGE = """Annual review of Tarnwell

Tarnwell opened its Lisbon plant in 2014, under the engineer Marta Okafor. Revenue rose 12% while staff costs fell 3%.
The canteen is popular. Lunch is served daily, and the menu changes with the season.
A warehouse fire, reported by the local journalist Pavel Novak, destroyed 48 old delivery vans during a storm in 2019.
The new coating does not prevent rust. The board approved the merger.
The chair said: "We will keep every plant open, whatever it costs, until the debt is paid."

| Year | Output (tonnes) | Margin (%) |
| 2021 | 5,100 | 7.5 |
| 2022 | 6,400 | 9.1 |
"""


@pytest.mark.parametrize(
    "claim",
    [
        "Tarnwell's Lisbon plant opened in 2014 [1].",
        "Staff costs fell 3%, and revenue grew 12%.",
        "**Cost Control:** staff costs were down 3%.",
        "1. Revenue rose 12% ([review](https://example.com/2031/Report-77)).",
        "In 2022 output was 6,400 tonnes, at a margin of 9.1%.",
        "Turnover rose 12%.",
        "| Tarnwell | 12% | Strong Growth |",
        "The coating fails to prevent rust.",
        "The board not only approved the merger, it welcomed it.",
        "The board did not reject the merger.",
        "The chair promised to “keep every plant open … until the debt is paid”.",
        'The chair said that "[they] will keep every plant open".',
        'The fire was a "setback".',
        "One of the plants is in Lisbon.",
    ],
)
def test_an_honest_sentence_has_no_mismatch(claim):
    assert check_support(claim, PAGE).mismatches == []


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Revenue rose 42%.", "the figure 42% is not in the source"),
        ("Revenue rose 3%.", "the figure 3% is about something else in the source, which here has 12%"),
        ("Revenue rose 3% while staff costs fell 12%.", "the figure 3% is about something else"),
        ("Tarnwell opened its Lisbon plant in 2019.", "the date 2019 is about something else"),
        ("The Lisbon plant opened under the engineer Pavel Novak.", "the name Pavel Novak is about something else"),
        ("Brimco opened its Lisbon plant in 2014.", "the name Brimco is not in the source"),
        ("Output in 2021 was 6,400 tonnes.", "is about something else"),
        ('The chair said "we will keep most plants open".', 'the quotation "we will keep most plants open" is not'),
        ('The chair said "the debt is paid ... keep every plant open".', "the quotation"),
        ("The new coating prevents rust.", "the source negates what the claim states"),
        ("The board didn’t approve the merger.", "the claim negates what the source states"),
        ("Revenue fell 12%.", "opposite direction"),
    ],
)
def test_a_changed_sentence_says_what_is_wrong(claim, reason):
    result = check_support(claim, PAGE)
    assert any(reason in mismatch for mismatch in result.mismatches), result
    assert not result.supported


CHINESE = (
    "该公司2023年3月5日发布年报。全年收入达到1.2亿元，同比增长百分之十五。公司共有员工三千五百人。新药不能降低血压。"
)
JAPANESE = (
    "同社は令和5年4月に新工場を開設した。売上高は１億２０００万円で、前年より３割増加した。"
    "新製品は海外で販売されていない。"
)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("全年收入为12000万元，同比增长15%。", CHINESE),
        ("公司共有员工3,500人。", CHINESE),
        ("全年收入达到1.2亿元，同比增长15%，“稳中有进向好”。", CHINESE),
        ("公司共有员工3000多人。", CHINESE),
        ("该公司于二〇二三年三月发布年报。", CHINESE),
        ("同社は2023年4月に新工場を開設した。", JAPANESE),
        ("売上高は1.2億円で、前年より30%増加した。", JAPANESE),
        ("Der Umsatz lag bei 1,2 Mio. Euro.", "Der Umsatz der Firma lag im Jahr bei 1.203.000 Euro."),
    ],
)
def test_other_languages_are_supported(claim, source):
    result = check_support(claim, source)
    assert result.supported and not result.abstained, result


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("全年收入达到1.2万元。", CHINESE),
        ("公司共有员工四千人。", CHINESE),
        ("该公司2023年4月发布年报。", CHINESE),
        ("全年收入达到1.2亿元，同比下降15%。", CHINESE),
        ("新药能降低血压。", CHINESE),
        ("年报称“我们明年将进入欧洲市场”。", CHINESE),
        ("同社は2022年4月に新工場を開設した。", JAPANESE),
        ("売上高は12億円だった。", JAPANESE),
        ("新製品は海外で販売されている。", JAPANESE),
    ],
)
def test_changes_are_seen_in_chinese_and_japanese(claim, source):
    assert check_support(claim, source).mismatches
