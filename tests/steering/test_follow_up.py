"""A second question that reuses the findings of the first."""

import json
import os

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph
from fanfold.tools import Folder
from tests.sources.site import cited, one_round, play
from tests.support import story
from tests.support.story import FACTS, QUESTION

THREAD = {"configurable": {"thread_id": "1"}}


def researched(*later_replies):
    first = one_round("ferry", "mill")
    model, source = story.model(lead=[first, first, *later_replies]), story.source()
    graph = create_research_graph(model, sources=[source], checkpointer=InMemorySaver())
    graph.invoke({"question": QUESTION}, THREAD)
    model.calls[:] = [call for call in model.calls if call.role == "lead"]
    source.queries.clear()
    return model, source, lambda **context: graph.invoke({"question": "And what else?"}, THREAD, context=context)


def test_it_can_be_answered_with_no_search():
    model, source, ask = researched(story.report_all)
    output = ask(follow_up=True)
    assert (output["status"], len(output["sources"]), source.queries) == ("complete", 2, [])
    assert QUESTION in model.prompts("lead")[-1]
    assert set(output["usage"]["by_role"]) == {"lead", "citation"}


def test_only_what_is_new_is_researched():
    _, source, ask = researched(story.plan("ferry", "bridge"), story.report_all, story.report_all)
    assert len(ask(follow_up=True, max_rounds=2)["sources"]) == 3
    assert len(ask(follow_up=True)["sources"]) == 3
    assert source.queries == ["bridge"]


def test_without_follow_up_the_thread_starts_fresh():
    _, _, ask = researched(story.plan("bridge"), story.report_all)
    assert cited(ask()) == ["https://bridge.example/about"]


def test_a_domain_blocked_since_reaches_no_prompt():
    model, _, ask = researched(story.report_all)
    assert cited(ask(follow_up=True, blocked_domains=["ferry.example"])) == ["https://mill.example/about"]
    assert not any(FACTS["ferry"] in call.prompt for call in model.calls[2:])


def test_the_command_keeps_the_earlier_run_and_its_limits(provider, tmp_path, capsys):
    def run(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    play(provider)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.md").write_text("The ferry is painted green.")
    first = run("research", QUESTION, "--docs", str(tmp_path / "docs"), "--blocked-domains", "mill.example")

    plans = [story.plan("mill", "bridge")]
    answer = provider.chat
    provider.chat = lambda request: plans.pop() if plans else answer(request)
    second = run("research", "And the rest?", "--follow-up", first["run_id"], "--web", "tavily")
    assert cited(second) == [*cited(first), "https://bridge.example/about"]
    assert "the user's documents" in provider.prompts[-2]
    assert run("show", first["run_id"])["report"] == first["report"]
    assert main(["research", "And?", "--follow-up", "nothing"]) == 2


@pytest.mark.parametrize("edited", ["The ferry fare is £18.", None])
def test_words_that_have_left_a_file_are_not_cited_again(tmp_path, edited):
    (folder := tmp_path / "docs").mkdir()
    (folder / "fare.md").write_text("The ferry fare is £14.")
    (folder / "seats.md").write_text("The ferry has 310 seats.")
    graph = create_research_graph(sources=[Folder(folder)], checkpointer=InMemorySaver(), require_model=False)
    assert "£14" in graph.invoke({"question": "ferry"}, THREAD)["report"]
    if edited:
        (folder / "fare.md").write_text(edited)
    else:
        (folder / "fare.md").unlink()
    findings = graph.invoke({"question": "ferry"}, THREAD, context={"follow_up": True})["findings"]
    assert {finding["quote"] for finding in findings} == {"The ferry has 310 seats.", edited} - {None}


def test_an_amendment_drops_its_files_findings_and_the_lead_hears_of_new_files(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "fare.md").write_text("The ferry fare is £14.")
    (folder / "seats.md").write_text("The ferry has 310 seats.")
    model = story.model(lead=[{"done": False, "search": ["ferry"]}, *[story.done("It sails. [F1]")] * 2])
    roomy = {"context_tokens": 100_000}
    graph = create_research_graph(model, sources=[Folder(folder)], settings=roomy, checkpointer=InMemorySaver())
    graph.invoke({"question": "ferry"}, THREAD)
    assert "£14" in model.prompts("lead")[-1]
    (folder / "fare.md").write_text("The ferry fare is £14.\n\nThat is void from March.")
    (folder / "refit.md").write_text("Forty of them are being taken out.")
    os.utime(folder / "refit.md", (0, 0))
    graph.invoke({"question": "And now?"}, THREAD, context={"follow_up": True})
    prompt = model.prompts("lead")[2]
    assert ("£14" in prompt, "310 seats" in prompt) == (False, True)
    assert story.tag("sources", prompt).endswith("(2): fare.md, refit.md")
