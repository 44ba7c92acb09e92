"""One plan, one round of workers, one synthesis."""

import json
import logging
import re

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from fanfold.graphs import create_task_graph
from fanfold.llm import BadReply
from fanfold.runtime.errors import UsageError
from fanfold.runtime.text import estimate_tokens
from tests.support.story import tag
from tests.task.jobs import TASK, model, numbered, plan, report, run, with_conflicts, write

THREAD = {"configurable": {"thread_id": "1"}}


def failing(*targets):
    return lambda prompt: ValueError("it broke") if tag("target", prompt) in targets else report(prompt)


def test_three_subtasks_give_three_workers_and_one_synthesis():
    stub = model(plan("alpha", "beta", "gamma"), synthesis="Alpha, beta and gamma are done.")
    result = run(stub, "A secret task.")
    workers, (synthesis,) = stub.prompts("worker"), stub.prompts("synthesis")
    assert sorted(tag("target", prompt) for prompt in workers) == ["alpha", "beta", "gamma"]
    assert all(f"Finished {target}." in tag("results", synthesis) for target in ("alpha", "beta", "gamma"))
    assert all(sum(word in prompt for word in ("alpha", "beta", "gamma", "secret")) == 1 for prompt in workers)
    assert (result["answer"], result["status"]) == ("Alpha, beta and gamma are done.\n", "complete")
    assert result["results"]["beta"][0]["result"] == "Finished beta."
    calls = {role: usage["calls"] for role, usage in result["usage"]["by_role"].items()}
    assert calls == {"planner": 1, "worker": 3, "synthesis": 1}


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ("I would split it in two.", "no JSON object"),
        ({"subtasks": []}, "at least 1 item"),
        (plan("  "), "target String should have at least 1"),
        (plan("a", instruction=""), "instruction String should have at least 1"),
        (numbered(9), "9 subtasks.*--max-subtasks.* is 8"),
        (AIMessage(json.dumps(numbered(3))[:-30], response_metadata={"finish_reason": "length"}), "cut off"),
    ],
)
def test_a_bad_plan_is_asked_for_once_more_and_then_stops_the_run(bad, error):
    mended = model([bad, plan("a")])
    assert run(mended)["status"] == "complete"
    assert "could not be used" in mended.prompts("planner")[1]

    stubborn = model(bad)
    with pytest.raises(BadReply, match=error):
        run(stubborn)
    assert [call.role for call in stubborn.calls] == ["planner", "planner"]


def test_a_worker_is_retried_once():
    result = run(model(plan("a"), worker=[ValueError("it broke"), "Second time lucky."]))
    assert (result["status"], result["results"]["a"][0]["attempts"]) == ("complete", 2)


def test_a_failure_that_the_synthesis_leaves_out_is_still_listed():
    stub = model(plan("a", "b"), failing("b"), "Everything went well.")
    result = run(stub)
    assert [tag("target", prompt) for prompt in stub.prompts("worker")].count("b") == 2
    assert "it broke" in stub.prompts("synthesis")[0]
    assert (result["status"], [failure["target"] for failure in result["failed"]]) == ("incomplete", ["b"])
    assert "- b (Do your part.): " in result["answer"].split("## Failed subtasks")[1]


def test_when_every_worker_fails_no_answer_is_made_up():
    stub = model(plan("a", "b"), failing("a", "b"))
    result = run(stub)
    assert (result["status"], len(result["failed"]), stub.prompts("synthesis")) == ("failed", 2, [])
    assert result["answer"].count("it broke") == 2


@pytest.mark.parametrize(
    "reply",
    [
        with_conflicts("Fine.", {"targets": ["a", "b"], "description": "They differ on the date."}),
        with_conflicts("Fine.", "They differ on the date."),
        'Fine.\n```json\n{"conflicts": [{"targets": "a", "why": "They differ on the date."}]}\n```',
    ],
)
def test_the_conflicts_that_the_synthesis_reports_are_listed(reply):
    result = run(model(plan("a", "b"), synthesis=reply))
    body, listed = result["answer"].split("## Conflicts")
    assert (body.split("## ")[0], len(result["conflicts"])) == ("Fine.\n\n", 1)
    assert "They differ on the date." in listed


def test_two_subtasks_on_one_target_keep_both_results():
    both = {"subtasks": [{"target": "a", "instruction": "one"}, {"target": "a", "instruction": "two"}]}
    result = run(model(both, lambda prompt: f"Did {tag('instruction', prompt)}.<note>not all of it</note>"))
    assert [item["result"] for item in result["results"]["a"]] == ["Did one.", "Did two."]
    assert "- a: not all of it" in result["answer"]


@pytest.mark.parametrize("count", [3, 150])
def test_results_too_large_for_the_synthesis_are_reduced_and_kept(count):
    stub = model(numbered(count), lambda prompt: "Brief." if "part 0<" in prompt else "語 word " * 2000)
    result = run(stub, context={"context_tokens": 4000, "max_subtasks": count})
    (prompt,) = stub.prompts("synthesis")
    assert estimate_tokens(prompt) <= 3000
    assert "Brief." in prompt
    assert f"Results shortened to fit the synthesis: {count - 1}." in result["answer"]
    assert result["results"]["part 1"][0]["result"].count("word") == 2000


def test_a_result_that_the_synthesis_drops_is_listed_by_code(folder):
    fees = {f"contract-{number}.txt": 7000 + number for number in range(30)}
    rows = [f"| {name if fee % 2 else 'a client'} | {fee} |" for name, fee in list(fees.items())[:-3]]
    stub = model(
        plan("*.txt", edit=False), lambda prompt: f"The fee is {fees[tag('target', prompt)]}.", "\n".join(rows)
    )
    answer = run(stub, files=write(folder, dict.fromkeys(fees, "text")))["answer"]
    listed = answer.split("## Results that the answer does not mention")[1]
    assert re.findall(r"### (.+)\n\nThe fee is (\d+)", listed) == [(name, str(fees[name])) for name in list(fees)[-3:]]


def test_without_a_synthesis_the_results_stand_as_they_came():
    result = run(model(plan("a", "b"), synthesis=ValueError("it broke")))
    assert result["status"] == "incomplete"
    assert "### b\n\nFinished b." in result["answer"]


def test_a_cut_off_answer_is_marked_and_cannot_hide_the_failures():
    cut = AIMessage("Here:\n```py\nx = ", response_metadata={"finish_reason": "length"})
    answer = run(model(plan("a", "b"), failing("b"), cut))["answer"]
    assert "cut off" in answer
    assert "```\n\n## Failed subtasks" in answer


def test_language_length_and_style_steer_the_answer_and_not_the_work():
    stub = model(plan("a", "b"), failing("b"))
    result = run(stub, context={"language": "German", "words": 50, "style": "Dry wit."})
    assert all(wish in stub.prompts("synthesis")[0] for wish in ("German", "50 words", "Dry wit."))
    assert not any("Dry wit." in prompt for prompt in stub.prompts("worker"))
    assert result["answer"].startswith("> **Unvollständig.**")


def test_everything_is_logged_under_one_run_id(caplog):
    with caplog.at_level(logging.INFO, "fanfold.task"):
        result = run(model(plan("a", "b")))
    logged = [record.getMessage().split(" ", 2) for record in caplog.records if record.name == "fanfold.task"]
    assert [(run_id, step) for run_id, step, _ in logged] == [
        (result["run_id"], step) for step in ("plan", "worker", "worker", "synthesis")
    ]
    worker, synthesis = json.loads(logged[1][2]), json.loads(logged[3][2])
    assert (worker["output"], worker["seconds"] >= 0) == (report(worker["input"]), True)
    assert "Finished b." in synthesis["input"]


def test_a_second_task_on_a_thread_starts_fresh():
    graph = create_task_graph(model([plan("a"), plan("b")]), checkpointer=InMemorySaver())
    first, second = graph.invoke(TASK, THREAD), graph.invoke({"messages": [("user", "Another.")]}, THREAD)
    assert (list(second["results"]), second["usage"]["calls"]) == (["b"], first["usage"]["calls"])


@pytest.mark.parametrize(
    ("decision", "targets", "status"),
    [
        ({"action": "approve"}, ["a", "b"], "complete"),
        ({"action": "edit", **plan("c\0")}, ["c"], "complete"),
        ("reject", [], "failed"),
    ],
)
def test_the_plan_can_be_reviewed_before_any_worker_starts(decision, targets, status):
    stub = model(plan("a", "b"))
    graph = create_task_graph(stub, checkpointer=InMemorySaver())
    (pause,) = graph.invoke(TASK, THREAD, context={"review_plan": True, "max_subtasks": 2})["__interrupt__"]
    assert ([subtask["target"] for subtask in pause.value["subtasks"]], len(stub.calls)) == (["a", "b"], 1)
    result = graph.invoke(Command(resume=decision), THREAD)
    assert (list(result["results"]), result["status"], len(stub.prompts("planner"))) == (targets, status, 1)


def test_an_invalid_review_is_asked_again_and_starts_no_worker():
    stub = model(plan("a", "b"))
    graph = create_task_graph(stub, checkpointer=InMemorySaver())
    graph.invoke(TASK, THREAD, context={"review_plan": True})
    for reply in ["yes", {"action": "edit"}, {"action": "approve", **plan("c")}, {"action": "edit", **numbered(9)}]:
        (pause,) = graph.invoke(Command(resume=reply), THREAD)["__interrupt__"]
        assert pause.value["error"]
    assert len(stub.calls) == 1
    assert list(graph.invoke(Command(resume="approve"), THREAD)["results"]) == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"task": " "}, "task is empty"),
        ({"task": "x" * 100_001}, "over the limit of 100,000"),
        ({"context": {"max_subtasks": 10_001}}, "max_subtasks cannot be 10001"),
        ({"apply": True}, "no folder to apply"),
        ({"files": "nowhere"}, "There is no folder"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_spent(options, error):
    stub = model(plan("a"))
    with pytest.raises(UsageError, match=error):
        run(stub, **options)
    assert not stub.calls
