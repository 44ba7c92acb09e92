"""Plan review, in the library and in a terminal."""

import io
import json
import os
import pty
import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import UsageError
from tests.sources.site import one_round
from tests.support import story
from tests.support.command import start_fanfold
from tests.support.story import FACTS, QUESTION, TOPICS

THREAD = {"configurable": {"thread_id": "1"}}


def paused(**script):
    source = story.source()
    graph = create_research_graph(story.model(**script), sources=[source], checkpointer=InMemorySaver())
    (interrupt,) = graph.invoke({"question": QUESTION}, THREAD, context={"review_plan": True})["__interrupt__"]
    assert (interrupt.value["type"], source.queries) == ("plan_review", [])
    return source, lambda reply: graph.invoke(Command(resume=reply), THREAD)


@pytest.mark.parametrize("reply", [{"action": "approve"}, " Approve"])
def test_only_the_first_plan_is_reviewed(reply):
    source, resume = paused()
    assert resume(reply)["status"] == "complete"
    assert sorted(source.queries) == sorted(TOPICS[:5])


def test_an_edit_replaces_the_plan_within_the_cap():
    source, resume = paused(lead=one_round("ferry"))
    subtasks = [{"objective": "mill", "queries": ["barley"]}, "bridge", "quarry", "harbour", "orchard", "lighthouse"]
    output = resume({"action": "edit", "subtasks": subtasks})
    assert sorted(source.queries) == ["barley", "bridge", "harbour", "orchard", "quarry"]
    assert output["gaps"] == ["Not researched, over the limit on subagents: lighthouse"]


def test_a_chat_windows_form_keeps_the_queries_of_the_lines_that_it_leaves():
    first = {"done": False, "subtasks": [{"objective": "mill", "queries": ["barley"]}, "ferry"]}
    source, resume = paused(lead=[first, story.report_all])
    (interrupt,) = resume({"decisions": [{"type": "edit", "edited_action": {"args": {"subtasks": " "}}}]})[
        "__interrupt__"
    ]
    (form,) = interrupt.value["action_requests"]
    assert form["args"] == {"subtasks": "mill\nferry"}
    assert form["description"] == "1. mill\n2. ferry\n\nedit needs at least one subtask"
    resume({"decisions": [{"type": "edit", "edited_action": {"args": {"subtasks": "mill\r\n\nbridge "}}}]})
    assert sorted(source.queries) == ["barley", "bridge"]


def test_a_rejected_plan_costs_one_call_and_no_search():
    source, resume = paused(lead=[story.plan("ferry")], subagent=[], citation=[])
    assert resume("reject")["report"] == "> **Incomplete.** The plan was rejected.\n"
    assert source.queries == []


def test_an_invalid_reply_is_asked_again_and_approves_nothing():
    source, resume = paused()
    edits = [{"action": "edit"}, {"action": "edit", "subtasks": [""]}, {"action": "approve", "subtasks": ["mill"]}]
    for reply in ["no", "", 7, True, ["approve"], {"actoin": "approve"}, *edits]:
        (interrupt,) = resume(reply)["__interrupt__"]
        assert interrupt.value["error"]
        assert (len(interrupt.value["subtasks"]), source.queries) == (3, [])
    assert resume("approve")["status"] == "complete"


def test_a_review_that_could_not_be_answered_is_refused_before_any_call():
    graph = create_research_graph(story.model(lead=[]), sources=[story.source()])
    with pytest.raises(UsageError, match="Give a checkpointer and a thread_id"):
        graph.invoke({"question": QUESTION}, context={"review_plan": True})


def test_with_nobody_to_ask_the_run_waits_for_resume(provider, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert main(["research", QUESTION, "--review-plan"]) == 1
    run_id = re.search(r"fanfold resume (\w+)", capsys.readouterr().err)[1]
    assert len(provider.requests) == 1
    monkeypatch.setattr("sys.stdin", io.StringIO("e\n...\n\na\n"))
    assert main(["resume", run_id, "--json"]) == 0
    printed = capsys.readouterr()
    assert "That cannot be run" in printed.err
    assert len(json.loads(printed.out)["findings"]) == 5


def test_editing_in_a_terminal(provider):
    keyboard, terminal = pty.openpty()
    process = start_fanfold("research", QUESTION, "--review-plan", "--max-rounds", 1, "--json", stdin=terminal)
    os.write(keyboard, b"what?\ne\n1, 3\nbridge\n\n")
    output, errors = process.communicate(timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert "2. ferry" in errors
    kept = [FACTS[topic] for topic in ("lighthouse", "orchard", "bridge")]
    assert [finding["statement"] for finding in json.loads(output)["findings"]] == kept
