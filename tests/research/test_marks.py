"""Marks are printed only where they tell the reader something, while every claim keeps its citations."""

import pytest

from fanfold.evidence.markdown import read_citations
from fanfold.graphs import create_research_graph
from tests.support import story
from tests.support.story import FACTS, QUESTION, done, plan

FERRY, MILL, BRIDGE = FACTS["ferry"], FACTS["mill"], FACTS["bridge"]


def research(report, citation=story.approve_all, **context):
    model = story.model(lead=[plan("ferry", "mill", "bridge"), done(report)], citation=citation)
    return create_research_graph(model, sources=[story.source()]).invoke({"question": QUESTION}, context=context)


def table(*rows):
    return "\n".join(["| Point | Fact |", "|---|---|", *(f"| A point [{mark}] | {fact} |" for mark, fact in rows)])


def test_the_writers_conclusion_has_no_marks_once_its_premises_have():
    verdicts = {"derived": [1], "supported": [2, 3], "cite": {"1": [2, 1]}}
    result = research(f"The mill closed before the ferry filled.\n\n{FERRY} [F1] {MILL} [F2]", verdicts)
    assert result["report"].startswith(f"The mill closed before the ferry filled.\n\n{FERRY} [1] {MILL} [2]")
    assert (result["claims"][0]["verdict"], len(result["claims"][0]["urls"])) == ("derived", 2)


def test_a_conclusion_from_a_source_that_nothing_else_cites_keeps_them():
    verdicts = {"derived": [1], "supported": [2], "cite": {"1": [2]}}
    result = research(f"The mill no longer grinds barley.\n\n{FERRY} [F1]", verdicts)
    assert result["report"].startswith("The mill no longer grinds barley. [2]")


def test_a_table_from_few_sources_is_marked_once_and_can_be_verified():
    result = research(table(*[("F1", FERRY)] * 3, ("F2", MILL)) + f"\n\n{BRIDGE} [F3]")
    assert f"| A point | {MILL} |\n\nSources: [1][2]\n\n{BRIDGE} [3]" in result["report"]
    assert all(result["report"][claim["start"] : claim["end"]].endswith((".", "]")) for claim in result["claims"])
    assert [len(claim.urls) for claim in read_citations(result["report"])] == [2, 2, 2, 2, 1]


def test_only_the_row_with_another_source_than_the_rest_is_marked():
    report = research(table(*[("F1", FERRY)] * 4, ("F2", MILL), ("F3", BRIDGE)))["report"]
    assert report.count(f"| A point | {FERRY} |") == 4
    assert f"| A point [2] | {MILL} |\n| A point [3] | {BRIDGE} |\n\nSources: [1]" in report
    cited = [claim.urls for claim in read_citations(report)]
    assert all(cited) and len({urls[-1] for urls in cited}) == 3


def test_a_table_from_many_sources_or_with_a_flag_is_marked_by_row():
    many = research(table(("F1", FERRY), ("F2", MILL), ("F3", BRIDGE), ("F1", FERRY)))["report"]
    flagged = research(table(*[("F1", FERRY)] * 4, ("F1", FERRY.replace("310", "410"))))["report"]
    assert all("| A point [1] |" in report and "Sources: [" not in report for report in (many, flagged))


def test_a_header_that_cites_its_columns_keeps_its_marks_in_place_of_the_rows():
    rows = f"| One | {FERRY} | {MILL} |\n| Two [F3] | {FERRY} {BRIDGE} | {MILL} |"
    result = research(f"| | Boat [F1] | Mill [F2] |\n|---|---|---|\n{rows}\n\n| A | B |\n|---|---|\n| Mill | {MILL} |")
    assert result["report"].startswith(f"| | Boat [1] | Mill [2] |\n|---|---|---|\n{rows.replace('F3', '3')}")
    assert [len(claim["urls"]) for claim in result["claims"]] == [2, 3, 1]
    assert all(MILL in result["report"][claim["start"] : claim["end"]] for claim in result["claims"])
    assert [len(claim.urls) for claim in read_citations(result["report"])] == [2, 3, 1]


def test_a_wrong_row_under_a_cited_header_is_flagged_with_its_mark():
    result = research(f"| Point [F1] | Fact |\n|---|---|\n| Boat | {FERRY.replace('310', '410')} |")
    assert "crossing. [1] [weak: the figure 410" in result["report"]


RECALLED = "The pier is of oak (general knowledge)."


@pytest.mark.parametrize(
    ("sentence", "verdicts"),
    [
        (RECALLED, {"unsourced": [2]}),
        (RECALLED, {"advice": [2]}),
        (RECALLED, {"unsourced": [2], "fix": {"2": RECALLED}}),
        ("The pier is of oak.", {"unsourced": [2], "fix": {"2": RECALLED}}),
    ],
)
def test_a_recalled_fact_is_unsourced_and_has_a_dagger_that_is_explained_in_the_readers_language(sentence, verdicts):
    result = research(f"{FERRY} [F1] {sentence}", {"supported": [1], **verdicts}, language="German")
    claim = result["claims"][1]
    assert result["report"][claim["start"] :].startswith("The pier is of oak†.\n\n† Eigenes Wissen")
    assert (claim["verdict"], claim["text"]) == ("unsourced", "The pier is of oak.")


@pytest.mark.parametrize(
    "text",
    [
        "The pier is of oak (general knowledge, as is the rest).",
        "The pier is of oak (the wood is general knowledge).",
        "| Part | Wood (general knowledge) |\n|---|---|\n| The pier | Oak from the island |",
    ],
)
def test_a_longer_label_or_one_in_the_header_stands_for_the_flag_too(text):
    result = research(f"{FERRY} [F1]\n\n{text}", {"supported": [1], "unsourced": [2]})
    assert (result["claims"][1]["verdict"], "[unsourced]" in result["report"]) == ("unsourced", False)


@pytest.mark.parametrize(
    ("mark", "doubts", "ending"),
    [("", {}, "a week.†\n\n† The writer's own"), ("", {"D1": "310*7"}, "[weak:"), (" [F1]", {}, "[weak:")],
)
def test_an_own_sum_with_no_working_has_a_dagger_and_a_wrong_or_cited_one_a_flag(mark, doubts, ending):
    verdicts = {"supported": [1], "derived": [2], "cite": {"2": [1]}, "doubts": doubts}
    result = research(f"{FERRY} [F1]\n\nThat makes room for 8,680 a week.{mark}", verdicts)
    assert (result["claims"][1]["verdict"], ending in result["report"]) == ("weak", True)


@pytest.mark.parametrize(
    ("verdict", "cite", "holds"), [("derived", 1, True), ("derived", 2, False), ("supported", 1, False)]
)
def test_a_conclusion_needs_no_shared_words_if_the_judge_picks_its_premises(verdict, cite, holds):
    result = research("Large school parties fit aboard comfortably. [F2]", {verdict: [1], "cite": {"1": [cite]}})
    assert ("[weak" not in result["report"]) == holds


def test_a_flagged_row_with_an_own_sum_shows_what_it_rests_on():
    verdicts = {"supported": [1], "derived": [2], "cite": {"2": [1]}}
    result = research(f"{FERRY} [F1]\n\n| Point | Fact |\n|---|---|\n| Ferry | Room for 8,680 a week |", verdicts)
    assert "[1] [weak: the figure 8,680" in result["report"]


def test_a_conclusion_is_not_credited_to_an_uncited_source_that_shares_a_word():
    result = research(f"{FERRY} [F1] So the ferry could replace a steel bridge.", {"supported": [1], "derived": [2]})
    assert result["report"].startswith(f"{FERRY} [1] So the ferry could replace a steel bridge.\n")
    assert len(result["sources"]) == 1


def test_every_source_that_the_judge_picks_is_cited():
    result = research(f"{FERRY[:-1]}, unlike the older works. [F1]", {"supported": [1], "cite": {"1": [1, 2]}})
    assert "works. [1][2]" in result["report"]
