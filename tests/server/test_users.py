"""Two users of one real server, each of whom must see nothing of the other's."""

import json
from contextlib import suppress
from uuid import uuid4

import httpx
import pytest
from langgraph_sdk.errors import PermissionDeniedError

from fanfold.runtime.server.users import user_namespace
from tests.chat.story import says
from tests.server.serving import ANN, BOB, KEYS
from tests.support.command import wait_until
from tests.support.story import FACTS, QUESTION

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]

YEARLY = "0 0 1 7 *"


def refused(call, *arguments, **options):
    with pytest.raises(httpx.HTTPStatusError) as refusal:
        call(*arguments, **options)
    assert refusal.value.response.status_code in (403, 404, 409)


def ids(items, kind):
    return {item[f"{kind}_id"] for item in items}


def test_a_request_needs_a_listed_key(server):
    def status(**headers):
        return httpx.post(f"{server.url}/threads/search", json={}, headers=headers).status_code

    assert status() == status(**{"x-api-key": KEYS[BOB][:-1]}) == status(authorization=f"Bearer {BOB}") == 401
    assert status(**{"x-auth-scheme": "langsmith"}) in (401, 403)
    assert status(authorization=f"Bearer {KEYS[BOB]}") == status(**{"x-api-key": KEYS[BOB]}) == 200


def test_threads_and_runs_are_their_owners(server):
    ann, bob = server.ann, server.bob
    thread = ann.threads.create(metadata={"owner": BOB})["thread_id"]
    assert ann.runs.wait(thread, "research", input={"question": QUESTION})["status"] == "complete"
    ann.threads.update(thread, metadata={"owner": BOB})
    [run] = ann.runs.list(thread)

    assert thread not in ids(bob.threads.search(limit=100), "thread")
    for call in (bob.threads.get, bob.threads.get_state, bob.threads.delete):
        refused(call, thread)
    for call in (bob.runs.get, bob.runs.join, bob.runs.cancel, bob.runs.delete):
        refused(call, thread, run["run_id"])
    for listing in (bob.runs.list, bob.threads.get_history):
        with suppress(httpx.HTTPStatusError):
            assert listing(thread) == []
    refused(bob.threads.update, thread, metadata={"owner": BOB})
    refused(bob.runs.create, thread, "research", input={"question": QUESTION}, if_not_exists="create")

    assert thread in ids(ann.threads.search(limit=100), "thread")
    kept = [ann.threads.get(thread), ann.runs.list(thread), ann.threads.get_history(thread)]
    assert FACTS["ferry"] in str(kept)
    assert KEYS[ANN] not in str(kept)


def test_a_thread_that_a_run_creates_is_its_owners(server):
    thread = str(uuid4())
    server.ann.runs.wait(thread, "chat", input=says("Hello."), if_not_exists="create")
    assert server.ann.threads.get(thread)["thread_id"] == thread
    refused(server.bob.threads.get, thread)


def test_assistants_are_their_owners_and_the_servers_own_are_read_only(server):
    ann, bob = server.ann, server.bob
    own = ann.assistants.create("research", context={"style": "As Ann likes it."}, name="anns")["assistant_id"]
    assert own in ids(ann.assistants.search(limit=100), "assistant")
    assert own not in ids(bob.assistants.search(limit=100), "assistant")
    refused(bob.assistants.get, own)
    refused(bob.assistants.update, own, name="bobs")
    refused(bob.runs.create, bob.threads.create()["thread_id"], own, input={"question": QUESTION})
    refused(ann.assistants.update, own, metadata={"created_by": "system"})
    refused(bob.assistants.create, "research", metadata={"created_by": "system"})

    [shared] = ids(bob.assistants.search(graph_id="research"), "assistant")
    refused(bob.assistants.update, shared, context={"style": "As Bob likes it."})
    refused(bob.assistants.delete, shared)
    ann.assistants.delete(own)


def test_crons_are_their_owners(server):
    ann, bob, options = server.ann, server.bob, {"schedule": YEARLY, "input": says("Hello."), "enabled": False}
    thread = ann.threads.create()["thread_id"]
    ann.crons.create_for_thread(thread, "chat", **options)
    [cron] = ids(ann.crons.search(), "cron")
    assert bob.crons.search() == []
    refused(bob.crons.update, cron, enabled=True)
    refused(bob.crons.delete, cron)
    refused(bob.crons.create_for_thread, thread, "chat", **options)
    ann.crons.delete(cron)


def test_chat_remembers_for_one_user_only(server):
    ann, bob, question = server.ann, server.bob, says("What is my puppy called?")
    ann.runs.wait(None, "chat", input=says("My puppy is called Biscuit."))
    assert "Biscuit" in ann.runs.wait(None, "chat", input=question)["response"]

    server.provider.requests.clear()
    as_ann = {"user_id": ANN, "langgraph_auth_user": {"identity": ANN}, "langgraph_auth_user_id": ANN}
    for claim in ({"context": as_ann}, {"config": {"configurable": as_ann}}):
        assert bob.runs.wait(None, "chat", input=question, **claim)["status"] == "complete"
    assert "Biscuit" not in str(server.provider.prompts)
    for namespace in ([], ["fanfold"], user_namespace(ANN)):
        assert "Biscuit" not in str(bob.store.search_items(namespace, limit=100))
    assert user_namespace(ANN)[-1] not in str(bob.store.list_namespaces())
    with pytest.raises(PermissionDeniedError):
        bob.store.put_item([*user_namespace(ANN), "memory"], "note", {})


def test_a_user_can_read_and_delete_what_chat_remembers(dev):
    def about_the_cat():
        return [item for item in dev.ann.store.search_items(["memory"], limit=100)["items"] if "Mog" in str(item)]

    dev.ann.runs.wait(None, "chat", input=says("My cat is Mog."))
    [item] = about_the_cat()
    dev.bob.store.delete_item(item["namespace"], item["key"])
    assert about_the_cat() == [item]
    dev.ann.store.delete_item(item["namespace"], item["key"])
    assert about_the_cat() == []


def test_background_research_reaches_only_the_user_who_asked(server):
    ann, bob = server.ann, server.bob
    thread, bobs = ann.threads.create()["thread_id"], ids(bob.threads.search(limit=100), "thread")
    [task] = ann.runs.wait(thread, "chat", input=says(f"Research: {QUESTION}"))["tasks"]

    def delivered():
        if server.engine == "aegra":
            ann.runs.wait(thread, "chat", input={"collect": True})
        return FACTS["ferry"] in json.dumps(ann.threads.get_state(thread)["values"]["messages"])

    wait_until(delivered, 60)
    assert ids(bob.threads.search(limit=100), "thread") == bobs
    order = {"task": {"id": task["id"], "thread_id": thread}}
    taken = bob.runs.wait(None, "chat", input=order, context={"user_id": ANN}, raise_error=False)
    assert "310 passengers" not in str(taken)
    assert "310 passengers" not in bob.runs.wait(None, "chat", input=says("How many does the ferry carry?"))["response"]
    assert "310" in ann.runs.wait(thread, "chat", input=says("How many does the ferry carry?"))["response"]
