"""The spec's loop and each of its stop rules."""

import asyncio
import re
import threading

import pytest
from langchain_core.messages import AIMessage

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Page
from tests.support import story
from tests.support.story import FACTS, QUESTION, TOPICS, done, plan, report_all, tag


def research(model, source=None, **context):
    graph = create_research_graph(model, sources=[source or story.source()])
    return graph.invoke({"question": QUESTION}, context=context)


def counts(model):
    return [len(model.prompts(role)) for role in ("lead", "subagent", "citation")]


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
async def test_three_subtasks_then_two_then_done(how):
    model = story.model(lead=[plan(*TOPICS[:3]), plan(*TOPICS[3:5]), report_all])
    graph = create_research_graph(model, sources=[story.source()])
    question = {"question": QUESTION}
    result = graph.invoke(question) if how == "invoke" else await graph.ainvoke(question)

    assert counts(model) == [3, 5, 1]
    assert result["status"] == "complete"
    assert [claim["quotes"] for claim in result["claims"]] == [[FACTS[topic]] for topic in TOPICS[:5]]
    assert f"{FACTS['ferry']} [2]" in result["report"]
    assert "2. [Ferry](https://ferry.example/about)" in result["report"]
    assert result["usage"]["by_role"]["subagent"]["calls"] == 5


def test_the_specs_own_reply_with_the_report_inside_the_json():
    result = research(story.model(lead=[plan("ferry"), {"done": True, "report": FACTS["ferry"]}]))
    assert result["report"].startswith(f"{FACTS['ferry']} [1]")


def test_a_round_starts_all_of_its_subagents_at_once():
    arrived, everyone = [], threading.Event()

    async def subagent(prompt):
        arrived.append(prompt)
        if len(arrived) == 12:
            everyone.set()
        async with asyncio.timeout(30):
            while not everyone.is_set():
                await asyncio.sleep(0.01)
        return story.state_passages(prompt)

    model = story.model(lead=[plan(*(f"ferry {n}" for n in range(12))), report_all], subagent=subagent)
    assert research(model, max_subagents=12)["status"] == "complete"


def test_the_round_cap_forces_a_report_marked_incomplete():
    model = story.model(lead=[plan("ferry"), plan("mill"), plan("bridge"), report_all])
    result = research(model)
    assert ["This is the last round" in prompt for prompt in model.prompts("lead")] == [False, False, False, True]
    assert result["status"] == "incomplete"
    assert result["report"].startswith("> **Incomplete.** Research stopped at the limit on rounds (3).")
    assert counts(model) == [4, 3, 1]


@pytest.mark.parametrize("last_reply", [plan("mill"), "I would rather not.", {"done": True}])
def test_a_final_round_without_a_report_returns_the_raw_findings(last_reply):
    model = story.model(lead=[plan("ferry"), last_reply])
    result = research(model, max_rounds=1)
    assert result["status"] == "incomplete"
    assert f"- {FACTS['ferry']} [1]" in result["report"]
    assert counts(model) == [2, 1, 0]


def test_invalid_json_is_asked_for_again_with_the_error():
    model = story.model(lead=["Let me think.", plan("ferry"), report_all])
    assert research(model)["status"] == "complete"
    assert "could not be used: it holds no JSON object" in model.prompts("lead")[1]


def test_invalid_json_twice_takes_the_final_round():
    model = story.model(lead=[plan("ferry"), "no", "{}", report_all])
    result = research(model)
    assert "This is the last round" in model.prompts("lead")[3]
    assert (result["status"], result["claims"][0]["verdict"]) == ("incomplete", "supported")


def test_a_lead_that_never_makes_sense_still_gets_the_question_researched():
    graph = create_research_graph(story.model(lead="no"), sources=[story.source()])
    result = graph.invoke({"question": "ferry passengers"})
    assert result["status"] == "incomplete"
    assert FACTS["ferry"] in result["report"]


def test_done_before_anything_was_found_is_sent_to_research():
    model = story.model(lead=[done("I know this already."), report_all])
    result = research(model)
    assert tag("objective", model.prompts("subagent")[0]) == QUESTION
    assert "already" not in result["report"]


def test_with_nothing_found_no_report_is_invented():
    model = story.model(lead=[plan("volcano"), done("The volcano is 900 metres high.")])
    result = research(model)
    assert (result["status"], result["claims"], result["sources"]) == ("no_evidence", [], [])
    assert "900" not in result["report"]
    assert result["gaps"] == ["Nothing was found on “volcano”."]


def test_subtasks_over_the_cap_are_named_as_gaps_unless_run_later():
    model = story.model(lead=[plan("ferry", "mill", "bridge"), plan("mill"), report_all])
    result = research(model, max_subagents=1)
    assert "Not run, over the cap: mill" in model.prompts("lead")[1]
    assert result["gaps"] == ["Not researched, over the limit on subagents: bridge"]
    assert result["gaps"][0] in result["report"]


def test_an_exact_repeat_is_not_run_again():
    model = story.model(lead=[plan("ferry", "ferry"), plan("Ferry", "mill"), plan("mill"), report_all])
    result = research(model)
    assert [tag("objective", prompt) for prompt in model.prompts("subagent")] == ["ferry", "mill"]
    assert result["gaps"] == ["The lead had nothing new to research."]


def test_a_subagent_at_its_tool_cap_returns_its_best_passages_with_a_note():
    source = story.source()
    model = story.model(lead=[plan("ferry"), report_all], subagent={"search": ["mill", "bridge", "quarry"]})
    result = research(model, source, max_tool_calls=3)
    assert source.queries == ["ferry", "mill", "bridge"]
    assert FACTS["ferry"] in [finding["statement"] for finding in result["findings"]]
    assert result["gaps"] == ["Research on “ferry” reached the limit on tool calls (3)."]


def test_a_subagent_that_errors_keeps_what_it_read_and_spares_its_siblings():
    def subagent(prompt):
        return RuntimeError("boom") if tag("objective", prompt) == "mill" else story.state_passages(prompt)

    result = research(story.model(lead=[plan("ferry", "mill"), report_all], subagent=subagent))
    assert [finding["statement"] for finding in result["findings"]] == [FACTS["ferry"], FACTS["mill"]]
    assert result["status"] == "incomplete"
    assert "Research on “mill” failed" in result["report"]


def test_a_failed_search_is_not_reported_as_no_results():
    result = research(story.model(lead=[plan("ferry"), done("")]), ScriptedSource(error=OSError("disk on fire")))
    assert result["status"] == "no_evidence"
    assert "disk on fire" in result["report"]


def test_a_report_that_was_cut_off_is_marked_incomplete():
    cut = AIMessage(done(f"{FACTS['ferry']} [F1] And the"), response_metadata={"finish_reason": "length"})
    result = research(story.model(lead=[plan("ferry"), cut]))
    assert result["status"] == "incomplete"
    assert "cut off" in result["gaps"][0]


def test_first_queries_run_before_the_subagents_first_call():
    source = story.source()
    subtask = {"objective": "Transport", "queries": ["ferry", "bridge"]}
    model = story.model(lead=[{"done": False, "subtasks": [subtask]}, report_all])
    research(model, source)
    assert source.queries == ["ferry", "bridge"]
    assert FACTS["bridge"] in model.prompts("subagent")[0]


def long_page():
    return Page(
        "https://log.example/", "Log", " ".join(f"On day {n} the ferry sailed {n * 3} miles." for n in range(900))
    )


def test_a_subagent_can_read_more_of_a_source_and_sees_no_passage_twice():
    model = story.model(lead=[plan("ferry"), report_all], subagent=[{"read": ["S1"]}, story.state_passages])
    research(model, ScriptedSource([long_page()]))
    first, second = (tag("results", prompt) for prompt in model.prompts("subagent"))
    passages = [line.split(" ", 1)[1] for line in second.splitlines() if line.startswith("[P")]
    assert second.startswith(first.rstrip())
    assert len(set(passages)) == len(passages) > first.count("[P") * 1.5


def test_past_its_allowance_the_lead_gets_a_ranked_part_and_the_rest_by_id():
    def state_all(prompt):
        return {
            "findings": [line.split(" ", 1)[1] + line.split(" ")[0] for line in prompt.splitlines() if line[:2] == "[P"]
        }

    def shown(number, prompt):
        return re.search(rf"\[F{number}\] .*\(Log", prompt)

    def recall_a_hidden_one(prompt):
        hidden.append(next(n for n in range(1, 19) if not shown(n, prompt)))
        return {"done": False, "recall": [f"F{hidden[0]}"]}

    hidden = []
    model = story.model(lead=[plan("ferry"), recall_a_hidden_one, report_all], subagent=state_all)
    research(model, ScriptedSource([long_page()]), context_tokens=3500, depth="deep")
    assert "more are stored" in model.prompts("lead")[1]
    assert shown(hidden[0], model.prompts("lead")[2])


def test_raw_findings_read_without_their_markdown_and_quote_it_exactly():
    text = "## Ferry\n\n| Boat | Seats |\n|---|---|\n| `Tern` | **310** |\n\nSee [the timetable](times.md)."
    source = ScriptedSource([Page("https://ferry.example/", "Boats", text)])
    result = research(story.model(lead=[plan("ferry"), "no"], subagent="no"), source, max_rounds=1)
    assert "- Ferry: Boat · Seats. Tern · 310. See the timetable. [1]\n" in result["report"]
    assert result["findings"][0]["quote"] == text


def test_latex_in_a_report_inside_the_json_keeps_its_backslashes():
    reply = r'{"done": true, "report": "Half is $\frac{1}{2} \times x$, or $\\frac{x}{2}$.\nThe end."}'
    report = research(story.model(lead=[plan("ferry"), reply]))["report"]
    assert r"$\frac{1}{2} \times x$, or $\frac{x}{2}$" in report


@pytest.mark.parametrize(("missing", "gaps"), [("fares", ["Not found for “ferry”: fares"]), ("None.", []), (None, [])])
def test_what_a_subagent_did_not_find_is_a_gap(missing, gaps):
    reply = {"findings": [f"{FACTS['ferry']} [P1]"], "missing": missing}
    assert research(story.model(lead=[plan("ferry"), report_all], subagent=reply))["gaps"] == gaps
