"""What a user gets wrong, or thinks better of."""

import asyncio
import io
import os
import signal
import subprocess
import threading

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import UsageError
from tests.faults.scenes import THREAD, assert_answered, play, run_command, sent
from tests.support import story
from tests.support.command import FANFOLD
from tests.support.story import QUESTION, TOPICS

ASKED = {"question": QUESTION}


@pytest.mark.parametrize(
    ("factory", "call", "message"),
    [
        ({}, {"context": {"blocked_domain": ["a.example"]}}, "Did you mean 'blocked_domains'"),
        ({}, {"context": {"docs": ["notes"]}}, "Give the factory operator"),
        ({}, {"context": {"since": "2024"}}, "written like 2024-01-31"),
        ({}, {"input": {**ASKED, "budget_tokens": 9}}, "context={'budget_tokens'"),
        ({}, {"config": {"configurable": {"max_rounds": 1}}}, "context={'max_rounds'"),
        ({}, {"input": QUESTION}, "is a dict"),
        ({"settings": {"budget_dollar": 1}}, {}, "Did you mean 'budget_dollars'"),
        ({"settings": {"zzz": 1}}, {}, "It has: model"),
        ({"models": {"sub_agent": "small"}}, {}, "lead, subagent, writer, citation"),
        ({"model": story.model().with_retry()}, {}, "not a chat model"),
        ({"sources": story.source()}, {}, "is a list"),
        ({"prompts": {"lead": "Answer {question}"}}, {}, "Write {{question}}"),
    ],
)
def test_a_slip_is_refused_before_anything_is_spent(provider, factory, call, message):
    with pytest.raises(UsageError, match=message):
        create_research_graph(**factory).invoke(**{"input": ASKED, **call})
    assert provider.requests == []


@pytest.mark.parametrize(
    ("name", "message"), [("", "is empty"), ("code", "holds no"), ("nodes.md", "no folder or file")]
)
def test_a_folder_with_nothing_to_search_is_refused(provider, capsys, monkeypatch, tmp_path, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("The ferry is private.")
    (tmp_path / "code").mkdir()
    ran = run_command(capsys, "research", QUESTION, "--docs", name)
    assert (ran.code, message in ran.err, provider.requests) == (2, True, [])
    assert run_command(capsys, "doctor", "--docs", name).code


def test_an_empty_folder_beside_the_web_is_a_gap(provider, capsys, tmp_path):
    (tmp_path / "empty").mkdir()
    ran = run_command(capsys, "research", QUESTION, "--docs", tmp_path / "empty", "--web", "tavily", "--json")
    assert (ran.json["status"], "holds no" in ran.json["gaps"][0]) == ("complete", True)


def test_the_question_may_be_piped(provider, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Où est le ferry?\n".encode())))
    assert run_command(capsys, "research", "-").code == 0
    assert story.tag("question", provider.prompts[0]) == "Où est le ferry?"


def test_a_closed_pipe_is_no_pass_and_no_traceback(tmp_path):
    (report := tmp_path / "report.md").write_text("The ferry carries 310 passengers.")
    reader, writer = os.pipe()
    os.close(reader)
    command = [*FANFOLD, "verify", report, "--offline", "--fail-under", "90"]
    ran = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (ran.returncode, "BrokenPipe" in ran.stderr) == (141, False)


def test_ctrl_c_under_invoke_stops_the_workers_and_the_run_resumes():
    waiting, cancelled = [], []

    async def wait(prompt):
        waiting.append(prompt)
        if len(waiting) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        try:
            await asyncio.sleep(20)
        except asyncio.CancelledError:
            cancelled.append(prompt)
            raise

    model = story.model(subagent=wait)
    graph = create_research_graph(model, sources=[story.source()], checkpointer=InMemorySaver())
    with pytest.raises(KeyboardInterrupt):
        graph.invoke(ASKED, THREAD)
    assert (len(waiting), len(cancelled)) == (3, 3)
    model.script["subagent"] = story.state_passages
    assert_answered(graph.invoke(None, THREAD))
    assert len(model.prompts("lead")) == 3


def test_leaving_a_stream_stops_the_workers(provider):
    play(provider, TOPICS[:3], subagent=lambda _: provider.stall())
    events = create_research_graph().stream(
        ASKED, context={"model_timeout": 5, "retry_seconds": 0}, stream_mode="custom"
    )
    next(event for event in events if event["type"] == "tool_called")
    events.close()
    assert len(sent(provider, "subagent")) <= 3


def test_invoke_inside_an_async_tool_is_refused_rather_than_waiting_for_ever(provider):
    @tool
    async def deeper(question: str) -> str:
        """Research further."""
        return create_research_graph().invoke({"question": question})["report"]

    play(provider, subagent=[{"call": [{"tool": "deeper", "arguments": {"question": "ferry"}}]}])
    with pytest.raises(UsageError, match="ainvoke"):
        create_research_graph(tools=[deeper]).invoke(ASKED)


def test_a_report_whose_marks_a_converter_escaped_is_verified(capsys, tmp_path):
    (tmp_path / "ferry.md").write_text(fact := story.FACTS["ferry"])
    (report := tmp_path / "report.md").write_text(f"{fact} \\[1\\]\n\n## Sources\n\n\\[1\\] ferry.md\n")
    assert run_command(capsys, "verify", report, "--docs", tmp_path, "--offline", "--json").json["score"] == 100
