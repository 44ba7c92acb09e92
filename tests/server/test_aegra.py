"""Two instances of Aegra on PostgreSQL and Redis."""

import os
import subprocess
import threading

import pytest
from langgraph_sdk import get_sync_client

from deploy.cluster import cluster, install_aegra
from deploy.crash_drill import RUNS, drill
from tests.chat import story as chat_story
from tests.server.serving import OPERATOR, write_config
from tests.support import story
from tests.support.command import wait_until
from tests.support.dev_server import ROOT, free_port

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]


def test_fifty_runs_finish_once_when_an_instance_is_killed(tmp_path):
    outcome = drill(tmp_path)
    assert (outcome.finished_once, outcome.with_each_finding_once, outcome.redone) == (RUNS, RUNS, {})
    # An instance runs at most 30 at once, so the dead one held the other 20 or more.
    assert outcome.taken_over >= 20


def test_chat_researches_once_though_its_turns_land_on_both_instances(provider, tmp_path):
    released = threading.Event()

    def chat(request):
        if "You lead" in request.prompt:
            released.wait(120)
        return chat_story.reply(request.prompt) or story.reply(request.prompt)

    provider.chat = chat
    # With one worker each, the instances take turns at the queue.
    with cluster(2, ROOT, tmp_path, {**provider.environment, "WORKER_COUNT": "1"}) as instances:
        client = get_sync_client(url=instances[0].url, api_key=None)
        thread = client.threads.create()["thread_id"]

        def turn(given):
            return client.runs.wait(thread, "chat", input=given)["tasks"][0]["status"]

        turn(chat_story.says(f"Research: {story.QUESTION}"))
        for _ in range(3):
            assert turn({"collect": True}) == "running"
        released.set()
        wait_until(lambda: turn({"collect": True}) == "done")
    assert len(provider.sent_to("/search")) == 5


@pytest.mark.parametrize(
    ("config", "environment"), [({"auth": {"path": "fanfold.runtime.oath:auth"}}, {}), ({}, OPERATOR)]
)
def test_aegra_does_not_start_without_the_authentication_that_was_asked_for(config, environment, tmp_path):
    write_config(tmp_path, config)
    command = [install_aegra(), "--app-dir", ROOT, "--factory", "deploy.aegra_app:create_app"]
    done = subprocess.run(
        [*command, "--port", str(free_port())],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "DATABASE_URL": f"postgresql:///none?host={tmp_path}", **environment},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, "Authentication did not load" in done.stderr) == (1, True)
