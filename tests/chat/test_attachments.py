"""Documents that come with a message in a conversation."""

from langchain_core.messages import HumanMessage

from fanfold.graphs import Orchestrator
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
    assert len(note("findings", scripted.prompts("primary")[-1])) < 20_000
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
