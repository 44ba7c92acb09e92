"""The lead's questions before a run, in the library, in an agent and in a terminal."""

import io
import json

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph, create_research_tool
from fanfold.nodes.research.clarify import MAY_ASK
from fanfold.runtime.errors import UsageError
from tests.support import story
from tests.support.story import QUESTION, plan, report_all, tag

THREAD, CLARIFY = {"configurable": {"thread_id": "1"}}, {"clarify": True}
ASKS = {"done": False, "questions": ["Which island?", "When?", "With whom?", "Why?"]}


def begun(*lead, context=CLARIFY):
    model, source = story.model(lead=list(lead)), story.source()
    graph = create_research_graph(model, sources=[source], checkpointer=InMemorySaver())
    output = graph.invoke({"question": QUESTION}, THREAD, context=context)
    return output, model, source, lambda reply: graph.invoke(Command(resume=reply), THREAD)


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("Skerry", "The user answered: Skerry"),
        ({"decisions": [{"type": "edit", "edited_action": {"args": {"answer": "Skerry"}}}]}, "answered: Skerry"),
        ({"decisions": [{"type": "approve"}]}, "The user leaves that to you."),
        ({"action": "approve"}, "The user leaves that to you."),
    ],
)
def test_three_questions_come_before_any_search_and_the_answer_reaches_the_writer(reply, told):
    output, model, source, resume = begun(ASKS, plan("ferry"), report_all)
    assert (output["__interrupt__"][0].value["questions"], source.queries) == (ASKS["questions"][:3], [])
    assert resume({"anwser": "Skerry"})["__interrupt__"][0].value["error"]
    assert resume(reply)["status"] == "complete"
    assert all(tag("question", prompt).endswith(told) for prompt in model.prompts("lead")[1:])
    assert [MAY_ASK in prompt for prompt in model.prompts("lead")] == [True, False, False]


def test_a_clear_question_costs_no_pause_and_no_call():
    output, model, *_ = begun(plan("ferry"), report_all)
    assert (output["status"], len(model.prompts("lead"))) == ("complete", 2)


def test_the_lead_may_ask_only_once_and_only_when_allowed():
    output, model, *_ = begun(ASKS, plan("ferry"), report_all, context={})
    assert output["status"] == "complete"
    assert MAY_ASK not in model.prompts("lead")[0]
    *_, resume = begun(ASKS, ASKS, plan("ferry"), report_all)
    assert resume("Skerry")["status"] == "complete"


def test_the_plan_is_reviewed_after_the_answer():
    *_, resume = begun(ASKS, plan("ferry"), report_all, context={**CLARIFY, "review_plan": True})
    assert resume("Skerry")["__interrupt__"][0].value["type"] == "plan_review"
    assert resume("approve")["status"] == "complete"


def test_questions_that_could_not_be_answered_are_refused_before_any_call():
    with pytest.raises(UsageError, match="clarify pauses the run"):
        create_research_graph(story.model(lead=[]), sources=[]).invoke({"question": QUESTION}, context=CLARIFY)


def test_a_tool_pauses_its_agent():
    model = story.model(lead=[ASKS, plan("ferry"), report_all])
    tool = create_research_tool(model, sources=[story.source()], settings=CLARIFY)
    agent = StateGraph(MessagesState).add_node(ToolNode([tool])).add_edge(START, "tools").compile(InMemorySaver())
    call = AIMessage("", tool_calls=[{"name": "research", "args": {"question": QUESTION}, "id": "1"}])
    assert agent.invoke({"messages": [call]}, THREAD)["__interrupt__"][0].value["type"] == "clarification"
    assert agent.invoke(Command(resume="Skerry"), THREAD)["messages"][-1].artifact["status"] == "complete"


def test_in_a_terminal(provider, monkeypatch, capsys):
    provider.chat = lambda request: ASKS if MAY_ASK in request.prompt else story.reply(request.prompt)
    monkeypatch.setattr("sys.stdin", io.StringIO("Skerry\n\nTwo children\n"))
    assert main(["research", QUESTION, "--clarify", "--json"]) == 0
    printed = capsys.readouterr()
    assert "Which island?" in printed.err
    assert "The user answered: (1) Skerry\n(3) Two children" in provider.prompts[1]
    assert main(["show", json.loads(printed.out)["run_id"]]) == 0
