"""The task graph under a real `langgraph dev`."""

import pytest
from langgraph_sdk import get_sync_client

from tests.support.dev_server import dev_server
from tests.support.provider import Raw
from tests.task.jobs import contents, plan, play, replace, report, write

pytestmark = pytest.mark.services


def test_schemas_a_reviewed_run_and_no_blocking_call(provider, folder, tmp_path):
    url = f"{provider.url}/terms"
    provider.routes["/terms"] = lambda _: Raw(200, "<p>Renews each May.</p>", {"content-type": "text/html"})
    play(provider, plan("a.txt", url), lambda prompt: (report if "<page>" in prompt else replace("cat", "dog"))(prompt))
    environment = {"FANFOLD_FILES": str(write(folder, {"a.txt": "the cat\n"})), "FANFOLD_ALLOW_HOSTS": "127.0.0.1"}
    with dev_server(tmp_path, environment) as address:
        client = get_sync_client(url=address)
        assistant = client.assistants.search(graph_id="task")[0]["assistant_id"]
        schemas = client.assistants.get_schemas(assistant)
        assert set(schemas["input_schema"]["properties"]) == {"task", "messages"}
        assert {"answer", "results", "diff"} <= set(schemas["output_schema"]["properties"])
        assert schemas["context_schema"]["properties"]["max_workers"]["default"] == 4
        assert "worker:work" in {node["id"] for node in client.assistants.get_graph(assistant, xray=True)["nodes"]}

        with pytest.raises(Exception, match="UsageError"):
            client.runs.wait(None, "task", input={"task": f"Read {url}", "blocked_domains": ["127.0.0.1"]})
        thread = client.threads.create()["thread_id"]
        context = {"review_plan": True, "budget_dollars": 5, "apply": True}
        paused = client.runs.wait(thread, "task", input={"task": f"Swap the pets, and read {url}"}, context=context)
        assert paused["__interrupt__"][0]["value"]["type"] == "plan_review"
        result = client.runs.wait(thread, "task", command={"resume": {"action": "approve"}})
    assert (result["status"], "+the dog" in result["diff"]) == ("complete", True)
    assert contents(folder) == {"a.txt": b"the cat\n"}
    assert "Blocking call" not in (tmp_path / "server.log").read_text()
