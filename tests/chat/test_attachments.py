"""Documents that come with a message in a conversation."""

import re

import pytest
from langchain_core.messages import HumanMessage

from fanfold.graphs import Orchestrator
from fanfold.runtime.text import estimate_tokens
from tests.chat.story import chat, model, note, thread, turn
from tests.steering.test_conversation import text_file
from tests.support.story import FACTS


def attaches(words, block):
    return {"messages": [HumanMessage([{"type": "text", "text": words}, block])]}


async def test_an_attachment_is_cited_now_and_in_later_turns():
    graph = chat(scripted := model(), sources=[])
    long = "\n\n".join([*(f"Paragraph {number} is of no interest at all." for number in range(3000)), FACTS["ferry"]])
    first = await graph.ainvoke(attaches("Who takes the ferry?", text_file(long, "notes.txt")), thread())
    later = await turn(graph, "Tell me of the ferry again.")
    for output in (first, later):
        assert [(claim["urls"], claim["quotes"]) for claim in output["claims"][-1:]] == [
            (["attachment:notes.txt"], [FACTS["ferry"]])
        ]
    assert estimate_tokens(scripted.prompts("primary")[-1]) < 24_000
    assert len((await graph.aget_state(thread())).values["attachments"]) == 1


async def test_background_research_reads_the_attachments_too():
    graph = chat(sources=[])
    await graph.ainvoke(attaches("Research: the ferry", text_file(FACTS["ferry"], "notes.txt")), thread())
    [report] = await Orchestrator(graph).collect(wait=True, thread_id="talk")
    assert f"{FACTS['ferry']} [1]" in report
    assert report.endswith("1. notes.txt")


async def test_an_attachment_that_cannot_be_read_is_named_once():
    graph = chat()
    output = await graph.ainvoke(attaches("Look.", text_file(" ", "notes.txt")), thread())
    assert (output["response"], output["status"]) == ("Noted.\n\n> Not read: notes.txt: it has no text", "incomplete")
    assert (await turn(graph, "Hello"))["response"] == "Noted."


LEASE = "\n\n".join(
    f"Clause {n}. The fee is {100 + n} pounds. {'Notice is given in writing. ' * 6}" for n in range(120)
)


def clauses(prompt):
    return len(set(re.findall(r"Clause \d+", prompt)))


async def test_an_attachment_that_fits_is_shown_whole_in_every_turn():
    graph = chat(scripted := model(), sources=[])
    first = await graph.ainvoke(attaches("What is the highest fee?", text_file(LEASE, "lease.txt")), thread())
    outputs = [first, await turn(graph, "And the lowest?")]
    assert [clauses(prompt) for prompt in scripted.prompts("primary")] == [120, 120]
    assert [(output["response"], output["status"]) for output in outputs] == [("Noted.", "complete")] * 2


@pytest.mark.parametrize("limit", [{"context_tokens": 6_000}, {"budget_tokens": 7_000}])
async def test_both_are_told_in_every_turn_what_share_of_a_larger_one_was_read(limit):
    graph = chat(scripted := model(), sources=[], settings=limit)
    first = await graph.ainvoke(attaches("What is the highest fee?", text_file(LEASE, "lease.txt")), thread())
    later = await graph.ainvoke(attaches("And here?", text_file("Pets are welcome.", "rider.txt")), thread())
    for output, prompt in zip((first, later), scripted.prompts("primary"), strict=True):
        [share] = re.findall(r"Only (\d+)% of (?:lease|rider)", output["response"])
        assert abs(int(share) - clauses(prompt) / 1.2) < 2
        assert f"{share}% of the attachment lease.txt" in note("left_out", prompt)
        assert output["status"] == "incomplete"
    assert "Pets are welcome." in scripted.prompts("primary")[-1]


async def test_a_file_that_is_sent_ahead_of_its_question_is_read():
    await turn(graph := chat(sources=[]), "Hello")
    messages = [HumanMessage([text_file(FACTS["ferry"], "notes.txt")]), HumanMessage("Who takes the ferry?")]
    assert (await graph.ainvoke({"messages": messages}, thread()))["sources"][0]["url"] == "attachment:notes.txt"


@pytest.mark.parametrize("opening", ["Here.", f"{FACTS['ferry']} [F1]"], ids=["plain", "cited"])
@pytest.mark.parametrize("kept_messages", [2, 100])
async def test_the_users_links_stay_and_a_removal_is_said(opening, kept_messages):
    links = "https://pay.example/42 or [here](https://forms.example/a)"
    scripted = model(primary=["Noted."] * 3 + [f"{opening}\n\nPay at {links} or https://made.example/up"])
    graph = chat(scripted, sources=[], settings={"kept_messages": kept_messages, "memory_mode": False})
    await graph.ainvoke(attaches("Mine is https://pay.example/42.", text_file(FACTS["ferry"], "notes.txt")), thread())
    for words in ("Hello", "Hello again", "Write it with https://forms.example/a, please."):
        response = (await turn(graph, words))["response"]
    assert links in response
    assert "made.example" not in response
    assert "no source backs them: 1" in response
