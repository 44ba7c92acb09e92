"""Budgets and a misbehaving provider, on the real client."""

import asyncio
import random
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_task_graph
from fanfold.runtime.errors import CallFailed
from fanfold.runtime.settings import Operator
from fanfold.tools.files import apply_changes
from tests.support.provider import Completion, Raw, error
from tests.support.story import tag
from tests.task.jobs import TASK, contents, numbered, plan, play, replace, report, role_of, run, write

PRICED = Operator(prices={"priced": (2, 8)})


@pytest.mark.parametrize("tokens", [50, 1500, 6000, 15_000, 40_000])
@pytest.mark.parametrize("unit", ["tokens", "dollars"])
def test_a_budget_is_never_exceeded(provider, folder, unit, tokens):
    write(folder, {f"{size}.txt": "Some words to read.\n" * size for size in (1, 10, 100, 400, 2000)})
    talkative = lambda prompt: report(prompt) if "1.txt" in prompt else "On and on. " * 20_000  # noqa: E731
    play(provider, plan("*.txt", edit=False), talkative, "An answer.")
    limit = tokens if unit == "tokens" else tokens * 4e-6
    result = run("priced", context={f"budget_{unit}": limit}, files=folder, operator=PRICED)
    read, written = (sum(request.billed[side] for request in provider.requests) for side in (0, 1))
    spent = read + written if unit == "tokens" else (2 * read + 8 * written) / 1e6
    assert spent <= limit
    assert result["usage"]["total_tokens" if unit == "tokens" else "dollars"] == pytest.approx(spent)
    assert f"reached its budget_{unit} limit" in result["answer"]
    if tokens >= 15_000:
        assert (result["status"], "An answer." in result["answer"]) == ("incomplete", True)


@pytest.mark.parametrize("unit", ["tokens", "dollars"])
def test_workers_whose_model_runs_on_and_on_leave_the_last_one_its_call(provider, unit):
    play(provider, numbered(5), lambda prompt: report(prompt) if "part 4<" in prompt else "On and on. " * 20_000)
    context = {f"budget_{unit}": 15_000 if unit == "tokens" else 0.06, "max_workers": 1}
    result = asyncio.run(create_task_graph("priced", operator=PRICED).ainvoke(TASK, context=context))
    assert [failure["target"] for failure in result["failed"]] == [f"part {number}" for number in range(4)]


def test_at_the_deadline_the_workers_stop_and_the_answer_is_still_written(provider):
    play(provider, numbered(6), lambda prompt: report(prompt) if "part 0<" in prompt else provider.stall())
    run(None, context={"max_subtasks": 6, "model_timeout": 0.05, "max_retries": 0})  # loads the client
    result = run(None, context={"budget_seconds": 6})
    assert (result["status"], len(result["failed"])) == ("incomplete", 5)
    assert all(text in result["answer"] for text in ("All done.", "budget_seconds"))


def rubbish(provider, chance, good):
    return chance.choice(
        [
            lambda: error(500, "Oops"),
            lambda: error(429, "Slow down", {"retry-after": "0"}),
            lambda: error(400, "Content Exists Risk"),
            lambda: error(400, "maximum context length exceeded", code="context_length_exceeded"),
            lambda: Raw(200, "<html>Bad gateway</html>"),
            lambda: Raw(200, {"choices": None}),
            provider.stall,
            lambda: Completion(good, breaks="cut"),
            lambda: Completion(good[: len(good) // 2], "length"),
            lambda: "",
            lambda: "<find>\n\0\ud800 {[ </replace>",
            lambda: '{"subtasks": "all", "conflicts": 7}',
        ]
    )()


async def soak(provider, folder, seeds):
    """One call in five goes wrong, the same ones whatever the order of the calls."""
    calls, planned = Counter(), '{"subtasks": [{"target": "*.txt", "instruction": "Swap.", "edit": true}]}'

    def chat(request):
        role = role_of(request.prompt)
        call = request.body["model"], role, role == "worker" and tag("target", request.prompt)
        calls[call] += 1
        good = replace("cat", "dog")(request.prompt) if role == "worker" else planned if role == "planner" else "Done."
        chance = random.Random(str((call, calls[call])))
        return rubbish(provider, chance, good) if chance.random() < 0.2 else good

    async def one_run(seed):
        files = write(folder / str(seed), dict.fromkeys(["a.txt", "b.txt", "c.txt"], "the cat\n"))
        graph = create_task_graph(f"seed-{seed}", files=files, checkpointer=InMemorySaver())
        thread = {"configurable": {"thread_id": "1"}}
        async with at_once:
            try:
                result = await graph.ainvoke(TASK, thread, context={"model_timeout": 1.5})
            except CallFailed:
                assert (await graph.aget_state(thread)).next == ("plan",)
                return "no plan"
        apply_changes(files, result["changes"], partial=True)
        failed = {failure["target"] for failure in result["failed"]}
        assert contents(files) == {name: b"the cat\n" if name in failed else b"the dog\n" for name in result["results"]}
        assert all(f"- {target} (Swap.)" in result["answer"] for target in failed)
        assert not (failed and result["status"] == "complete")
        return result["status"]

    provider.chat, at_once = chat, asyncio.Semaphore(8)
    return Counter(await asyncio.gather(*map(one_run, seeds)))


async def test_a_short_soak(provider, folder):
    assert (await soak(provider, folder, range(16)))["complete"] >= 8


@pytest.mark.services
async def test_two_hundred_runs_end_honestly_when_a_fifth_of_the_calls_go_wrong(provider, folder):
    endings = await soak(provider, folder, range(200))
    assert endings["complete"] > 100
    assert endings["incomplete"] > 0
