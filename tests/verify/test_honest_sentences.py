"""Sentences as models write them in reports keep their verdict, and their false twins do not."""

import pytest

from fanfold.evidence.audit import select_passages
from fanfold.evidence.drafts import read_draft
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.quotes import quotes_for
from fanfold.evidence.statements import Statement
from fanfold.evidence.verdicts import Judgement, weigh

ENGLISH = """Sales of heat pumps in Europe fell by 21.4% in 2024 to 2.31 million units, according to the Pump Forum.
The UK was the only large market to grow, thanks to a steady policy and grants of £7,500. So did cheap energy.
Installation costs up to €14,500. At least 4,000 jobs have been cut, most of them at the Swedish maker Tarnwell.
The Food and Drug Administration approved a new refrigerant on August 8, 2024.
The Labour Institute reviewed it in The Pump Gazette."""
GERMAN = """Im Jahr 2024 wurden in Deutschland 431,5 Milliarden Kilowattstunden Strom erzeugt.
Erneuerbare Energien hatten einen Anteil von 59,4 %.
Die Erzeugung aus Kohle sank auf 97,2 Milliarden Kilowattstunden."""
CHINESE = "据中国汽车工业协会统计，2024年新能源汽车销量达到1286.6万辆，同比增长35.5%，占新车总销量的40.9%。"
TABLE = "| Item | Value |\n|---|---|\n"


def doubts(markdown, text):
    passages = cut(Page("https://www.iea.example/pumps", "Report", text))
    statements = [one for one in read_draft(markdown, []).statements if one.factual]
    assert statements
    return [reason for one in statements for reason in weigh(one, Judgement("supported"), passages).reasons]


@pytest.mark.parametrize(
    ("honest", "text", "true", "false"),
    [
        ("**Market Contraction.** Sales fell 21% to roughly 2.3 million units.", ENGLISH, "21%", "12%"),
        ("**Policy Support** – The UK pays grants of £7,500.", ENGLISH, "Policy Support", "Marta Okafor"),
        ("**Pricing (Typical Unit):** Installation costs up to €14.5k.", ENGLISH, "€", "$"),
        ("Risk 2: At least 4,000 jobs have been cut.", ENGLISH, "4,000", "5,000"),
        ("Third, installation costs up to €14,500.", ENGLISH, "€14,500", "€19,500"),
        ("According to IEA reporting, 2.31M units were sold in Europe in 2024.", ENGLISH, "IEA", "OECD"),
        ("The U.S. FDA approved a refrigerant in August 2024.", ENGLISH, "FDA", "EPA"),
        ("A refrigerant was approved in the third quarter of 2024.", ENGLISH, "third", "fourth"),
        ("Sweden's Tarnwell cut the most jobs.", ENGLISH, "Sweden", "Norway"),
        ("It was reviewed by the Labor Institute.", ENGLISH, "Labor", "Climate"),
        ('The institute reviewed it in "The Pump Gazette".', ENGLISH, "Gazette", "Herald"),
        (TABLE + "| Job Losses | 4,000+ |", ENGLISH, "Job Losses", "Brimco Energy"),
        (TABLE + "| Total Sales | 2.31 million |", ENGLISH, "2.31", "3.21"),
        ("Erneuerbare Energien lieferten knapp 60 % des Stroms.", GERMAN, "60", "70"),
        ("Die Erzeugung aus Kohle ging auf 97,2 TWh zurück.", GERMAN, "TWh", "GWh"),
        ("Deutschland erzeugte über 400 Milliarden Kilowattstunden.", GERMAN, "400", "500"),
        ("**市场份额：** 新能源汽车占新车销量已超过四成。", CHINESE, "四成", "五成"),
        ("据中汽协数据，2024年新能源车销量接近1300万辆。", CHINESE, "1300", "1500"),
    ],
)
def test_only_the_false_twin_is_doubted(honest, text, true, false):
    assert doubts(honest, text) == []
    assert doubts(honest.replace(true, false), text)


@pytest.mark.parametrize("bold", ["**Sales Doubled.**", "**Brimco Buys Tarnwell.**"])
def test_a_short_bold_sentence_is_still_a_claim(bold):
    assert len(read_draft(f"{bold} Prices rose.", []).statements) == 2


def test_a_small_number_that_the_source_has_elsewhere_does_not_replace_another():
    text = "The two boxers will meet in a five-round title fight in Lisbon."
    assert doubts("The boxers will meet in a two-round title fight.", text)


def test_the_opening_of_a_page_names_its_subject_in_an_excerpt_too():
    filler = "The canteen is popular, and lunch is served daily from a menu that changes with the season. " * 4
    text = f"# Tarnby Memorial\n\n{filler}\n\n{filler}\n\nThe fallen soldier, a friend of David, is listed here."
    claim, passages = "The Tarnby Memorial lists the fallen soldier.", cut(Page("https://a.example/", "Page", text))
    chosen = [passages[place] for place in select_passages(passages, [claim])[0]]
    assert weigh(Statement(claim, [1]), Judgement("supported"), chosen).verdict == "supported"


def test_a_title_that_says_it_all_does_not_push_the_quote_aside():
    text = "The weather was mild. The ferry carries 310 passengers. It sails daily."
    [passage] = cut(Page("https://a.example/", "New ferry carries 310 passengers", text))
    assert "310" in quotes_for("The ferry carries 310 passengers daily.", [passage])[0].text
