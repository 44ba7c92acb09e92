"""Errors and early endings, each in the shape that its service sends."""

import json

import pytest
from langchain_openai import OpenAIEmbeddings
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.llm.embeddings import Embedder
from fanfold.llm.faults import Filtered, Overflow
from fanfold.runtime.errors import CallFailed, FatalError, UsageError
from fanfold.runtime.meter import Meter
from fanfold.runtime.settings import Operator, Settings
from tests.faults.scenes import THREAD, assert_answered, play, research, run_command, usual
from tests.providers.calls import CLAUDE, GEMINI, OLLAMA, hello, in_order
from tests.support.provider import Completion, Raw, error
from tests.support.story import QUESTION


def from_anthropic(status, kind, message):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message}})


def from_google(status, name, message, *details):
    return Raw(status, {"error": {"code": status, "status": name, "message": message, "details": details}})


def google_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    detail = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}
    return from_google(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota. Please retry in 0.01s.", detail)


def in_a_list(raw):
    """As Gemini's compatible endpoint wraps its errors."""
    return Raw(raw.status, [raw.body])


def after_a_start(event):
    start = {"type": "message_start", "message": {"id": "1", "model": "m", "content": [], "usage": {}}}
    body = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in (start, event))
    return Raw(200, body, {"content-type": "text/event-stream"})


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        (None, in_a_list(from_google(400, "INVALID_ARGUMENT", "The real cause"))),
        (None, Raw(400, {"code": "Client specified an invalid argument", "error": "The real cause"})),
        (None, Raw(400, {"detail": "The real cause"})),
        (None, Raw(400, {"fault": ["The real cause"]})),
        (None, Raw(400, "The real cause", {"content-type": "text/plain"})),
        (None, error(400, "Provider returned error", metadata={"raw": "The real cause"})),
        (CLAUDE, from_anthropic(400, "invalid_request_error", "The real cause")),
        (GEMINI, from_google(400, "INVALID_ARGUMENT", "The real cause")),
        (OLLAMA, Raw(400, {"error": "The real cause"})),
    ],
)
async def test_the_cause_is_shown_whatever_the_shape_of_the_body(everyone, name, refusal):
    in_order(everyone, refusal)
    with pytest.raises(CallFailed, match=r"refused the request: .*The real cause"):
        await hello(name)
    assert len(everyone.requests) == 1


@pytest.mark.parametrize(
    ("name", "refusal", "remedy"),
    [
        (None, in_a_list(from_google(400, "INVALID_ARGUMENT", "Please pass a valid API key")), "OPENAI_API_KEY"),
        (None, Raw(400, {"code": "Invalid argument", "error": "Incorrect API key provided: xa***"}), "OPENAI_API_KEY"),
        (CLAUDE, from_anthropic(401, "authentication_error", "invalid x-api-key"), "Check ANTHROPIC_API_KEY"),
        (GEMINI, from_google(400, "INVALID_ARGUMENT", "API key not valid."), "Check GEMINI_API_KEY"),
        (GEMINI, from_google(404, "NOT_FOUND", "models/x is not found"), "--model"),
        ("azure_openai:mine", error(401, "Access denied"), "Check AZURE_OPENAI_API_KEY"),
        (OLLAMA, Raw(404, {"error": "model 'qwen3:8b' not found"}), "ollama pull"),
    ],
)
async def test_a_wrong_set_up_names_that_providers_own_remedy(everyone, name, refusal, remedy):
    in_order(everyone, refusal)
    with pytest.raises(FatalError, match=remedy):
        await hello(name)


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        (None, error(429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more.", code=429)),
        (None, in_a_list(google_quota("Day"))),
        (GEMINI, google_quota("Day")),
        (CLAUDE, from_anthropic(400, "invalid_request_error", "You have reached your specified API usage limits.")),
    ],
)
def test_a_limit_that_lasts_stops_the_run_and_it_resumes(everyone, name, refusal):
    play(everyone, subagent=refusal)
    graph = create_research_graph(name, checkpointer=InMemorySaver())
    with pytest.raises(FatalError, match=r"usage limit .* Raise it or wait"):
        graph.invoke({"question": QUESTION}, THREAD)
    play(everyone)
    assert_answered(graph.invoke(None, THREAD))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (None, error(429, "Allocated quota exceeded, please increase your quota limit.", code="insufficient_quota")),
        (None, error(429, "Limit reached on tokens per day (TPD).", {"retry-after": "0"})),
        (None, Completion("Half of", "insufficient_system_resource")),
        (CLAUDE, from_anthropic(529, "overloaded_error", "Overloaded")),
        (CLAUDE, after_a_start(from_anthropic(200, "overloaded_error", "Overloaded").body)),
        (GEMINI, google_quota("Minute")),
        (GEMINI, from_google(503, "UNAVAILABLE", "The model is overloaded.")),
        (OLLAMA, Raw(200, '{"error": "an error was encountered while running the model"}\n')),
        *((name, Completion("Half of a reply " * 20, breaks="cut")) for name in (CLAUDE, GEMINI, OLLAMA)),
    ],
)
async def test_a_passing_fault_is_tried_again_by_fanfold_alone(everyone, name, fault):
    in_order(everyone, fault, fault, fault, "Hello")
    with pytest.raises(CallFailed):
        await hello(name, on_text=len, max_retries=1)
    assert len(everyone.requests) == 2
    assert (await hello(name, on_text=len)).text == "Hello"


async def test_a_limit_by_the_minute_with_no_time_given_is_outlasted(provider, monkeypatch):
    waits = []

    async def sleep(_, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Meter, "sleep", sleep)
    provider.chat = lambda _: "Hello" if sum(waits) > 60 else error(429, "Too many requests")
    assert (await hello(retry_seconds=Settings().retry_seconds)).text == "Hello"


@pytest.mark.parametrize("affordable", [8000, 200])
async def test_an_account_that_cannot_cover_the_longest_reply_is_asked_for_a_shorter(provider, affordable):
    words = f"This request requires more credits, or fewer max_tokens. You can only afford {affordable}."
    provider.chat = lambda request: error(402, words) if (request.limit or 65536) > affordable else "Hello"
    if affordable > 1000:
        assert (await hello()).text == "Hello"
    else:
        with pytest.raises(FatalError, match=r"can only afford 200.* Add credit"):
            await hello()


@pytest.mark.parametrize(
    ("name", "reason", "cut_off"),
    [
        (None, "eos", False),
        (None, "refusal", True),
        (None, "a_reason_yet_to_be_invented", True),
        (CLAUDE, "refusal", True),
        (CLAUDE, "stop_sequence", False),
        (GEMINI, "RECITATION", True),
        (GEMINI, "OTHER", True),
        *((name, "length", True) for name in (CLAUDE, GEMINI, OLLAMA)),
    ],
)
async def test_a_reply_is_whole_only_if_it_ended_normally(everyone, name, reason, cut_off):
    in_order(everyone, Completion("Some words", reason))
    assert (await hello(name)).cut_off is cut_off


@pytest.mark.parametrize(
    ("name", "reply", "kind"),
    [
        (None, Completion("Some words", "model_length"), Overflow),
        (CLAUDE, from_anthropic(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), Overflow),
        (CLAUDE, Completion("", "refusal"), Filtered),
        (GEMINI, Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), Filtered),
    ],
)
async def test_a_full_context_and_a_filter_are_told_apart(everyone, name, reply, kind):
    in_order(everyone, reply)
    with pytest.raises(kind):
        await hello(name)


def test_a_model_that_only_streams_is_streamed_from_then_on(provider):
    refusal = error(400, "This model only support stream mode, please enable the stream parameter to access the model.")
    provider.chat = lambda request: usual(request) if request.body.get("stream") else refusal
    assert_answered(research("qwq-plus", max_retries=0))
    assert sum(not request.body.get("stream") for request in provider.sent_to("/completions")) == 1


async def test_embeddings_find_the_batch_that_their_endpoint_takes(provider):
    def embed(request):
        if len(texts := request.body["input"]) > 10:
            return error(400, "batch size is invalid, it should not be larger than 10", code="InvalidParameter")
        return {"data": [{"index": index, "embedding": [float(text)]} for index, text in enumerate(texts)]}

    provider.routes["/v1/embeddings"] = embed
    model = OpenAIEmbeddings(model="ten-at-once", base_url=f"{provider.url}/v1", check_embedding_ctx_length=False)
    for _ in range(2):
        vectors = await Embedder(model, Settings(), Operator(), Meter()).documents(list(map(str, range(40))))
        assert vectors == [[number] for number in range(40)]
    assert sum(len(request.body["input"]) > 10 for request in provider.requests) == 2


@pytest.mark.parametrize("fault", [from_anthropic(529, "overloaded_error", "Overloaded"), Raw(402)])
def test_a_run_goes_on_with_the_fallback_model_and_says_so(everyone, fault):
    everyone.chat = lambda request: fault if request.path == "/v1/messages" else usual(request)
    result = research(CLAUDE, fallback_model="gpt-4o", max_retries=1)
    assert_answered(result)
    assert "going on with gpt-4o" in result["notices"]
    assert result["usage"]["by_role"]["lead (fallback)"]["calls"] == 2
    assert len(everyone.sent_to("/messages")) <= 2


async def test_the_fallback_model_hides_no_mistake_in_the_set_up(everyone):
    in_order(everyone, from_anthropic(401, "authentication_error", "invalid x-api-key"), "Hello")
    with pytest.raises(FatalError, match="ANTHROPIC_API_KEY"):
        await hello(CLAUDE, fallback_model="gpt-4o")
    with pytest.raises(UsageError, match="the price of unheard-of"):
        await hello(CLAUDE, fallback_model="unheard-of", budget_dollars=1)


def test_the_doctor_tries_a_model_and_its_fallback_each_alone(everyone, capsys):
    everyone.chat = lambda request: Raw(529) if request.path == "/v1/messages" else "OK"
    checks = run_command(capsys, "doctor", "--model", CLAUDE, "--fallback-model", "gpt-4o", "--json").json
    assert [check["ok"] for check in checks if check["name"] == "model"] == [False, True]
