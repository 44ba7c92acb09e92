"""The context window overflows, in each provider's words."""

import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from fanfold.llm import Gateway, Models
from fanfold.llm.faults import Overflow
from fanfold.runtime.meter import Meter
from fanfold.runtime.settings import Operator, Settings
from fanfold.runtime.text import estimate_tokens
from fanfold.tools import Page
from tests.faults.scenes import assert_answered, long_page, play, research, sent
from tests.support.provider import Completion, Raw, error

MAXIMUM = "This model's maximum context length is 65536 tokens. However, you requested 70000 tokens."
SPELLINGS = {
    "openai": error(400, MAXIMUM, code="context_length_exceeded"),
    "openai-code-only": error(400, "Please reduce the length of the messages.", code="context_length_exceeded"),
    "openai-configured-limit": error(400, "Input tokens exceed the configured limit of 272000 tokens."),
    "openai-window": error(400, "Your input exceeds the context window of this model."),
    "deepseek": error(400, MAXIMUM, code="invalid_request_error"),
    "vllm": error(400, f"{MAXIMUM} (57345 input tokens, 8192 output tokens)", param="input_tokens"),
    "siliconflow-prompt": Raw(400, {"code": 20015, "message": "prompt_tokens (9) must be less than max_seq_len (8)."}),
    "siliconflow-total": Raw(400, {"code": 20015, "message": "max_total_tokens (9) must be <= max_seq_len (8)"}),
    "lm-studio": Raw(400, {"error": "Trying to keep the first 9 tokens; the model is loaded with context length of 8"}),
    "anthropic": error(400, "prompt is too long: 213462 tokens > 200000 maximum"),
    "groq": Raw(400, "Error: {'code': 'context_length_exceeded'}", {"content-type": "text/plain"}),
    "litellm": error(500, "litellm.ContextWindowExceededError: litellm.BadRequestError"),
    "openrouter-upstream": error(502, "Input length 265330 exceeds the maximum allowed input length of 262144 tokens."),
    "openrouter-in-a-200": Raw(200, {"choices": None, "error": {"code": 400, "message": MAXIMUM}}),
    "bedrock": error(400, "ValidationException: Input is too long for requested model."),
    "cohere": Raw(400, {"message": "too many tokens: total number of tokens in the prompt cannot exceed 4081"}),
    "glm": Completion("", "model_context_window_exceeded"),
    "llama.cpp": error(400, "the request does not fit", type="exceed_context_size_error", n_ctx=2048),
    "proxy-413": Raw(413, "<html>413</html>", {"content-type": "text/html"}),
    "18-a-429-that-waiting-cannot-fix": error(
        429, "Request too large on tokens per min (TPM): Limit 30000, Requested 49372.", code="rate_limit_exceeded"
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_overflow_shrinks_the_prompt(provider, spelling):
    provider.pages = [long_page("ferry", 100)]
    play(provider, subagent=lambda request: SPELLINGS[spelling] if len(request.prompt) > 6000 else None)
    result = research()
    sizes = [len(request.prompt) for request in sent(provider, "subagent")]
    assert len(sizes) > 1
    assert sizes == sorted(set(sizes), reverse=True)
    assert (result["status"], len(result["findings"])) == ("complete", 1)
    assert "sending less" in result["notices"]


@pytest.mark.parametrize("framing", ["data: {}\n\n", "{}"], ids=["event", "plain-body"])
def test_an_overflow_inside_a_streamed_200_is_not_sent_again_and_again(provider, framing):
    body = json.dumps({"error": {"message": MAXIMUM}})
    play(provider, report=lambda request: Raw(200, framing.format(body) if request.body["stream"] else body))
    result = research(max_rounds=1)
    assert_answered(result, "incomplete")
    assert "too small a context" in result["report"]
    assert len(sent(provider, "report")) <= 3


def test_throttling_that_speaks_of_too_many_tokens_is_no_overflow(provider):
    provider.pages = [long_page("ferry", 100)]
    play(provider, subagent=[error(429, "ThrottlingException: Too many tokens, please wait before trying again.")])
    research()
    first, second = sent(provider, "subagent")
    assert first.prompt == second.prompt


def answering(provider, count, meter=None):
    """Each reply is the size of the prompt that it was written for. `count` gives the tokens that it reports."""

    def chat(request):
        size, read = len(request.prompt) // 4, count(len(request.prompt) // 4)
        choice = {"message": {"role": "assistant", "content": str(size)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": read, "completion_tokens": 1, "total_tokens": read + 1}
        return Raw(200, {"choices": [choice], "usage": usage})

    provider.chat = chat
    return Gateway("lead", Models(None, {}), Settings(model="local"), Operator.load(), meter or Meter())


def prompt_of(tokens):
    return lambda room: "It is a day to sail. " * (min(room, tokens) * 4 // 21)


@pytest.mark.parametrize(("context", "wanted"), [(4096, 4200), (4096, 11_000), (8000, 8100), (3333, 6000), (512, 9000)])
async def test_no_reply_to_a_silently_shortened_prompt_is_used(provider, context, wanted):
    gateway = answering(provider, lambda size: min(size, context))
    assert context / 2 < int((await gateway.ask(prompt_of(wanted))).text) < context
    paid = len(provider.requests)
    assert int((await gateway.ask(prompt_of(wanted))).text) < context
    assert len(provider.requests) == paid + 1


async def test_a_prompt_that_cannot_shrink_is_not_answered_from_a_part(provider):
    with pytest.raises(Overflow, match="too small a context"):
        await answering(provider, lambda size: min(size, 4096)).ask(lambda _: prompt_of(5000)(5000))


@pytest.mark.parametrize(("count", "calls"), [(lambda size: size - 2500, 3), (lambda _: 10, 2), (lambda _: 1900, 2)])
async def test_a_server_that_only_counts_low_gets_whole_prompts(provider, count, calls):
    gateway = answering(provider, count)
    sizes = [int((await gateway.ask(prompt_of(5200))).text) for _ in range(2)]
    assert (min(sizes) > 5190, len(provider.requests)) == (True, calls)


async def test_a_count_that_is_round_by_chance_costs_a_short_recount_and_the_first_reply_is_kept(provider):
    gateway = answering(provider, lambda size: size, meter := Meter())
    assert (await gateway.ask(lambda _: "sea " * 3000)).text == "3000"
    assert provider.requests[1].limit == 16
    sizes = [len(prompt) // 4 for prompt in provider.prompts]
    assert [charge["input_tokens"] for charge in meter.charges] == sizes


async def test_it_is_kept_too_if_the_recount_is_refused(provider):
    gateway, usual = answering(provider, lambda size: size), provider.chat
    refusal = error(400, "max_tokens is less than the thinking budget")
    provider.chat = lambda request: refusal if request.body.get("max_tokens") else usual(request)
    assert (await gateway.ask(lambda _: "sea " * 3000)).text == "3000"


def dropping(provider, context):
    """As Ollama does, it leaves out the oldest messages. Each reply says how many."""

    def chat(request):
        sizes = [len(message["content"]) // 4 + 4 for message in request.body["messages"]]
        dropped = next(place for place in range(len(sizes)) if sum(sizes[place:]) <= context)
        choice = {"message": {"role": "assistant", "content": str(dropped)}, "finish_reason": "stop"}
        read = sum(sizes[dropped:])
        return Raw(
            200,
            {"choices": [choice], "usage": {"prompt_tokens": read, "total_tokens": read + 1, "completion_tokens": 1}},
        )

    provider.chat = chat
    return Gateway("lead", Models(None, {}), Settings(model=f"local-{context}"), Operator.load())


def talk_of(turns):
    turn = [AIMessage("Noted."), HumanMessage("It is a day to sail. " * 21)]
    return lambda room: (turn * min(turns, room // 115))[1:]


@pytest.mark.parametrize(("context", "first"), [(4096, 1), (4096, 36), (5555, 1), (100_000, 1)])
async def test_no_reply_is_used_once_the_oldest_messages_are_dropped(provider, context, first):
    gateway, turns = dropping(provider, context), range(first, 60)
    assert {(await gateway.ask(talk_of(count))).text for count in turns} == {"0"}
    assert len(provider.requests) <= len(turns) + 7


def test_the_room_kept_for_the_reply_counts(provider):
    too_long = error(400, f"'max_tokens' is too large. {MAXIMUM}")
    play(provider, plan=lambda request: too_long if len(request.prompt) // 4 + request.limit > 4096 else None)
    assert_answered(research(max_output_tokens=8000))


@pytest.mark.parametrize("sentence", ["The ferry made trip {} in the rain. ", "ferry 渡轮第{}次航行载客三百一十人。"])
def test_a_huge_result_is_capped_before_it_is_sent(provider, sentence):
    provider.pages = [Page("https://ferry.example/", "Ferry", "".join(map(sentence.format, range(8000))))]
    play(provider)
    assert research(context_tokens=3000, depth="deep")["findings"]
    assert max(map(estimate_tokens, provider.prompts)) < 3000 * 3 / 4
    assert max(sum(letter > "\u2e80" for letter in prompt) for prompt in provider.prompts) < 3000 * 3 / 4


def test_a_prompt_is_never_shrunk_to_no_evidence(provider):
    play(provider, subagent=lambda request: SPELLINGS["openai"] if "310 passengers" in request.prompt else None)
    result = research()
    assert_answered(result, "incomplete")
    assert "too small a context" in result["report"]
