"""A budget is one pool: a job that fits it well finishes, and what a failed or killed run spent is not forgotten."""

import json
import threading
from contextlib import suppress

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from fanfold.graphs import create_chat_graph, create_research_graph, create_task_graph
from fanfold.runtime.errors import CallFailed
from tests.chat import story as chat_story
from tests.faults import forked, greedy
from tests.faults.scenes import THREAD, part_of, play, research, run_command, usual
from tests.support.command import wait_until
from tests.support.story import QUESTION, TOPICS
from tests.task import jobs

SENTENCE = "The harbour office keeps a list of the boats that have paid for the season. "


def task_of(provider, folder, lines, reply_sentences):
    jobs.write(folder, {f"{number}.txt": f"{SENTENCE}\n" * count for number, count in enumerate(lines)})
    replies = {f"{number}.txt": SENTENCE * count for number, count in enumerate(reply_sentences)}
    jobs.play(provider, jobs.plan("*.txt", edit=False), lambda prompt: replies[jobs.tag("target", prompt)])
    return lambda **context: jobs.run(None, context=context, files=folder)


def research_of(provider, _):
    provider.pages = greedy.PAGES
    provider.chat = lambda r: usual(r, TOPICS[:5]) if part_of(r) == "plan" else greedy.reply(r)
    return lambda **context: research(max_rounds=1, **context)


def chat_of(provider, message):
    complete = provider.routes["/v1/chat/completions"]

    def billing_the_tools(request):
        request.body["messages"].insert(0, {"content": json.dumps(request.body.get("tools", ""))})
        return complete(request)

    provider.routes["/v1/chat/completions"] = billing_the_tools
    provider.chat = lambda request: SENTENCE * 6 if chat_story.reply(request.prompt) else usual(request)
    return lambda **context: create_chat_graph().invoke({"messages": [("user", message)]}, context=context)


JOBS = {
    "eight small files": lambda provider, folder: task_of(provider, folder, [20] * 8, [3] * 8),
    "one large file among small ones": lambda provider, folder: task_of(provider, folder, [600, 2, 2, 2], [3] * 4),
    "one long reply among short ones": lambda provider, folder: task_of(provider, folder, [30] * 8, [200, *[2] * 7]),
    "research": research_of,
    "a chat turn of one call": lambda provider, _: chat_of(provider, "Good morning"),
    "a chat turn with helpers": lambda provider, _: chat_of(provider, f"Plan my week. {SENTENCE * 60}"),
}


@pytest.mark.parametrize("name", ["budget_tokens", "budget_dollars"])
@pytest.mark.parametrize("job", JOBS)
def test_a_job_that_costs_three_fifths_of_its_budget_does_all_that_it_would_without_one(provider, tmp_path, job, name):
    (folder := tmp_path / "files").mkdir()
    run = JOBS[job](provider, folder)
    free, cost, prompts = run(), greedy.billed(provider)[name], set(provider.prompts)
    provider.requests.clear()
    budget = int(cost / 0.6) if name == "budget_tokens" else cost / 0.6
    held = run(**{name: budget})
    assert set(provider.prompts) == prompts
    assert [held.get(key) for key in ("status", "answer", "report", "response")] == [
        free.get(key) for key in ("status", "answer", "report", "response")
    ]
    assert greedy.billed(provider)[name] <= budget


def test_hundreds_of_workers_finish_on_one_budget():
    def run(**context):
        return jobs.run(jobs.model(jobs.numbered(150)), context={"max_subtasks": 150, **context})

    cost = run()["usage"]["total_tokens"]
    result = run(budget_tokens=int(cost / 0.6))
    assert (result["status"], result["usage"]["total_tokens"]) == ("complete", cost)


def test_graphs_that_work_for_a_task_draw_on_its_budget(provider):
    provider.chat = lambda request: usual(request, TOPICS[:3])
    graph = create_task_graph(jobs.model(jobs.numbered(3)), worker=create_research_graph())
    cost = graph.invoke(jobs.TASK)["usage"]["total_tokens"]
    result = graph.invoke(jobs.TASK, context={"budget_tokens": int(cost / 0.6)})
    assert (result["status"], result["usage"]["total_tokens"]) == ("complete", cost)
    provider.requests.clear()
    provider.pages, provider.chat = greedy.PAGES, greedy.reply
    result = graph.invoke(jobs.TASK, context={"budget_tokens": 60_000})
    assert 30_000 < greedy.billed(provider)["budget_tokens"] < result["usage"]["total_tokens"] <= 60_000
    assert "All done." in result["answer"]


def test_workers_still_run_side_by_side_under_a_budget(provider):
    together = threading.Barrier(4, timeout=30)
    jobs.play(provider, jobs.numbered(4), lambda prompt: f"Finished as number {together.wait()}.")
    result = jobs.run(None, context={"budget_tokens": 20_000, "max_retries": 0})
    assert result["status"] == "complete"


@pytest.mark.parametrize("kept", ["in memory", "on disk"])
def test_resumes_of_a_step_that_keeps_failing_share_one_budget(provider, tmp_path, kept):
    provider.chat = lambda request: "No plan, only talk. " * 200
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as on_disk:
        graph = create_task_graph(checkpointer=on_disk if kept == "on disk" else InMemorySaver())
        for input in (jobs.TASK, *[None] * 5):
            with suppress(CallFailed):
                result = graph.invoke(input, THREAD, context={"budget_tokens": 10_000})
        assert all(not state.config["configurable"]["checkpoint_ns"] for state in graph.get_state_history(THREAD))
    assert 5_000 < result["usage"]["total_tokens"] == greedy.billed(provider)["budget_tokens"] <= 10_000
    assert "budget_tokens" in result["answer"]


@pytest.mark.services
def test_a_call_that_a_kill_cut_short_counts_at_its_worst_case(database, provider, capsys):
    play(provider, report=[lambda _: provider.stall()])
    process = forked.start("research", QUESTION, "--budget-tokens", 200_000)
    wait_until(lambda: any(part_of(request) == "report" for request in provider.sent_to("/completions")))
    process.kill()
    process.join()
    lost = provider.requests[-1]
    [run] = run_command(capsys, "runs", "--json").json
    output = run_command(capsys, "resume", run["run_id"], "--json").json
    assert output["status"] == "complete"
    unseen = output["usage"]["total_tokens"] - greedy.billed(provider)["budget_tokens"]
    assert len(lost.prompt) / 4 < unseen - lost.limit < len(lost.prompt)
