from contextlib import ExitStack

import pytest

from tests.chat import story as chat_story
from tests.server.serving import Served, serve
from tests.support import story
from tests.support.provider import Provider
from tests.task import jobs

TASK_SCRIPT = {"planner": jobs.numbered(2), "synthesis": "Both parts are done."}


def _reply(prompt):
    if jobs.TASK["task"] in prompt:
        return TASK_SCRIPT.get(jobs.role_of(prompt)) or jobs.report(prompt)
    return chat_story.reply(prompt) or story.reply(prompt)


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    """Each engine is started once, when a test first asks for it."""
    with ExitStack() as stack:
        running = {}

        def server_of(engine):
            if engine not in running:
                folder, provider = tmp_path_factory.mktemp(engine), stack.enter_context(Provider())
                provider.chat = lambda request: _reply(request.prompt)
                running[engine] = Served(engine, stack.enter_context(serve(engine, folder, provider)), provider)
            running[engine].provider.requests.clear()
            return running[engine]

        yield server_of


@pytest.fixture(params=["langgraph", "aegra"])
def server(request, servers):
    return servers(request.param)


@pytest.fixture
def dev(servers):
    return servers("langgraph")
