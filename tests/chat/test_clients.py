"""The real OpenAI client against a loopback endpoint that misbehaves."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import Orchestrator, create_chat_graph
from fanfold.runtime.errors import FatalError
from tests.chat.story import calls, note, reply, says, thread, turn
from tests.support.provider import Completion, Raw
from tests.support.story import FACTS, QUESTION

LONG = (
    "A reply that is long enough to arrive in several pieces, with `code` and {braces} in it, and then some more words."
)


@pytest.fixture
def graph(provider):
    return create_chat_graph(checkpointer=InMemorySaver())


def native(name, arguments, call_id=""):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def in_turn(provider, *replies):
    """The primary agent's replies, in order. Returns the list of its requests."""
    others, asked = provider.chat, []

    def chat(request):
        if "assistant in a conversation" not in request.prompt:
            return others(request)
        asked.append(request)
        return replies[min(len(asked), len(replies)) - 1]

    provider.chat = chat
    return asked


async def streamed(graph, text="Hi"):
    parts = [part async for part in graph.astream(says(text), thread(), stream_mode=["messages", "values"])]
    return [part[0] for mode, part in parts if mode == "messages"], parts[-1][1]


async def test_the_reply_streams_once_under_its_final_id_without_reasoning(provider, graph):
    in_turn(provider, f"<think>Let me see what they want.</think>{LONG}")
    chunks, output = await streamed(graph)
    assert (len(chunks) > 2, "".join(chunk.text for chunk in chunks), output["response"]) == (True, LONG, LONG)
    assert {chunk.id for chunk in chunks} == {output["messages"][-1].id}


async def test_every_native_call_gets_one_result_and_no_tool_history_is_replayed(provider, graph):
    batch = [native("reason", '{"problem": "6 x 7"}'), native("fly", "{}"), native("start_research", '{"questi')]
    asked = in_turn(provider, Completion("Let me see.", "tool_calls", batch), "Done.")
    output = await turn(graph, "Hi")
    await turn(graph, "Again")
    answered, unknown, invalid = note("tool_results", asked[1].prompt).splitlines()[:3]
    assert ("It is 42." in answered, "no such tool" in unknown, "arguments are wrong" in invalid) == (True, True, True)
    assert output["response"] == "Let me see.\n\nDone."
    assert [[message["role"] for message in request.body["messages"]] for request in asked[1:]] == [
        ["system", "user"],
        ["system", "user", "assistant", "user"],
    ]
    assert not any("tool_calls" in message for request in asked for message in request.body["messages"])


async def test_a_model_that_refuses_tools_is_asked_in_json_from_then_on(provider, graph):
    refusal, answer = Raw(400, {"error": {"message": "smol does not support tools"}}), provider.chat
    provider.chat = lambda request: refusal if "tools" in request.body else answer(request)
    chunks, output = await streamed(graph, f"Research: {QUESTION}")
    assert "".join(chunk.text for chunk in chunks) == output["response"] == "I have started on it."
    assert FACTS["ferry"] in (await Orchestrator(graph).collect(thread_id="talk", wait=True))[0]
    await turn(graph, "Thanks")
    assert sum("tools" in request.body for request in provider.requests) == 1
    assert '"name": "start_research"' in provider.prompts[-1]


@pytest.mark.parametrize(
    "written",
    [
        '<tool_call>\n{"name": "reason", "arguments": {"problem": "6 x 7"}}\n</tool_call>',
        f"```json\n{calls('reason', problem='6 x 7')}\n```",
        json.dumps({"name": "reason", "parameters": {"problem": "6 x 7"}}),
        json.dumps({"tool_calls": [native("reason", '{"problem": "6 x 7"}')]}),
    ],
)
async def test_a_call_written_as_text_is_run_and_never_shown(provider, graph, written):
    asked = in_turn(provider, f"One moment, please.\n{written}", "Done.")
    chunks, _ = await streamed(graph)
    assert "".join(chunk.text for chunk in chunks) == "One moment, please.\n\nDone."
    assert "reason(6 x 7): It is 42." in asked[1].prompt


async def test_json_that_the_user_asked_for_is_no_call(provider, graph):
    in_turn(provider, text := '{"name": "Heron", "arguments": []}')
    assert (await turn(graph, "Give me JSON"))["response"] == text


@pytest.mark.parametrize(
    ("replies", "status", "says_so"),
    [
        ([Raw(429, headers={"retry-after": "0"}), Raw(503), "Hello."], "complete", "Hello."),
        (["", "Hello."], "complete", "Hello."),
        ([Raw(500, {"error": {"message": "melted"}})], "failed", "melted"),
        ([""], "failed", "it was empty"),
        ([Raw(400, {"error": {"code": "content_filter", "message": "filtered"}})], "failed", "content filter"),
        ([Completion("Half a", "length")], "incomplete", "Half a\n\n> The reply was cut off"),
        ([Completion("", "length", [native("start_research", '{"question": "Half a')])], "failed", "cut off"),
    ],
)
async def test_faults_end_in_an_honest_turn(provider, graph, replies, status, says_so):
    in_turn(provider, *replies)
    output = await turn(graph, "Hi", max_retries=2)
    assert (output["status"], says_so in output["response"], output["tasks"]) == (status, True, [])
    asked = in_turn(provider, "Better now.")
    assert (await turn(graph, "Again"))["response"] == "Better now."
    assert "could not answer" not in asked[0].prompt
    assert [message["role"] for message in asked[0].body["messages"]] == ["system", "user", "assistant", "user"]


async def test_a_stream_that_breaks_is_started_over(provider, graph):
    piece = {
        "id": "1",
        "object": "chat.completion.chunk",
        "choices": [{"index": 0, "delta": {"role": "assistant", "content": "Wrong st"}}],
    }
    in_turn(provider, Raw(200, f"data: {json.dumps(piece)}\n\n", {"content-type": "text/event-stream"}), "Right.")
    events = []
    result = await Orchestrator(graph).orchestrate("Hi", on_event=events.append)
    assert [(event["offset"], event["text"]) for event in events if event["type"] == "drafted"] == [
        (0, "Wrong st"),
        (0, "Right."),
    ]
    assert result.response_text == "Right."


async def test_an_overflow_shrinks_the_history_and_keeps_the_latest_words(provider, graph):
    for number in range(8):
        await turn(graph, f"{number} " + "word " * 90)
    too_long = Raw(400, {"error": {"code": "context_length_exceeded", "message": "maximum context length"}})
    provider.chat = lambda request: too_long if len(request.prompt) > 3500 else reply(request.prompt)
    assert "% of your earlier messages was read" in (await turn(graph, "My latest words"))["response"]
    assert (provider.prompts[-1].endswith("My latest words"), len(provider.prompts[-2]) > 3500) == (True, True)


async def test_a_bad_key_stops_the_turn_and_leaves_it_resumable(provider, graph):
    in_turn(provider, Raw(401, {"error": {"message": "bad key"}}), "Hello.")
    with pytest.raises(FatalError, match="OPENAI_API_KEY"):
        await turn(graph, "Plan my week")
    assert (await graph.ainvoke(None, thread()))["response"] == "Hello."
    assert sum("<request>" in prompt for prompt in provider.prompts) == 1
