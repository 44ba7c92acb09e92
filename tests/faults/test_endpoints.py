"""Endpoints that are set up wrongly, refuse options, limit the rate or hang."""

import asyncio
import threading
import time
from typing import Any

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import Field

from fanfold.graphs import create_research_graph
from fanfold.llm import Gateway, Models, ToolsRefused
from fanfold.runtime.errors import FatalError, UsageError
from fanfold.runtime.settings import Operator, Settings
from fanfold.runtime.workers.retry import retry_after
from tests.faults.scenes import THREAD, assert_answered, play, research, sent, usual
from tests.support import story
from tests.support.command import wait_until
from tests.support.dev_server import free_port
from tests.support.provider import Completion, Raw, error
from tests.support.story import QUESTION, TOPICS, done, tag


def gateway(model=None, tools=(), **settings):
    return Gateway("lead", Models(model), Settings(**{"retry_seconds": 0, **settings}), Operator(), tools=tools)


class OtherModel(BaseChatModel):
    """Like Ollama's: its own name for the limit, and no keyword that it does not know."""

    num_predict: int | None = None
    limits: list[Any] = Field(default_factory=list)
    fault: Any = None

    @property
    def _llm_type(self):
        return "other"

    def _generate(self, messages, stop=None, run_manager=None):
        self.limits.append(self.num_predict)
        if self.fault:
            raise self.fault
        return ChatResult(generations=[ChatGeneration(message=AIMessage(story.reply(messages[0].text)))])


FATAL = {
    "bad-key": (error(401, "Incorrect API key provided"), "refused the key .* Check OPENAI_API_KEY"),
    "bad-key-as-400": (error(400, "API key not valid. Please pass a valid API key."), "refused the key"),
    "no-quota": (error(429, "You exceeded your current quota", code="insufficient_quota"), "no quota left"),
    "unpaid": (error(402, "Insufficient Balance"), "no quota left"),
    "unpaid-in-a-200": (Raw(200, {"error": {"code": 402, "message": "Pay up"}}), "no quota left"),
    "daily-limit": (error(429, "Rate limit reached. Please try again in 2h30m0s."), "no more calls for 150 minutes"),
    "no-such-model": (error(404, "The model does not exist"), "was not found .* --model"),
    "no-such-model-as-400": (error(400, "Model Not Exist"), "was not found"),
    "effort": (error(400, "Unrecognized request argument supplied: reasoning_effort"), "Change it with --effort"),
    "schema": (error(422, "response_format: unknown variant `json_schema`"), "--no-constrained"),
}


@pytest.mark.parametrize("kind", FATAL)
async def test_what_only_the_operator_can_cure_names_role_endpoint_and_remedy(provider, kind):
    provider.chat = lambda _: FATAL[kind][0]
    with pytest.raises(FatalError, match=f"^The lead model vendor/name at {provider.url}/v1 .*{FATAL[kind][1]}"):
        await gateway("vendor/name").ask(lambda _: "Hello")
    assert [request.body["model"] for request in provider.requests] == ["vendor/name"]


@pytest.mark.parametrize(
    ("name", "value", "kind", "remedy"),
    [
        ("OPENAI_BASE_URL", "127.0.0.1:{port}/v1", UsageError, "not an address"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:{port}/v1", FatalError, "cannot be reached .* Check OPENAI_BASE_URL"),
        ("OPENAI_API_KEY", "“sk-pasted”", UsageError, "Copy it again"),
    ],
)
def test_a_wrong_address_or_key_stops_the_run_before_any_search(provider, monkeypatch, name, value, kind, remedy):
    monkeypatch.setenv(name, value.format(port=free_port()))
    with pytest.raises(kind, match=remedy):
        research()
    assert provider.requests == []


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_a_spent_quota_stops_all_workers_at_once_and_the_run_resumes(provider, how):
    def subagent(request):
        if tag("objective", request.prompt) != "mill":
            return provider.stall()
        wait_until(lambda: len(sent(provider, "subagent")) == 5)
        return FATAL["no-quota"][0]

    play(provider, TOPICS[:5], subagent=subagent)
    graph, question = create_research_graph(checkpointer=InMemorySaver()), {"question": QUESTION}
    with pytest.raises(FatalError, match="no quota"):
        graph.invoke(question, THREAD) if how == "invoke" else asyncio.run(graph.ainvoke(question, THREAD))
    play(provider)
    assert len(graph.invoke(None, THREAD)["findings"]) == len(provider.sent_to("/search")) == 5


def test_by_default_the_request_is_the_smallest_there_is(provider):
    play(provider)
    research()
    assert {key for r in provider.sent_to("/completions") for key in r.body} <= {
        *("model", "messages", "stream", "stream_options")
    }


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ("max_tokens", error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")),
        (
            "max_completion_tokens",
            Raw(422, {"detail": [{"type": "extra_forbidden", "loc": ["max_completion_tokens"]}]}),
        ),
        ("stream_options", error(400, "Unrecognized request argument supplied: stream_options")),
        ("stream", error(400, "Your organization must be verified to stream this model.", param="stream")),
    ],
)
def test_an_option_that_is_refused_is_spelt_differently_from_then_on(provider, option, refusal):
    provider.chat = lambda request: refusal if request.body.get(option) else usual(request)
    assert_answered(research(f"refuses-{len(option)}", budget_tokens=100_000, max_retries=0))
    requests = provider.sent_to("/completions")
    assert sum(bool(request.body.get(option)) for request in requests) <= 1
    assert all(request.limit for request in requests)


def test_an_endpoint_that_would_ignore_the_new_name_gets_the_old_one(provider):
    play(provider)
    research(max_output_tokens=500)
    assert {request.body.get("max_tokens") for request in provider.sent_to("/completions")} == {500}


def test_a_limit_above_the_endpoints_range_is_lowered(provider):
    refusal = error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]")
    provider.chat = lambda request: refusal if request.limit > 4096 else usual(request)
    assert_answered(research("short-winded", budget_tokens=1_000_000))
    assert {request.limit for request in provider.sent_to("/completions")[1:]} == {4096}


def test_another_langchain_model_gets_only_what_it_takes(provider):
    model = OtherModel()
    result = research(model, budget_tokens=500_000, max_output_tokens=700, effort="low", constrained=True)
    assert_answered(result)
    assert (set(model.limits), model.num_predict) == ({700}, None)
    assert "no reasoning_effort field" in result["notices"]


def test_a_server_that_does_not_stream_is_asked_plainly(provider):
    complete = provider.routes["/v1/chat/completions"]

    def unstreamed(request):
        request.body["stream"] = False
        return complete(request)

    provider.routes["/v1/chat/completions"] = unstreamed
    assert_answered(research())


@pytest.mark.parametrize("part", ["subagent", "report"])
def test_a_call_that_hangs_or_a_stream_that_stalls_is_given_up_and_tried_again(provider, part):
    play(provider, **{part: [Completion(done("Half of a report. " * 20), breaks="stall")]})
    result = research(model_timeout=2)
    assert_answered(result)
    assert {"subagent": "took over 2 s", "report": "stalled in mid-reply"}[part] in result["notices"]


PASSING = {
    "429": error(429, "Rate limit reached: Limit 30000, Used 29000. Try again in 4ms.", code="rate_limit_exceeded"),
    "gemini-per-minute": error(429, "You exceeded your current quota, please check your plan. Please retry in 0.01s."),
    "burst": error(429, "System protection triggered", code="limit_burst_rate"),
    "429-in-a-200": Raw(200, {"choices": None, "error": {"code": 429, "message": "Provider returned error"}}),
    "empty-200": Raw(200, ""),
    "no-choices": Raw(200, {"choices": []}),
    "html-200": Raw(200, "<html>Just a moment</html>", {"content-type": "text/html"}),
    "cut": Completion("Half of a reply " * 20, breaks="cut"),
    "overloaded": error(529, "Overloaded"),
}


@pytest.mark.parametrize("kind", PASSING)
def test_a_passing_fault_is_retried_streamed_or_not(provider, kind):
    play(provider, plan=[PASSING[kind]] * 2, report=[PASSING[kind]] * 2)
    assert_answered(research())
    assert len({request.prompt for request in sent(provider, "plan")}) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "53"}, 53),
        ({"retry-after": "1", "retry-after-ms": "424"}, 0.424),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, 0),
        ({"retry-after": "soon"}, None),
    ],
)
def test_retry_after_in_each_of_its_forms(headers, seconds):
    assert retry_after(headers) == seconds


async def test_one_callers_retry_after_holds_back_the_others(provider, monkeypatch):
    told, arrivals = asyncio.Event(), []

    def chat(_):
        arrivals.append(time.monotonic())
        return "Hello" if arrivals[1:] else error(429, "Slow down", {"retry-after": "1"})

    provider.chat = chat
    monkeypatch.setattr("fanfold.runtime.workers.retry.notice", lambda _: told.set())
    first = asyncio.ensure_future(gateway().ask(lambda _: "One"))
    await told.wait()
    await asyncio.gather(first, gateway().ask(lambda _: "Two"))
    assert min(arrivals[1:]) >= arrivals[0] + 1


async def test_callers_settle_under_a_limit_on_concurrency(provider):
    slots = threading.Semaphore(2)

    def chat(_):
        if not slots.acquire(blocking=False):
            return error(429, "Too many concurrent requests")
        time.sleep(0.15)
        slots.release()
        return "Hello"

    provider.chat = chat
    replies = await asyncio.gather(*(gateway().ask(lambda _: "Hello") for _ in range(12)))
    assert [reply.text for reply in replies] == ["Hello"] * 12


async def test_a_users_own_client_does_not_multiply_the_retries(provider):
    provider.chat = lambda _: error(503, "Busy")
    with pytest.raises(RuntimeError, match="Busy"):
        await gateway(ChatOpenAI(model="mine", base_url=f"{provider.url}/v1"), max_retries=1).ask(lambda _: "Hello")
    assert len(provider.requests) == 2


@pytest.mark.parametrize(("fault", "calls"), [(KeyError("oops"), 1), (ConnectionResetError("reset"), 5)])
async def test_a_mistake_in_a_users_model_is_not_retried_but_its_network_is(fault, calls):
    model = OtherModel(fault=fault)
    with pytest.raises(RuntimeError, match=fault.args[0]):
        await gateway(model).ask(lambda _: "Hello")
    assert len(model.limits) == calls


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "registry.ollama.ai/library/gemma does not support tools"),
        error(400, '"auto" tool choice requires --enable-auto-tool-choice'),
        error(500, "tools param requires --jinja flag"),
        error(404, "No endpoints found that support tool use."),
    ],
)
async def test_a_refusal_of_native_tools_is_recognised_at_once(provider, refusal):
    provider.chat = lambda _: refusal
    tool = {"name": "search", "description": "Search.", "parameters": {"type": "object", "properties": {}}}
    with pytest.raises(ToolsRefused):
        await gateway(tools=[tool]).ask(lambda _: "Hello")
    assert len(provider.requests) == 1
