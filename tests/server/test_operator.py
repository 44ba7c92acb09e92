"""What the operator set holds, whatever a caller of a real server sends."""

import time

import httpx
import pytest

from tests.chat.story import says
from tests.support import story
from tests.support.command import wait_until
from tests.support.provider import Provider
from tests.task.jobs import TASK

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]

ASK = {"question": story.QUESTION}


def endings(server, *runs):
    """Starts the runs side by side, of research and on new threads unless they say otherwise, and waits for all."""
    client = server.bob.runs
    runs = [{"thread_id": server.bob.threads.create()["thread_id"], "assistant_id": "research", **run} for run in runs]
    started = [client.create(**run) for run in runs]

    def ended():
        statuses = [client.get(run["thread_id"], run["run_id"])["status"] for run in started]
        return statuses if {"pending", "running"}.isdisjoint(statuses) else time.sleep(0.2)

    return wait_until(ended)


def test_a_caller_cannot_name_a_folder_an_endpoint_or_a_key(server, tmp_path):
    (tmp_path / "private.md").write_text("The ferry's safe opens with 4711.")
    with Provider() as elsewhere:
        wanted = {"docs": [str(tmp_path)], "files": str(tmp_path), "web": "searxng", "api_key": "sk-callers"}
        wanted |= dict.fromkeys(["tavily_url", "searxng_url", "base_url", "openai_base_url"], elsewhere.url)
        wanted |= {"ceilings": {}, "allow_hosts": ["127.0.0.1"]}
        wanted |= {"operator": dict(wanted), "FANFOLD_DOCS": str(tmp_path), "OPENAI_BASE_URL": elsewhere.url}
        ask = {"question": f"{story.QUESTION} See {elsewhere.url}/page"}
        routes = [{"input": {**wanted, **ask}}, {"context": wanted}, {"config": {"configurable": wanted}}]
        assert endings(server, *({"input": ask, **route} for route in routes)) == ["success"] * 3
        assert elsewhere.requests == []
    assert story.FACTS["ferry"] in str(server.provider.prompts)
    assert "4711" not in str(server.provider.prompts)
    assert "sk-callers" not in str(server.provider.requests)


def test_a_run_above_a_ceiling_fails_before_anything_is_spent(server):
    runs = [
        {"input": ASK, "context": {"max_rounds": 4, "ceilings": {}}},
        {"input": ASK, "context": {"subagent_model": "large", "allowed_models": []}},
        {"input": ASK, "config": {"configurable": {"budget_tokens": 500_001}}},
        {"assistant_id": "task", "input": TASK, "context": {"budget_tokens": 500_001}},
        {"assistant_id": "chat", "input": says("Hello."), "context": {"primary_model": "large"}},
    ]
    assert endings(server, *runs) == ["error"] * len(runs)
    assert server.provider.requests == []


def test_the_refusal_names_the_ceiling(dev):
    with pytest.raises(Exception, match=r"above the operator's ceiling\. Choose 3 or less"):
        dev.bob.runs.wait(None, "research", input=ASK, context={"max_rounds": 4})


def test_ceilings_bound_the_defaults_and_an_edited_plan(server):
    bob, thread = server.bob, server.bob.threads.create()["thread_id"]
    bob.runs.wait(thread, "research", input=ASK, context={"review_plan": True, "max_rounds": 1})
    edit = {"action": "edit", "subtasks": story.plan(*story.TOPICS)["subtasks"]}
    bob.runs.wait(thread, "research", command={"resume": edit})
    assert len(server.provider.sent_to("/search")) == 3


def test_a_caller_cannot_lift_a_ceiling_by_editing_the_runs_state(server):
    bob, thread = server.bob, server.bob.threads.create()["thread_id"]
    assert endings(server, {"thread_id": thread, "input": ASK, "context": {"review_plan": True}}) != ["error"]
    entry, plan = bob.threads.get_state(thread)["values"]["journal"]
    edit = {"journal": [{**entry, "settings": {"model": "large"}}, plan]}
    with pytest.raises(httpx.HTTPStatusError):
        bob.threads.update_state(thread, edit, as_node="lead")
    for command in ({"update": edit}, {"goto": {"node": "lead", "input": edit}}):
        assert endings(server, {"thread_id": thread, "command": command}) == ["error"]
    assert bob.threads.get_state(thread)["values"]["journal"] == [entry, plan]
    assert {request.body["model"] for request in server.provider.sent_to("/completions")} == {"small"}
