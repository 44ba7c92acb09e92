"""The research graph under a real `langgraph dev`."""

import pytest
from langgraph_sdk import get_sync_client

from tests.support.dev_server import dev_server
from tests.support.story import FACTS, QUESTION

pytestmark = pytest.mark.services


def test_schemas_runs_and_no_blocking_call(provider, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.md").write_text("The ferry is painted green.")
    with dev_server(tmp_path, {"FANFOLD_DOCS": str(tmp_path / "docs"), "FANFOLD_WEB": "tavily"}) as url:
        client = get_sync_client(url=url)
        assistant = client.assistants.search(graph_id="research")[0]["assistant_id"]
        schemas = client.assistants.get_schemas(assistant)
        assert set(schemas["input_schema"]["properties"]) == {"question", "messages"}
        assert {"report", "claims", "usage"} <= set(schemas["output_schema"]["properties"])
        settings = schemas["context_schema"]["properties"]
        assert settings["max_rounds"]["default"] == 3
        assert all(setting["description"] for setting in settings.values())
        assert "subagent:think" in {node["id"] for node in client.assistants.get_graph(assistant, xray=True)["nodes"]}

        thread = client.threads.create()["thread_id"]
        first = client.runs.wait(thread, "research", input={"question": QUESTION}, context={"budget_dollars": 5})
        assert (first["status"], len(first["claims"])) == ("complete", 5)

        messages = {"messages": [{"role": "user", "content": QUESTION}]}
        parts = list(
            client.runs.stream(
                thread, "research", input=messages, context={"max_rounds": 1}, stream_mode=["custom", "values"]
            )
        )
        second = [part.data for part in parts if part.event == "values"][-1]
        assert (second["status"], len(second["findings"])) == ("incomplete", 3)
        assert FACTS["lighthouse"] in second["messages"][-1]["content"]
        assert sum(part.event == "custom" and part.data["type"] == "worker_finished" for part in parts) == 3

        with pytest.raises(Exception, match="question is empty"):
            client.runs.wait(None, "research", input={"question": ""})
    assert "Blocking call" not in (tmp_path / "server.log").read_text()
