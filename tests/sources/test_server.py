"""Sources, plan review and follow-ups under a real `langgraph dev`, through langgraph-sdk."""

import pytest
from langgraph_sdk import get_sync_client

from tests.sources.site import calling, cited, play
from tests.support import story
from tests.support.dev_server import dev_server
from tests.support.story import FACTS, QUESTION

pytestmark = pytest.mark.services


def test_a_reviewed_run_on_searxng_the_browser_and_mcp_then_a_follow_up(provider, site, mcp_config, tmp_path):
    app = site.page("/mill", f"<script>document.body.append('{FACTS['mill']}')</script>")
    searches = site.searxng([{"url": app, "title": "Mill", "content": ""}])
    timetable = calling("timetable", topic="ferry")
    noon = {"findings": ["The ferry leaves at noon. [P2]"]}

    def subagent(prompt):
        if "<objective>mill" in prompt:
            return story.state_passages(prompt)
        return noon if "noon" in prompt else timetable(prompt)

    play(provider, subagent)
    environment = {"FANFOLD_WEB": "searxng", "FANFOLD_SEARXNG_URL": site.url, "FANFOLD_BROWSER": "true"}
    environment |= {"FANFOLD_MCP_CONFIG": str(mcp_config), "FANFOLD_MCP_TOOLS": "timetable"}
    with dev_server(tmp_path, environment) as url:
        client = get_sync_client(url=url)
        thread = client.threads.create()["thread_id"]
        paused = client.runs.wait(thread, "research", input={"question": QUESTION}, context={"review_plan": True})
        (interrupt,) = paused["__interrupt__"]
        assert [subtask["objective"] for subtask in interrupt["value"]["subtasks"]] == ["ferry"]
        assert interrupt["response_schema"]["properties"]["action"]["enum"] == ["approve", "edit", "reject"]

        again = client.runs.wait(thread, "research", command={"resume": {"action": "novel"}})
        assert "action" in again["__interrupt__"][0]["value"]["error"]
        assert (client.threads.get(thread)["status"], searches) == ("interrupted", [])

        edit = {"action": "edit", "subtasks": ["mill", {"objective": "ferry"}]}
        output = client.runs.wait(thread, "research", command={"resume": edit})
        assert [claim["text"] for claim in output["claims"]] == [FACTS["mill"], "The ferry leaves at noon."]
        assert cited(output)[0] == app

        question = {"messages": [{"role": "user", "content": "Und was ist mit der Mühle?"}]}
        followed = client.runs.wait(thread, "research", input=question, context={"follow_up": True})
        assert (followed["findings"], len(searches)) == (output["findings"], 2)
        assert "## Quellen" in followed["report"]
    assert "Blocking call" not in (tmp_path / "server.log").read_text()
