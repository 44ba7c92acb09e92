"""The graphs as a chat window sees them on a real server."""

import threading

import pytest

from fanfold.nodes.research.clarify import MAY_ASK
from tests.chat.story import says
from tests.server.window import Window, text_of
from tests.steering.test_conversation import PDF, text_file
from tests.support.provider import Completion
from tests.support.story import FACTS, QUESTION, report_all
from tests.table import sheets

pytestmark = pytest.mark.services


@pytest.fixture
def replies(dev, monkeypatch):
    """Sets a function of the prompt to reply first. Where it gives None, the usual script does."""
    usual = dev.provider.chat
    return lambda own: monkeypatch.setattr(dev.provider, "chat", lambda request: own(request.prompt) or usual(request))


def lead_calls(server):
    return sum("You lead" in prompt for prompt in server.provider.prompts)


def test_progress_then_the_draft_then_the_checked_report_alone(server):
    window = Window(server.ann, "research")
    window.say(QUESTION)
    screens = [screen for screen in window.screens if screen]
    assert all(screen[0] == QUESTION for screen in screens)
    live = [screen[1] for screen in screens if screen[1:]]
    stages = ["The lead is planning", "→ ferry", "✓ ferry", "Draft, not yet checked", "Checking the citations", "[2]"]
    firsts = [next(place for place, text in enumerate(live) if stage in text) for stage in stages]
    assert firsts == sorted(set(firsts))
    assert len({text for text in live if text.startswith("*Draft")}) > 5
    assert not any("[F1" in text or text.count(FACTS["ferry"]) > 1 for text in live)
    assert screens[-1] == window.texts == [QUESTION, window.history[0]["values"]["report"]]


def test_a_draft_that_is_cut_off_starts_over_and_loads_no_image(dev, replies):
    breaks = ["cut"]
    image = " ![a](https://ferry.example/x.png)"
    replies(lambda p: "last round" in p and Completion(report_all(p) + image, breaks=breaks.pop() if breaks else None))
    window = Window(dev.ann, "research", max_rounds=1)
    window.say(QUESTION)
    shown = ["\n".join(screen) for screen in window.screens]
    assert any("trying again" in text for text in shown)
    assert max(text.count("Draft, not yet checked") for text in shown) == 1
    assert any("x.png" in text for text in shown)
    assert not any("![a](" in text for text in shown)


def test_other_clients_get_the_answer_alone(dev):
    parts = dev.ann.runs.stream(None, "research", input=says(QUESTION), stream_mode="messages-tuple")
    [report] = [part.data[0]["content"] for part in parts if part.event == "messages"]
    assert f"{FACTS['ferry']} [2]" in report


def test_regenerate_researches_again_and_a_second_message_has_its_context(server):
    window = Window(server.ann, "research", max_rounds=1)
    window.say(QUESTION)
    window.say("And its maximum?")
    before, calls = window.messages, lead_calls(server)
    window.regenerate()
    assert lead_calls(server) == calls + 2
    assert (window.messages[:3], len(window.messages)) == (before[:3], 4)
    assert window.messages[3]["id"] != before[3]["id"]
    assert len(window.history[0]["values"]["findings"]) == 3
    assert f"(User: {QUESTION})" in server.provider.prompts[-2]


def test_a_plan_has_buttons_in_every_turn_and_can_be_answered_in_words(dev):
    window = Window(dev.ann, "research", review_plan=True, max_rounds=1)
    window.say(QUESTION)
    assert window.form == ({"subtasks": "lighthouse\nferry\norchard"}, ["approve", "edit", "reject"])
    window.press("edit", subtasks="mill")
    assert any("→ mill" in screen[-1] for screen in window.screens)
    assert [FACTS["mill"] in text for text in window.texts] == [False, True]
    window.say("And the rest?")
    assert window.form
    window.say("No, only the ferry")
    assert window.texts[-2:] == ["No, only the ferry", "1. lighthouse\n2. ferry\n3. orchard"]
    window.say("Approve.")
    assert FACTS["ferry"] in window.texts[-1]
    window.say("And once more?")
    window.press("reject")
    assert "The plan was rejected" in window.texts[-1]


def test_the_leads_questions_are_answered_by_the_next_message(dev, replies):
    replies(lambda prompt: MAY_ASK in prompt and {"done": False, "questions": ["Which island?"]})
    window = Window(dev.ann, "research", clarify=True, max_rounds=1)
    window.say(QUESTION)
    assert window.form == ({"answer": ""}, ["approve", "edit"])
    window.say("Skerry")
    assert window.texts[:3] == [QUESTION, "Which island?", "Skerry"]
    assert FACTS["ferry"] in window.texts[3]
    assert "The user answered: Skerry" in dev.provider.prompts[1]


def test_an_uploaded_pdf_is_shown_to_the_subagents(dev):
    upload = {"type": "file", "mimeType": "application/pdf", "data": PDF, "metadata": {"filename": "survey.pdf"}}
    Window(dev.ann, "research", max_rounds=1).say(QUESTION, upload)
    assert all("survey.pdf" in prompt for prompt in dev.provider.prompts if "<objective>" in prompt)
    assert "survey.pdf, which begins" in dev.provider.prompts[0]


def test_a_chat_reply_is_regenerated_and_is_never_shown_twice(dev, replies):
    texts = [Completion("A first try, which goes on for a good long while and then breaks off. " * 3, breaks="cut")]
    window = Window(dev.ann, "chat")
    window.say("Hello")
    replies(lambda prompt: texts.pop() if texts else "A second try, with words enough for several chunks.")
    window.regenerate()
    assert window.texts == ["Hello", "A second try, with words enough for several chunks."]
    assert any("A first try" in screen[-1] for screen in window.screens if screen)
    assert max("".join(screen).count(" try,") for screen in window.screens if "second" in "".join(screen)) == 1


def test_background_research_reaches_a_listening_client_and_its_thread_has_a_title(dev, replies):
    listening = threading.Event()
    replies(lambda prompt: "You lead" in prompt and not listening.wait(60))
    window = Window(dev.bob, "chat")
    window.say(f"Research: {QUESTION}")
    threading.Timer(0.5, listening.set).start()
    parts = dev.bob.threads.join_stream(window.thread)
    report = next(text_of(part.data[0]) for part in parts if part.event == "messages")
    assert f"{FACTS['ferry']} [2]" in report
    # A window that did not listen goes on from the checkpoint that it knows.
    window.say("Thanks")
    assert window.texts.count(report) == 1
    [task] = dev.bob.threads.search(metadata={"conversation": window.thread})
    assert text_of(task["values"]["messages"][0]) == QUESTION


def test_a_table_shows_its_rows_and_asks_with_buttons_before_a_wide_job(dev, replies):
    replies(lambda prompt: {"columns": ["rent"]} if "Design the table" in prompt else sheets.reply(prompt))
    window = Window(dev.ann, "table")
    window.say("The rents", text_file("Rent: $950", "mill.txt"))
    assert any("✓ mill.txt" in screen[-1] for screen in window.screens if screen)
    assert "$950" in window.texts[1]
    window.say("And these?", *(text_file(f"Rent: ${number}", f"{number}.txt") for number in range(200)))
    assert (window.form, window.texts[-1][:9]) == (({}, ["approve", "reject"]), "201 rows:")
    window.press("reject")
    assert "rejected" in window.texts[-1]


def test_a_chat_reply_that_starts_over_reaches_a_client_that_asks_for_whole_messages(dev, replies):
    texts = [Completion("A first try, which goes on for a good long while and then breaks off. " * 3, breaks="cut")]
    replies(lambda prompt: texts.pop() if texts else "A second try, with words enough for several chunks.")
    parts = list(dev.ann.runs.stream(None, "chat", input=says("Hello"), stream_mode="messages"))
    assert parts[-1].event != "error", parts[-1]
    assert parts[-1].data[0]["content"] == "A second try, with words enough for several chunks."
