"""Replies that cannot be taken as they come."""

import json

import pytest

from tests.faults.scenes import assert_answered, play, research, sent, usual
from tests.support import story
from tests.support.provider import Completion, Raw, error
from tests.support.story import FACTS, done, plan, tag

PLAN = json.dumps(plan("ferry"))
DRAFT = json.dumps(plan("volcano"))


def searched(provider):
    return [request.body["query"] for request in provider.sent_to("/search")]


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! {PLAN} I hope {{that}} helps.",
        f"```json\n{PLAN}\n```",
        r'{"done": false, "subtasks": [{"objective": "ferry", "where_to_look": "$\underline{x}$"}]}',
        "{'done': False, 'subtasks': [{'objective': 'ferry',},]}",
        '{"done": false, "subtasks": [""ferry""]}',
        '{"done": false, "subtasks": [{"objective": "boats", "queries": "ferry"}]}',
    ],
)
def test_a_plan_in_broken_json_is_repaired(provider, reply):
    play(provider, plan=reply)
    assert_answered(research())
    assert ([query.strip('"') for query in searched(provider)], len(sent(provider, "plan"))) == (["ferry"], 1)


@pytest.mark.parametrize("reply", ["{}", '{"findings": []}', "What would you like to know?", "null"])
def test_a_plan_of_the_wrong_shape_is_asked_for_again_with_the_error(provider, reply):
    play(provider, plan=[reply])
    assert_answered(research())
    assert "Your last reply could not be used" in sent(provider, "plan")[1].prompt


def test_no_tool_history_is_sent_even_after_broken_calls_and_a_cap_in_mid_batch(provider):
    broken = {"id": "", "type": "function", "function": {"name": "", "arguments": '{"query": "fer'}}
    play(provider, subagent=[Completion("", "tool_calls", [broken]), {"search": ["mill", "bridge", "quarry"]}])
    assert_answered(research(max_tool_calls=2))
    assert searched(provider) == ["ferry", "mill"]
    assert {tuple(m["role"] for m in r.body["messages"]) for r in provider.sent_to("/completions")} == {("user",)}


def test_a_lead_that_knows_already_is_made_to_search_and_invents_nothing(provider):
    provider.pages = []
    provider.chat = lambda request: (
        {"findings": ["The volcano is 900 metres high."]}
        if "<objective>" in request.prompt
        else done("The volcano is 900 metres high. [F1] See https://volcano.example")
    )
    result = research()
    assert searched(provider)
    assert (result["status"], result["findings"], result["sources"]) == ("no_evidence", [], [])
    assert "volcano" not in result["report"]


def test_a_report_that_is_cut_off_keeps_its_sources_and_is_marked_incomplete(provider):
    play(provider, report=Completion(done(f"{FACTS['ferry']} [F1] And the"), "length"))
    result = research()
    assert_answered(result, "incomplete")
    assert "cut off" in result["gaps"][0]
    assert "(https://ferry.example/about)" in result["report"]


@pytest.mark.parametrize("finish", ["length", "stop"])
def test_a_reply_that_reasoning_left_empty_is_asked_for_again(provider, finish):
    play(provider, report=[Completion("", finish)], subagent=[Completion("<think>Hmm", finish)])
    assert_answered(research())


@pytest.mark.parametrize("how", [{"breaks": "cut"}, {"finish_reason": "error"}])
def test_a_stream_that_ends_early_is_not_taken_for_the_report(provider, how):
    play(provider, report=[Completion(done("Half of a report. " * 20), **how)])
    result = research()
    assert_answered(result)
    assert "Half" not in result["report"]


def test_a_citation_reply_that_is_cut_off_does_not_shorten_the_report(provider):
    play(provider, ("ferry", "mill"), citation=Completion('{"supported": [1', "length"))
    assert FACTS["mill"] in research()["report"]


def test_a_server_with_no_tool_calling_is_never_sent_tools(provider):
    tagged = '<tool_call>{"name": "search", "arguments": {"query": "mill"}}</tool_call>'
    play(provider, subagent=[tagged, {"search": ["mill"]}])
    chat = provider.chat
    provider.chat = lambda r: error(500, "tools param requires --jinja") if "tools" in r.body else chat(r)
    assert_answered(research())
    assert searched(provider) == ["ferry", "mill"]


def test_a_server_that_wants_its_reasoning_back_is_never_sent_a_turn_without_it(provider):
    play(provider, subagent=[{"search": ["mill"]}])
    chat = provider.chat

    def strict(request):
        if any(turn["role"] == "assistant" and "reasoning_content" not in turn for turn in request.body["messages"]):
            return error(400, "The reasoning_content in the thinking mode must be passed back to the API.")
        return chat(request)

    provider.chat = strict
    assert_answered(research())
    assert FACTS["mill"] in sent(provider, "subagent")[1].prompt


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>Perhaps {DRAFT}</think>{PLAN}",
        f"Perhaps {DRAFT}</think>\n{PLAN}",
        f"<THINK>{DRAFT}</THINK>{PLAN}",
        json.dumps({"done": False, "subtasks": [{"objective": "ferry", "where_to_look": "```</think> pages"}]}),
    ],
)
def test_think_tags_do_not_hide_or_replace_the_answer(provider, reply):
    play(provider, plan=reply, report=lambda request: f"<think>A volcano? [F1]</think>{usual(request)}")
    result = research()
    assert_answered(result)
    assert searched(provider) == ["ferry"]
    assert "volcano" not in result["report"]


def test_content_in_blocks_is_flattened_to_its_text(provider):
    blocks = [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": PLAN}]
    choice = {"message": {"role": "assistant", "content": blocks}, "finish_reason": "stop"}
    play(provider, plan=Raw(200, {"choices": [choice]}))
    assert_answered(research())
    assert searched(provider) == ["ferry"]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Content Exists Risk", code="invalid_request_error"),
        error(400, "The response was filtered due to the prompt triggering a policy", code="content_filter"),
        error(403, "This model requires moderation. Your input was flagged", code=403),
        Completion("", "content_filter"),
    ],
    ids=["deepseek", "azure", "openrouter", "finish-reason"],
)
def test_a_content_filter_is_a_gap_and_is_not_retried(provider, refusal):
    play(provider, ("ferry", "mill"), subagent=lambda r: refusal if tag("objective", r.prompt) == "mill" else None)
    result = research()
    assert_answered(result, "incomplete")
    assert len(sent(provider, "subagent")) == 2
    assert any("mill" in gap and "content filter" in gap for gap in result["gaps"])


def test_invented_ids_links_and_findings_never_become_citations(provider):
    report = (
        f"{FACTS['ferry']} [F1] The volcano erupted in 1902. [F7] "
        "See [a study](https://made-up.example/doi) and ![a map](https://made-up.example/map.png)."
    )
    findings = [*story.state_passages(f"<results>\n[P1] {FACTS['ferry']}</results>")["findings"], "Lava is hot. [P9]"]
    play(provider, subagent={"findings": findings}, report=done(report))
    result = research()
    assert [source["url"] for source in result["sources"]] == ["https://ferry.example/about"]
    assert [finding["statement"] for finding in result["findings"]] == [FACTS["ferry"]]
    assert "1902. [unsourced]" in result["report"]
    assert "made-up.example" not in result["report"]
