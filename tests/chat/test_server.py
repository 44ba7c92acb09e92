"""The chat graph under a real `langgraph dev`, as it is shipped and with two authenticated users."""

import json
import threading

import pytest
from langgraph_sdk import get_sync_client

from tests.chat.story import says
from tests.support.command import wait_until
from tests.support.dev_server import dev_server
from tests.support.provider import Raw
from tests.support.story import FACTS, QUESTION

pytestmark = pytest.mark.services

KEYS = {"ann@example.org": "a" * 24, "bob": "b" * 24}


def test_as_shipped_a_turn_is_answered_while_research_runs(provider, tmp_path):
    released, answer = threading.Event(), provider.chat
    provider.chat = lambda request: ("You lead" not in request.prompt or released.wait(120)) and answer(request)
    with dev_server(tmp_path, {}, arguments=["--n-jobs-per-worker", "10"]) as url:
        client = get_sync_client(url=url)
        thread, context = client.threads.create()["thread_id"], {"user_id": "ann"}
        client.runs.wait(thread, "chat", input=says(f"Research: {QUESTION}"), context=context)
        wait_until(lambda: any("You lead" in prompt for prompt in provider.prompts))
        meanwhile = client.runs.wait(thread, "chat", input=says("Hello"), context=context)
        assert (meanwhile["response"], meanwhile["tasks"][0]["status"]) == ("Noted.", "running")
        released.set()
        wait_until(
            lambda: f"{FACTS['ferry']} [2]" in client.threads.get_state(thread)["values"]["messages"][-1]["content"]
        )
        for words in ("My puppy is called Biscuit.", "What is my puppy called?"):
            with_no_user = client.runs.wait(client.threads.create()["thread_id"], "chat", input=says(words))
        assert "Biscuit" in with_no_user["response"]
    assert "Blocking call" not in (tmp_path / "server.log").read_text()


def test_research_is_a_run_of_the_server_and_users_are_kept_apart(provider, tmp_path):
    released, refusing, answer = threading.Event(), threading.Event(), provider.chat

    def chat(request):
        if "You lead" in request.prompt:
            released.wait(120)
        return Raw(401) if refusing.is_set() and "<report>" in request.prompt else answer(request)

    provider.chat = chat
    provider.routes["/v1/embeddings"] = lambda request: {"data": [{"embedding": [1.0]} for _ in request.body["input"]]}
    config = {"graphs": {"chat": "fanfold.graphs.chat:graph"}, "auth": {"path": "fanfold.runtime.auth:auth"}}
    environment = {"FANFOLD_EMBEDDING_MODEL": "text-embedding-3-small", "FANFOLD_USERS": json.dumps(KEYS)}
    with dev_server(tmp_path, environment, config, ["--n-jobs-per-worker", "10"]) as url:
        ann, bob = (get_sync_client(url=url, api_key=key) for key in KEYS.values())
        schemas = ann.assistants.get_schemas(ann.assistants.search(graph_id="chat")[0]["assistant_id"])
        assert "messages" in schemas["input_schema"]["properties"].keys() & schemas["state_schema"]["properties"].keys()
        assert schemas["context_schema"]["properties"]["summarizer_threshold"]["default"] == 500
        thread = ann.threads.create()["thread_id"]

        def say(text):
            return ann.runs.wait(thread, "chat", input=says(text), context={"budget_dollars": 5, "style": "Terse."})

        def arrived(heading):
            messages = ann.threads.get_state(thread)["values"]["messages"]
            return next((message["content"] for message in messages if message["content"].startswith(heading)), None)

        say("Research: Who built the bridge?")
        assert [task["status"] for task in say("Cancel")["tasks"]] == ["cancelled"]
        task = say(f"Research: {QUESTION}")["tasks"][-1]
        parts = ann.runs.stream(thread, "chat", input=says("My puppy is Biscuit."), stream_mode="messages-tuple")
        assert "".join(part.data[0]["content"] for part in parts if part.event == "messages") == "Noted."
        [running] = ann.threads.search(metadata={"fanfold_task": task["id"]})
        assert (running["metadata"]["owner"], running["metadata"]["conversation"]) == ("ann@example.org", thread)
        assert bob.threads.search() == []

        refusing.set(), released.set()
        assert "OPENAI_API_KEY" in wait_until(lambda: arrived("**Research failed"))
        refusing.clear()
        searches = len(provider.sent_to("/search"))
        say(f"Research: {QUESTION}")
        assert f"{FACTS['ferry']} [2]" in wait_until(lambda: arrived("**Research finished"))
        assert len(provider.sent_to("/search")) == searches
        assert any("You lead" in prompt and "Terse." in prompt for prompt in provider.prompts)
        assert say("How many does the ferry take?")["claims"][0]["urls"] == ["https://ferry.example/about"]
        assert "Biscuit" in provider.prompts[-2]

        bob.runs.wait(None, "chat", input=says("The puppy and the ferry?"), context={"user_id": "ann@example.org"})
        assert not any(known in provider.prompts[-1] for known in ("Biscuit", "310"))
    assert "Blocking call" not in (tmp_path / "server.log").read_text()
