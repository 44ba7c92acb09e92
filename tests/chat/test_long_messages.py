"""A long message stays whole while the context has room, and a cut is stated to the model and the user."""

import re

import pytest

from fanfold.runtime.errors import CallFailed
from tests.chat.story import chat, model, note, turn


def ledger(count):
    return "\n".join(f"Row {n}: invoice for service number {n}, {100 + n} pounds, paid in full." for n in range(count))


def rows(prompt):
    return len(set(re.findall(r"Row \d+:", prompt)))


@pytest.mark.parametrize("count", [400, 800])
async def test_a_paste_stays_whole_even_after_it_is_summarized(count):
    graph = chat(scripted := model(), settings={"memory_mode": False, "history_tokens": 2_000})
    for words in (ledger(count), "Add them up.", *["Other talk. " * 100] * 8, "Add them up again."):
        output = await turn(graph, words)
        assert (rows(scripted.prompts("primary")[-1]), output["response"]) == (count, "Noted.")
    assert "Add them up." not in scripted.prompts("primary")[-1]


async def test_a_long_reply_is_whole_in_the_next_turn():
    graph = chat(scripted := model(primary=[ledger(400), "Done."]), settings={"memory_mode": False})
    await turn(graph, "Make up a ledger.")
    await turn(graph, "Change the last row.")
    assert rows(scripted.prompts("primary")[-1]) == 400


async def test_a_paste_with_no_room_is_cut_and_both_are_told():
    graph = chat(scripted := model(), settings={"memory_mode": False})
    await turn(graph, ledger(400))
    output, prompt = await turn(graph, "Add them up.", context_tokens=6_000), scripted.prompts("primary")[-1]
    [share] = re.findall(r"Only (\d+)% of your earlier messages", output["response"])
    assert abs(int(share) - rows(prompt) / 4) < 2
    assert f"{share}% of the user's earlier messages" in note("left_out", prompt)
    assert output["status"] == "incomplete"


async def test_so_are_they_of_messages_that_no_summary_stands_in_for():
    graph = chat(model(summarizer=CallFailed("down")), settings={"memory_mode": False, "kept_messages": 2})
    for words in ("One", "Two", "Three"):
        output = await turn(graph, words)
    assert "Only 50% of your earlier messages" in output["response"]


@pytest.mark.parametrize(("size", "separator"), [(3, "\n"), (3, " "), (60, "\n")])
async def test_small_pastes_outlast_the_summary_and_kept_messages(size, separator):
    graph = chat(scripted := model(), settings={"memory_mode": False, "history_tokens": 300, "kept_messages": 6})
    lines = ledger(size * 8).splitlines()
    for start in range(0, len(lines), size):
        await turn(graph, separator.join(lines[start : start + size]))
    for number in range(12):
        output = await turn(graph, f"Other talk {number}")
    assert (rows(scripted.prompts("primary")[-1]), output["status"]) == (size * 8, "complete")
    assert len(output["messages"]) < 20
    assert "Row" not in scripted.prompts("summarizer")[-1]
    if size > 3:
        output = await turn(graph, "Add them up.", context_tokens=6_000)
        assert ("% of your earlier messages" in output["response"], output["status"]) == (True, "incomplete")


async def test_the_model_knows_when_it_has_only_a_summary_of_ordinary_talk():
    graph = chat(scripted := model(), settings={"memory_mode": False, "kept_messages": 4})
    for number in range(6):
        output = await turn(graph, f"Invoice {number} is for 100 pounds.")
    first, *_, last = (note("left_out", prompt) for prompt in scripted.prompts("primary"))
    assert (first, "only a summary" in last, output["status"]) == ("", True, "complete")
