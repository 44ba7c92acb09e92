"""A research question among messages: what was said before it, and what is attached to it."""

import base64
from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import UsageError
from tests.support import story
from tests.support.story import FACTS, plan, report_all, tag

THREAD = {"configurable": {"thread_id": "1"}}
PDF = base64.b64encode((Path(__file__).parents[1] / "documents/fixtures/report.pdf").read_bytes()).decode()
TOLL = "The toll on the causeway is 4 crowns."


def one_round(prompt):
    return report_all(prompt) if "Researched:" in prompt else plan("ferry")


def second_prompt(second, first="Tell me of the ferry.", **context):
    model = story.model(lead=one_round)
    graph = create_research_graph(model, sources=[story.source()], checkpointer=InMemorySaver())
    graph.invoke({"messages": [("user", first)]}, THREAD)
    graph.invoke(second, THREAD, context=context)
    return model


def test_a_second_message_comes_with_the_turns_before_it():
    model = second_prompt({"messages": [("user", "And its maximum?")]})
    asked = tag("question", model.prompts("lead")[2]).splitlines()
    assert asked[1] == "(User: Tell me of the ferry.)"
    assert asked[2].startswith(f"(Assistant: {FACTS['ferry']} ## Sources")
    assert asked[3:] == ["Answer this: And its maximum?"]
    # A figure in an earlier answer must not pass for the user's own.
    assert tag("question", model.prompts("citation")[1]) == "Tell me of the ferry.\nAnd its maximum?"


def test_a_question_starts_fresh():
    assert tag("question", second_prompt({"question": "Mills?"}).prompts("lead")[2]) == "Mills?"


def test_an_answer_from_a_domain_that_is_now_blocked_is_left_out():
    model = second_prompt({"messages": [("user", "More?")]}, blocked_domains=["ferry.example"])
    assert "Tell me of the ferry." in model.prompts("lead")[2]
    assert "310" not in model.prompts("lead")[2]


def test_a_long_conversation_gives_its_newest_turns():
    model = story.model(lead=one_round)
    history = [(role, f"Turn {number}. {'Words. ' * 900}") for number in range(200) for role in ("user", "ai")]
    create_research_graph(model, sources=[story.source()]).invoke({"messages": [*history, ("user", "And then?")]})
    asked = tag("question", model.prompts("lead")[0])
    assert "Turn 199." in asked
    assert len(asked) < 8_500


def text_file(text, name="toll.txt"):
    return {
        "type": "file",
        "base64": base64.b64encode(text.encode()).decode(),
        "mime_type": "text/plain",
        "filename": name,
    }


def asks(*blocks):
    return {"messages": [HumanMessage([{"type": "text", "text": "What does it say?"}, *blocks])]}


@pytest.mark.parametrize(
    "block",
    [
        {"type": "file", "mimeType": "application/pdf", "data": PDF, "metadata": {"filename": "a b.pdf"}},
        {"type": "file", "mime_type": "application/pdf", "base64": PDF, "extras": {"filename": "a b.pdf"}},
        {"type": "file", "source_type": "base64", "mime_type": "application/pdf", "data": PDF, "filename": "a b.pdf"},
        {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{PDF}", "filename": "a b.pdf"}},
    ],
)
def test_an_attached_pdf_is_cited_by_its_page_with_no_other_source(block):
    graph = create_research_graph(story.model(lead=one_round), sources=[])
    output = graph.invoke(asks(block), context={"allowed_domains": ["example.org"]})
    assert output["findings"][0]["url"].startswith("attachment:a%20b.pdf#page=")


def test_attachments_serve_later_messages_and_two_of_one_name_are_both_kept():
    model = story.model(lead=lambda prompt: report_all(prompt) if "Researched:" in prompt else plan("toll", "wall"))
    graph = create_research_graph(model, sources=[], checkpointer=InMemorySaver())
    graph.invoke(asks(text_file(TOLL), text_file("The wall is 3 metres high.")), THREAD)
    output = graph.invoke({"messages": [("user", "Again?")]}, THREAD)
    assert [source["title"] for source in output["sources"]] == ["toll.txt", "toll.txt (2)"]
    assert output["claims"][0]["quotes"] == [TOLL]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ({"type": "file", "base64": "a", "filename": "x.pdf"}, "x.pdf: its data is not base64"),
        ({"type": "file", "file_id": "file-1", "filename": "x.pdf"}, "x.pdf: the message holds only a reference"),
        (text_file(" ", "x.txt"), "x.txt: it has no text"),
    ],
)
def test_an_attachment_that_cannot_be_read_is_named(block, cause):
    output = create_research_graph(story.model(lead=one_round), sources=[story.source()]).invoke(asks(block))
    assert output["gaps"][0].startswith(f"Not read: {cause}")
    with pytest.raises(UsageError, match=cause):
        create_research_graph(story.model(lead=[]), sources=[]).invoke(asks(block))


@pytest.mark.parametrize(("web", "searches"), [("", 0), ("tavily", 1)])
def test_with_an_attachment_the_web_is_searched_only_if_it_is_asked_for(provider, monkeypatch, web, searches):
    monkeypatch.setenv("FANFOLD_WEB", web)
    model = story.model(lead=[plan("causeway toll"), report_all])
    output = create_research_graph(model).invoke({"messages": [HumanMessage(["What is it?", text_file(TOLL)])]})
    assert (output["status"], len(provider.sent_to("/search"))) == ("complete", searches)
    assert TOLL in model.prompts("subagent")[0]
