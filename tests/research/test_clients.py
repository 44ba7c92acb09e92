"""The real ChatOpenAI and Tavily clients, against loopback."""

import asyncio

import pytest

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.tools import Tavily
from tests.support import story
from tests.support.story import QUESTION


def test_a_whole_run_from_the_environment(provider):
    events = list(create_research_graph().stream({"question": QUESTION}, stream_mode=["custom", "values"]))
    result = events[-1][1]
    assert [claim["verdict"] for claim in result["claims"]] == ["supported"] * 5
    assert result["usage"]["input_tokens"] == sum(len(prompt) // 4 for prompt in provider.prompts)
    assert result["usage"]["search_credits"] == 5
    assert result["usage"]["dollars"] > 0.04

    search = provider.sent_to("/search")[0]
    assert search.headers["authorization"] == "Bearer tvly-test-search-key"
    assert search.body["include_raw_content"]
    assert set(provider.sent_to("/completions")[0].body) <= {"model", "messages", "stream", "stream_options"}
    drafted = [event["text"] for mode, event in events if mode == "custom" and event["type"] == "drafted"]
    assert len(drafted) > 5
    assert "".join(drafted).startswith(f"{story.FACTS['lighthouse']} [F1]")


def test_one_graph_serves_one_event_loop_after_another(provider):
    graph = create_research_graph()
    assert [asyncio.run(graph.ainvoke({"question": QUESTION}))["status"] for _ in range(2)] == ["complete"] * 2


def test_each_role_can_have_its_own_model_and_effort(provider):
    graph = create_research_graph("plain", models={"subagent": "small"})
    result = graph.invoke({"question": QUESTION}, context={"lead_model": "large", "lead_effort": "high"})
    sent = {
        (story.role_of(r.prompt), r.body["model"], r.body.get("reasoning_effort"))
        for r in provider.sent_to("/completions")
    }
    assert sent == {("lead", "large", "high"), ("subagent", "small", None), ("citation", "plain", None)}
    assert result["usage"]["dollars"] is None


def test_schema_constrained_decoding_is_opt_in(provider):
    create_research_graph().invoke({"question": QUESTION}, context={"constrained": True})
    schemas = {request.body["response_format"]["json_schema"]["name"] for request in provider.sent_to("/completions")}
    assert schemas == {"LeadReply", "SubagentReply", "Verdicts"}


def test_keyless_search_happens_only_on_request(provider, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY")
    with pytest.raises(UsageError, match="nothing to search"):
        create_research_graph().invoke({"question": QUESTION})
    with pytest.raises(UsageError, match="no key"):
        create_research_graph(sources=[Tavily()]).invoke({"question": QUESTION})
    assert provider.requests == []

    create_research_graph(operator=Operator.load(web="tavily")).invoke({"question": QUESTION})
    headers = provider.sent_to("/search")[0].headers
    assert (headers["x-tavily-access-mode"], headers.get("authorization")) == ("keyless", None)


def test_with_a_folder_the_question_stays_off_the_web(provider, tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ferry.md").write_text(story.FACTS["ferry"])
    monkeypatch.setenv("FANFOLD_DOCS", str(tmp_path / "docs"))
    result = create_research_graph().invoke({"question": QUESTION})
    assert provider.sent_to("/search") == []
    assert result["sources"][0]["url"] == (tmp_path / "docs/ferry.md").as_uri()


def test_the_library_refuses_to_run_with_no_model():
    with pytest.raises(UsageError, match="OPENAI_API_KEY"):
        create_research_graph(sources=[story.source()]).invoke({"question": QUESTION})


def test_the_model_is_reached_through_openai_proxy(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_PROXY", provider.url)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    provider.routes["http://127.0.0.1:9/v1/chat/completions"] = provider.routes.pop("/v1/chat/completions")
    assert asyncio.run(create_research_graph().ainvoke({"question": QUESTION}))["status"] == "complete"
