"""Which passages a subagent is shown, and which quotes the lead."""

import pytest

from fanfold.evidence.passages import Page, cut
from fanfold.graphs import create_research_graph
from fanfold.nodes.reading.choosing import choose
from fanfold.nodes.reading.requests import search_request
from fanfold.runtime.settings.research import ResearchSettings
from fanfold.runtime.text import estimate_tokens
from fanfold.testing import ScriptedSource
from fanfold.tools.sources.toolbox import Retrieved
from tests.support import story

READING = ResearchSettings().reading


def filler(subject, count):
    return "\n".join(f"Entry {n} records that the {subject} was seen again, much as before." for n in range(count))


def kept(query, *pages, origins=None):
    found = Retrieved(list(pages), origins or {page.url: 0 for page in pages})
    result = choose(search_request(query), found, query, [], READING)
    return [result["passages"][place] for place in result["best_first"]]


def size(passages):
    return sum(estimate_tokens(passage["text"]) for passage in passages)


@pytest.mark.parametrize(
    "sentence",
    ["It was opened by Dr. Ada Moss.", "It left at 5 p.m. EDT on Sept. 12 that year.", "It was built\nof red stone."],
)
def test_no_passage_ends_inside_a_sentence(sentence):
    for padding in range(20, 90, 3):
        text = f"Word{' word' * padding}. {sentence} " + "More was said of it later. " * 30
        assert any(sentence in passage["text"] for passage in cut(Page("https://a.example/", "A", text)))


def test_passages_hold_the_whole_page():
    text = filler("ferry", 40) + "\n" + "lower case log line\n" * 200
    assert " ".join(passage["text"] for passage in cut(Page("https://a.example/", "A", text))).split() == text.split()


def test_the_sentence_that_answers_comes_first_and_the_top_of_its_page_with_it():
    text = f"Published in May.\n{filler('ferry', 200)}\nThe ferry sank in a gale.\n{filler('ferry', 200)}"
    first, *rest = kept("ferry sank gale", Page("https://a.example/", "A", text))
    assert "sank in a gale" in first["text"]
    assert any("Published in May" in passage["text"] for passage in rest[:3])


def test_a_search_with_a_clear_answer_is_read_less_far():
    page = Page("https://a.example/", "A", f"{filler('ferry', 400)}\nIt sank in a gale.")
    assert size(kept("gale", page)) < READING.least_passages * 1.1
    assert READING.passages * 0.9 < size(kept("ferry", page)) <= READING.passages


def test_a_second_sources_best_result_is_not_ranked_below_the_firsts_worst():
    pages = [Page(f"https://{name}.example/", name, f"The ferry is {name}.") for name in ("red", "old", "slow", "big")]
    origins = {page.url: int(page.title == "big") for page in pages}
    assert [passage["title"] for passage in kept("ferry", *pages, origins=origins)] == ["red", "big", "old", "slow"]


@pytest.mark.parametrize("depth", ["quick", "standard"])
def test_the_lead_gets_every_finding_with_its_passages(depth):
    text = "\n".join(f"On day {n} the ferry sailed {'far and ' * 40}wide." for n in range(10))
    findings = [f"The ferry sailed far on day {n}. [P{n + 1}]" for n in range(10)]
    model = story.model(lead=[story.plan("ferry"), story.report_all], subagent={"findings": findings})
    graph = create_research_graph(model, sources=[ScriptedSource([Page("https://a.example/", "Log", text)])])
    graph.invoke({"question": "ferry"}, context={"depth": depth})
    listed = story.tag("findings", model.prompts("lead")[1])
    assert listed.count("\n[F") == 10
    assert listed.count("wide.") == 10
