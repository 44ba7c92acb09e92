"""OpenAI's client at the addresses of hosted services: the Responses API, prices and context sizes."""

import pytest
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_chat_graph
from fanfold.llm import models
from fanfold.llm.models import offer_of
from fanfold.llm.prices import cost
from fanfold.runtime.settings import Operator
from tests.chat.story import reply
from tests.chat.test_clients import LONG, in_turn, native, streamed
from tests.faults.scenes import assert_answered, play, research, run_command
from tests.providers.calls import gateway, hello, in_order
from tests.support.provider import Completion


async def test_the_default_models_chat_is_not_kept_and_its_commentary_is_not_the_answer(hosted):
    hosted.chat = lambda request: reply(request.prompt)
    call = native("reason", '{"problem": "6 x 7"}', "call_1")
    asked = in_turn(
        hosted,
        Completion("", tool_calls=[call], commentary="Let me see."),
        Completion(LONG, commentary="I will now put this into words."),
    )
    chunks, output = await streamed(create_chat_graph(checkpointer=InMemorySaver(), settings={"memory_mode": False}))
    assert "".join(chunk.text for chunk in chunks) == output["response"] == f"Let me see.\n\n{LONG}"
    assert [(request.path, request.body["store"]) for request in asked] == [("/v1/responses", False)] * 2
    assert "reason(6 x 7): It is 42." in asked[1].prompt


def test_a_schema_goes_where_the_responses_api_takes_it(hosted):
    play(hosted)
    assert_answered(research("gpt-5-pro", constrained=True, max_output_tokens=900))
    requests = hosted.sent_to("/responses")
    assert requests[0].body["text"]["format"]["type"] == "json_schema"
    assert all("response_format" not in request.body and request.limit == 900 for request in requests)


async def test_an_incomplete_response_is_cut_off(hosted):
    in_order(hosted, Completion("Some words", "length"))
    assert (await hello("gpt-5-pro")).cut_off


async def test_openrouters_names_have_a_price_and_a_context(hosted, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://openrouter.ai/api/v1")
    in_order(hosted, "Some words")
    asking = gateway("anthropic/claude-sonnet-4.6", budget_dollars=1)
    await asking.ask(lambda _: "Hello")
    assert (asking.meter.charges[0]["dollars"] > 0, await asking.context_room() > 100_000) == (True, True)


@pytest.mark.parametrize(
    ("url", "name", "dollars"),
    [
        ("http://localhost:11434/v1", "deepseek-r1:8b", 0),
        ("http://localhost:11434/v1", "gpt-oss:120b-cloud", None),
        ("http://localhost:8080/v1", "deepseek-r1:8b", None),
    ],
)
async def test_a_model_on_ones_own_machine_is_not_billed_as_hosted(hosted, monkeypatch, url, name, dollars):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    in_order(hosted, "Some words")
    asking = gateway(name)
    await asking.ask(lambda _: "Hello")
    assert asking.meter.charges[0]["dollars"] == dollars


async def test_an_azure_deployment_is_priced_by_its_name_or_by_the_model_that_answered(everyone):
    assert cost(offer_of(AzureChatOpenAI(azure_deployment="gpt-4o", api_version="1")), Operator(), 1000, 0) > 0
    in_order(everyone, Completion("Some words", model="gpt-4o-2024-11-20"))
    asking = gateway("azure_openai:our-deployment")
    await asking.ask(lambda _: "Hello")
    assert asking.meter.charges[0]["dollars"] > 0


async def test_prompts_are_fitted_to_num_ctx(provider):
    assert await gateway(ChatOllama(model="small", num_ctx=4096, base_url=provider.url)).context_room() < 4096


@pytest.mark.parametrize("model", ["ollama:qwen3:8b", ""])
def test_a_folder_is_not_sent_to_openai_since_chat_may_use_another_provider(
    model, hosted, monkeypatch, capsys, tmp_path
):
    monkeypatch.setattr("fanfold.llm.embeddings.connections", models.connections)
    monkeypatch.setenv("FANFOLD_MODEL", model)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/ferry.md").write_text("The ferry was built in 1962.")
    assert (run_command(capsys, "memory", "add", tmp_path / "notes").code, hosted.requests) == (0, [])
