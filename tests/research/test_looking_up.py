"""The lead searches and reads for itself, with no subagent's call between."""

import re

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import FatalError
from fanfold.runtime.text import estimate_tokens
from fanfold.testing import ScriptedSource
from fanfold.tools import Folder, Page
from tests.support import story
from tests.support.story import FACTS, QUESTION, done, plan, tag

THREAD = {"configurable": {"thread_id": "t"}}
ROOMY = {"context_tokens": 100_000}
OFFER = "look things up yourself"


def search(*queries):
    return {"done": False, "search": list(queries)}


def shown(prompt):
    return {text: name for name, text in re.findall(r"^\[(F\d+)\] (.*)", tag("findings", prompt), re.MULTILINE)}


def citing(*topics):
    return lambda prompt: done(" ".join(f"{FACTS[topic]} [{shown(prompt)[FACTS[topic]]}]" for topic in topics))


def research(*lead, source=None, **context):
    model = story.model(lead=list(lead))
    graph = create_research_graph(model, sources=[source or story.source()])
    return model, graph.invoke({"question": QUESTION}, context=ROOMY | context)


def test_a_plain_fact_takes_no_subagent():
    model, result = research(search("ferry", "mill"), citing("ferry"))
    assert [call.role for call in model.calls] == ["lead", "lead", "citation"]
    assert (result["status"], result["claims"][0]["quotes"]) == ("complete", [FACTS["ferry"]])
    assert [finding["statement"] for finding in result["findings"]] == [FACTS["ferry"]]


@pytest.mark.parametrize("asked", ["S1 § Fares", "F1"])
def test_it_reads_on_by_id_and_its_prompt_keeps_its_start(tmp_path, asked):
    filler = "\n\n".join(f"Berth {number} is cleaned on weekdays by the harbour staff." for number in range(150))
    (tmp_path / "boat.md").write_text(f"# Boat\n\n{FACTS['ferry']}\n\n{filler}\n\n## Fares\n\nA ticket costs 4 crowns.")
    model, _ = research(
        search("ferry passengers"), {"done": False, "read": [asked]}, citing("ferry"), source=Folder(tmp_path)
    )
    _, second, third = model.prompts("lead")
    assert ("4 crowns" in second, "4 crowns" in third) == (False, True)
    assert third.startswith(second.partition("</findings>")[0])
    assert third.count(FACTS["ferry"]) == 1


def test_searching_and_reading_on_are_one_round():
    _, result = research(search("ferry"), search("mill"), search("bridge"), citing("bridge"), max_rounds=2)
    assert result["status"] == "complete"
    assert [step["round"] for step in result["timeline"] if step["step"] == "subagent"] == [1, 1, 2]


@pytest.mark.parametrize("second", [search("mill"), plan("mill")])
def test_the_round_cap_holds(second):
    model, result = research(search("ferry"), second, citing("ferry"), max_rounds=1)
    assert "This is the last round" in model.prompts("lead")[-1]
    assert (result["status"], model.prompts("subagent")) == ("incomplete", [])


def test_a_round_makes_no_more_calls_than_its_subagents_could():
    source = story.source()
    steps = search("ferry", "mill", "bridge"), search("quarry", "harbour"), citing("ferry")
    research(*steps, source=source, max_subagents=2, max_tool_calls=2)
    assert sorted(source.queries) == ["bridge", "ferry", "mill", "quarry"]


def test_the_calls_share_an_allowance_and_none_goes_without():
    def text(topic):
        return "\n\n".join(f"The {topic} log, entry {number}: all was well that day. " * 8 for number in range(90))

    pages = [Page(f"https://{topic}.example/", topic, text(topic)) for topic in FACTS]
    model, _ = research(search(*FACTS), done("All was well. [F1]"), source=ScriptedSource(pages))
    findings = tag("findings", model.prompts("lead")[1])
    assert 6_000 < estimate_tokens(findings) < 9_500
    assert all(f"The {topic} log" in findings for topic in FACTS)


def test_subagents_can_follow_and_both_are_cited():
    def report(prompt):
        return done(f"{FACTS['ferry']} [F1] {FACTS['mill']} [F2]")

    _, result = research(search("ferry"), plan("mill"), report)
    assert [claim["urls"] for claim in result["claims"]] == [[f"https://{t}.example/about"] for t in ("ferry", "mill")]


def test_an_address_cannot_be_read():
    model, _ = research(search("ferry"), {"done": False, "read": ["https://other.example/"]}, citing("ferry"))
    assert "read takes the id of a source" in model.prompts("lead")[-1]


def test_with_no_report_the_passages_are_delivered():
    _, result = research(search("ferry"), "no", "no", "no")
    assert (result["status"], FACTS["ferry"] in result["report"]) == ("incomplete", True)


@tool
def tide(port: str) -> str:
    """The next high tide."""
    return port


@pytest.mark.parametrize(
    ("options", "context", "offered"),
    [
        ({}, {}, True),
        ({}, {"lead_reads": False}, False),
        ({}, {"context_tokens": 16_000}, False),
        ({"tools": [tide]}, {}, False),
        ({"models": {"subagent": story.model()}}, {}, False),
        ({"prompts": {"subagent": "<objective>{{objective}}</objective><results>{{results}}</results>"}}, {}, False),
    ],
)
def test_it_is_offered_only_where_subagents_would_do_the_same(options, context, offered):
    model = story.model()
    graph = create_research_graph(model, sources=[story.source()], **options)
    graph.invoke({"question": QUESTION}, context=ROOMY | context)
    assert (OFFER in model.prompts("lead")[0]) == offered


def test_nothing_is_searched_before_the_plan_is_reviewed():
    model, source = story.model(lead=[search("ferry"), plan("ferry")]), story.source()
    graph = create_research_graph(model, sources=[source], checkpointer=InMemorySaver())
    assert "__interrupt__" in graph.invoke({"question": QUESTION}, THREAD, context=ROOMY | {"review_plan": True})
    assert not source.queries


def test_a_resume_and_a_follow_up_search_nothing_again():
    model = story.model(lead=[search("ferry", "mill"), FatalError("stop"), citing("ferry"), done("It ground. [F2]")])
    source = story.source()
    graph = create_research_graph(model, sources=[source], checkpointer=InMemorySaver(), settings=ROOMY)
    with pytest.raises(FatalError):
        graph.invoke({"question": QUESTION}, THREAD)
    assert graph.invoke(None, THREAD)["status"] == "complete"
    result = graph.invoke({"question": "And the mill?"}, THREAD, context={"follow_up": True})
    assert result["claims"][0]["urls"] == ["https://mill.example/about"]
    assert len(source.queries) == 2
