"""Sectioned writing: the outline, its writers and their joined text."""

import asyncio
import json
import re

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import FatalError
from tests.support import story
from tests.support.story import FACTS, QUESTION, TOPICS, plan, tag

OPENING = "The island has a lighthouse. [F1]"


def outline(**sections):
    return json.dumps({"done": True, "sections": sections}) + f"\n{OPENING}"


OUTLINE = outline(Sea=[1, 2], Land=[3, 4])


def own_findings(prompt):
    return re.findall(r"^\[(F\d+)\] (.*) \(\w+\)$", tag("findings", prompt), re.MULTILINE)


def state_findings(prompt):
    return " ".join(f"{statement} [{number}]" for number, statement in own_findings(prompt))


def model_for(last_word=OUTLINE, writer=state_findings):
    def lead(prompt):
        if "<section>" in prompt:
            return writer(prompt)
        return last_word if "Researched:" in prompt else plan(*TOPICS[:4])

    return story.model(lead=lead)


def graph_for(model, **options):
    return create_research_graph(model, sources=[story.source()], settings={"writing": "sections"}, **options)


def research(model, **context):
    return graph_for(model).invoke({"question": QUESTION}, context=context)


def writers(model):
    return {tag("section", prompt): prompt for prompt in model.prompts("lead") if "<section>" in prompt}


def assigned(model):
    return {heading: [number for number, _ in own_findings(prompt)] for heading, prompt in writers(model).items()}


def test_sections_are_written_side_by_side_and_joined_in_the_outlines_order():
    land_written = asyncio.Event()

    async def writer(prompt):
        if tag("section", prompt) == "Sea":
            await asyncio.wait_for(land_written.wait(), 30)
        land_written.set()
        return state_findings(prompt)

    model = model_for(writer=writer)
    result = research(model)
    sea, land = f"{FACTS['lighthouse']} [1] {FACTS['ferry']} [2]", f"{FACTS['orchard']} [3] {FACTS['mill']} [4]"
    assert f"lighthouse. [1]\n\n## Sea\n\n{sea}\n\n## Land\n\n{land}\n" in result["report"]
    assert result["status"] == "complete"
    assert len(model.prompts("citation")) == 1
    assert result["usage"]["by_role"]["lead"]["calls"] == 4


def test_a_writer_sees_the_opening_and_the_whole_outline():
    research(model := model_for())
    prompt = writers(model)["Sea"]
    assert tag("opening", prompt) == OPENING
    assert f"{FACTS['ferry']}\n## Land\n[F3] {FACTS['orchard']}" in tag("outline", prompt)


def test_each_finding_goes_to_exactly_one_section():
    research(model := model_for(outline(Sea=["F1", "[F2]", 99], Mill=[2, 3])))
    assert assigned(model) == {"Sea": ["F1", "F2"], "Mill": ["F3", "F4"]}


def test_an_outline_may_be_a_list():
    sections = [{"heading": "Sea", "findings": "F1, F2"}, {"title": "Land", "findings": [3, 4]}, "Verdict"]
    research(model := model_for({"done": True, "sections": sections}))
    assert assigned(model) == {"Sea": ["F1", "F2"], "Land": ["F3", "F4"], "Verdict": []}


def test_the_users_headings_win():
    model = model_for(outline(Coast=[1, 2], land=[3, 4]))
    report = research(model, outline=["Land", "Sea", "Verdict"])["report"]
    assert assigned(model) == {"Land": ["F3", "F4"], "Sea": ["F1", "F2"], "Verdict": []}
    assert report.index("## Land") < report.index("## Sea")


def test_the_words_are_shared_out_by_the_findings():
    research(model := model_for(outline(Sea=[1], Land=[2, 3, 4])), words=5000)
    asked = {heading: int(re.search(r"about (\d+) words", prompt)[1]) for heading, prompt in writers(model).items()}
    assert asked["Land"] > asked["Sea"]
    assert sum(asked.values()) + len(OPENING.split()) == pytest.approx(5000, abs=1)


def test_writers_together_stay_within_the_budget(provider):
    def chat(request):
        if "<section>" in (prompt := request.prompt):
            return "And so on. " * request.limit
        return OUTLINE if story.role_of(prompt) == "lead" and "Researched:" in prompt else story.reply(prompt)

    provider.chat = chat
    result = research(None, budget_tokens=30_000)
    assert sum("<section>" in prompt for prompt in provider.prompts) >= 2
    assert 20_000 < sum(sum(request.billed) for request in provider.requests) <= 30_000
    assert "budget_tokens" in result["report"]


def test_an_answer_with_no_sections_needs_no_writer():
    model = model_for(story.done(OPENING))
    assert research(model)["status"] == "complete"
    assert not writers(model)


def test_a_single_writer_is_the_default():
    model = story.model()
    create_research_graph(model, sources=[story.source()]).invoke({"question": QUESTION})
    assert '"sections"' not in model.prompts("lead")[-1]


def test_a_section_is_briefed_in_words_with_ranges_of_ids():
    model = model_for(outline(Sea="Say which came first, in 2 lines. [F1-F3]", Land="Only the mill. [F4]"))
    research(model)
    assert assigned(model) == {"Sea": ["F1", "F2", "F3"], "Land": ["F4"]}
    assert "## Sea\nSay which came first, in 2 lines.\n## Land" in tag("outline", writers(model)["Land"])


def test_passages_that_the_lead_looked_up_go_only_where_it_sends_them():
    last_word = outline(Sea="The boat. [F1]", Both="Compare them. [F1][F2]")
    replies = iter([{"done": False, "search": ["ferry", "mill", "bridge"]}, last_word])
    model = story.model(lead=lambda prompt: state_findings(prompt) if "<section>" in prompt else next(replies))
    research(model)
    assert assigned(model) == {"Sea": ["F1"], "Both": ["F1", "F2"]}


def test_a_failed_writer_leaves_its_findings_and_a_note():
    result = research(model_for(writer=lambda p: OSError("boom") if "n>Land" in p else state_findings(p)))
    assert f"## Land\n\n- {FACTS['orchard']} [3]\n- {FACTS['mill']} [4]" in result["report"]
    assert result["status"] == "incomplete"
    assert "“Land” could not be written" in result["gaps"][0]


def test_the_round_cap_and_a_cut_off_section_are_both_reported():
    def cut_off(prompt):
        return AIMessage(state_findings(prompt) + "\n\n```\nand", response_metadata={"finish_reason": "length"})

    result = research(model_for(writer=cut_off), max_rounds=1)
    assert "limit on rounds" in result["gaps"][0]
    assert "cut off" in result["gaps"][1]
    assert "and\n```\n\n## Land" in result["report"]


@pytest.mark.parametrize("heading", ["## {}", "**{}**", "# 1. {}"])
def test_a_writers_own_headings_leave_no_seam(heading):
    def writer(prompt):
        own = heading.format(tag("section", prompt))
        return f"```markdown\n{own}\n\n## Detail\n\n{state_findings(prompt)}\n\n~~~\n# code\n~~~\n```"

    headings = re.findall(r"^[#*].*", research(model_for(writer=writer))["report"], re.MULTILINE)
    assert headings == ["## Sea", "### Detail", "# code", "## Land", "### Detail", "# code", "## Sources"]


def test_a_resume_writes_only_the_missing_section():
    calls = []

    def writer(prompt):
        calls.append(tag("section", prompt))
        return FatalError("no credit") if calls == ["Sea", "Land"] else state_findings(prompt)

    graph = graph_for(model_for(writer=writer), checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "t"}, "max_concurrency": 1}
    with pytest.raises(FatalError):
        graph.invoke({"question": QUESTION}, config)
    assert FACTS["mill"] in graph.invoke(None, config)["report"]
    assert calls == ["Sea", "Land", "Land"]


def test_the_draft_streams_from_the_top_down():
    drafts = [""]
    for event in graph_for(model_for()).stream({"question": QUESTION}, stream_mode="custom"):
        if event["type"] == "drafted":
            drafts.append(drafts[-1][: event["offset"]] + event["text"])
    assert [draft.count("## ") for draft in drafts[1:]] == [0, 1, 2]
    assert all(map(str.startswith, drafts[1:], drafts))


def test_the_writers_may_have_a_model_of_their_own():
    lead, writer = model_for(), story.model(writer=state_findings)
    result = graph_for(lead, models={"writer": writer}).invoke({"question": QUESTION})
    assert (result["status"], len(writer.prompts("writer")), writers(lead)) == ("complete", 2, {})
