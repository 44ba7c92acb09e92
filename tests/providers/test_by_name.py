"""Providers chosen by name, through their real clients."""

import subprocess
import sys

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_chat_graph
from fanfold.llm import Gateway, Models, models
from fanfold.runtime.errors import FatalError, UsageError
from fanfold.runtime.settings import Operator, Settings
from tests.chat.story import reply, says, thread
from tests.chat.test_clients import LONG, in_turn, native
from tests.faults.scenes import assert_answered, play, research, run_command
from tests.providers.calls import BEDROCK, CLAUDE, GEMINI, OLLAMA, gateway, hello
from tests.support.dev_server import free_port
from tests.support.provider import Completion
from tests.support.story import QUESTION

PATHS = {
    CLAUDE: "/v1/messages",
    GEMINI: "/models/gemini-3.8-flash:",
    OLLAMA: "/api/chat",
    "azure_openai:gpt-4o": "/openai/deployments/gpt-4o/chat/completions",
}


def to_models(provider):
    return [request for request in provider.requests if request.prompt]


@pytest.mark.parametrize("name", PATHS)
def test_research_within_a_budget(everyone, monkeypatch, name):
    monkeypatch.setenv("OPENAI_API_BASE", f"{everyone.url}/elsewhere")
    play(everyone)
    result = research(name, budget_dollars=5, max_output_tokens=900)
    assert_answered(result)
    requests = to_models(everyone)
    assert all(PATHS[name] in request.path and request.limit == 900 for request in requests)
    assert result["usage"]["total_tokens"] == sum(sum(request.billed) for request in requests)
    assert (result["usage"]["by_role"]["lead"]["dollars"] == 0) == (name == OLLAMA)
    assert not any("sk-test-model-key" in str(request.headers) for request in requests)


@pytest.mark.parametrize("name", PATHS)
async def test_chat_calls_a_tool_and_streams(everyone, name):
    everyone.chat = lambda request: reply(request.prompt)
    call = native("reason", '{"problem": "6 x 7"}', "call_1")
    asked = in_turn(everyone, Completion("Let me see.", "tool_calls", [call]), LONG)
    graph = create_chat_graph(name, checkpointer=InMemorySaver())
    chunks = [chunk.text async for chunk, _ in graph.astream(says("Hi"), thread(), stream_mode="messages")]
    assert (len(chunks) > 3, "".join(chunks)) == (True, f"Let me see.\n\n{LONG}")
    assert "start_research" in str(asked[0].body["tools"])
    assert "reason(6 x 7): It is 42." in asked[1].prompt


async def test_bedrock_answers_and_is_priced(everyone):
    everyone.chat = lambda _: "Hello from Bedrock"
    asking = gateway(BEDROCK, max_output_tokens=900)
    assert (await asking.ask(lambda _: "Hello there")).text == "Hello from Bedrock"
    assert (everyone.requests[0].limit, asking.meter.charges[0]["dollars"] > 0) == (900, True)


@pytest.mark.parametrize(
    ("name", "sent"),
    [("qwen3:8b", "qwen3:8b"), ("mistral:7b", "mistral:7b"), ("openai:anthropic:claude", "anthropic:claude")],
)
async def test_any_other_name_goes_to_the_compatible_endpoint(everyone, name, sent):
    everyone.chat = lambda _: "Hi"
    await hello(name)
    assert [(request.path, request.body["model"]) for request in everyone.requests] == [("/v1/chat/completions", sent)]


@pytest.mark.parametrize(("unset", "path"), [("GEMINI", "/v1/messages"), ("ANTHROPIC", "gemini-3.8-flash")])
def test_the_only_key_that_is_set_chooses_the_provider(everyone, monkeypatch, capsys, unset, path):
    play(everyone)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "AZURE_OPENAI_API_KEY"):
        monkeypatch.delenv(name)
    assert "Choose one with --model anthropic:" in run_command(capsys, "research", QUESTION).err
    monkeypatch.delenv(f"{unset}_API_KEY")
    assert_answered(run_command(capsys, "research", QUESTION, "--json").json)
    assert all(path in request.path for request in to_models(everyone))


@pytest.mark.parametrize(
    ("name", "missing", "remedy"),
    [
        (CLAUDE, "langchain_anthropic", r"pip install 'fanfold\[anthropic\]'"),
        ("cohere:command", "langchain_cohere", "pip install langchain-cohere"),
        ("groq:llama", "langchain_groq", "Set GROQ_API_KEY"),
    ],
)
async def test_what_is_missing_is_named(everyone, monkeypatch, name, missing, remedy):
    from langchain.chat_models import base

    base._get_chat_model_creator.cache_clear()
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(UsageError, match=remedy):
        await hello(name)


@pytest.mark.parametrize(("name", "variable"), [(CLAUDE, "ANTHROPIC_BASE_URL"), (OLLAMA, "OLLAMA_HOST")])
async def test_a_provider_that_is_not_there_stops_the_run(everyone, monkeypatch, name, variable):
    monkeypatch.setenv(variable, f"http://127.0.0.1:{free_port()}")
    with pytest.raises(FatalError, match=f"cannot be reached .* Check {variable}"):
        await hello(name, max_retries=0)


async def test_ollama_is_told_the_context_that_prompts_are_fitted_to(everyone):
    everyone.chat = lambda _: "Hi"
    await hello(OLLAMA)
    await hello(OLLAMA, context_tokens=9000, effort="low")
    assert [(r.body["options"]["num_ctx"], r.body.get("think")) for r in everyone.requests] == [
        (32_000, None),
        (9000, "low"),
    ]


async def test_a_servers_caller_cannot_choose_a_provider_that_needs_no_key(everyone, monkeypatch):
    everyone.chat = lambda _: "Hi"
    monkeypatch.setattr(models, "on_a_server", lambda: True)
    monkeypatch.delenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
    asking = Gateway("lead", Models(), Settings(model=BEDROCK), Operator())
    with pytest.raises(UsageError, match="FANFOLD_ALLOWED_MODELS"):
        await asking.check()
    monkeypatch.setenv("FANFOLD_ALLOWED_MODELS", BEDROCK)
    assert (await asking.ask(lambda _: "Hello")).text == "Hi"


def test_no_providers_package_is_imported_until_it_is_named():
    packages = "{'langchain', 'openai', 'anthropic', 'google.genai', 'ollama', 'boto3', 'genai_prices'}"
    program = f"import sys, fanfold.graphs.research; sys.exit(str({packages} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.strip() == "set()"
