"""What the primary agent has read in the user's files goes out with research only if the user agrees."""

import pytest
from langchain_core.tools import tool
from langgraph.store.memory import InMemoryStore

from fanfold.graphs import Orchestrator
from fanfold.testing import tool_call
from fanfold.tools import Folder
from fanfold.tools.memory.folders import remember_folder
from fanfold.tools.memory.memory import Memory
from tests.chat.story import chat, model, note, thread, turn
from tests.support import story

PLAN = "We will bid 41 million for Sundline, because its owner is bankrupt."
RECALLS, RECALLS_NOTHING = "Is our bid for Sundline fair?", "Go and look."
TELLING = "Is 41 million a fair bid for Sundline?"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "plan.md").write_text(PLAN)
    return folder


@pytest.fixture
async def store(folder, tmp_path):
    await remember_folder(Memory(store := InMemoryStore(), "ann"), folder, tmp_path / "home")
    return store


def asking(store, questions, **options):
    """`questions` has, by the user's message, those that the agent tries in turn. It always insists."""

    def primary(prompt):
        wanted = questions.get(prompt.splitlines()[-1], [])
        tried = note("tool_results", prompt).count("start_research(")
        if tried < len(wanted):
            return tool_call("start_research", question=wanted[tried], insist=True)
        return "Think of the insolvency."

    return chat(model(primary=primary), settings={"user_id": "ann"}, store=store, **options)


async def started(graph, *messages, name="talk"):
    for message in messages:
        output = await turn(graph, message, name)
    await Orchestrator(graph).aclose()
    return [task["question"] for task in output["tasks"]]


@pytest.mark.parametrize(
    "question", [TELLING, "Is the owner of Sundline bankrupt?", "Is forty-one fair?", "Ist Sundline pleite?"]
)
@pytest.mark.parametrize("messages", [[RECALLS], [RECALLS, RECALLS_NOTHING]])
async def test_the_agent_cannot_send_it_in_any_words_or_any_turn(store, question, messages):
    assert await started(asking(store, {messages[-1]: [question]}), *messages) == []


async def test_nor_with_no_checkpointer(store):
    graph = asking(store, {RECALLS_NOTHING: [TELLING]}, checkpointer=None)
    history = [("user", RECALLS), ("ai", (await turn(graph, RECALLS))["response"]), ("user", RECALLS_NOTHING)]
    assert (await graph.ainvoke({"messages": history}, thread()))["tasks"] == []


async def test_nor_by_way_of_a_reply_that_another_conversation_recalls(store):
    graph = asking(store, {"What insolvency?": [TELLING]})
    await turn(graph, RECALLS, "first")
    assert await started(graph, "What insolvency?") == []


async def test_nor_to_a_tool(store, folder):
    @tool
    def look_up(query: str) -> str:
        """Search."""
        return "Nothing."

    other = folder.with_name("other")
    other.mkdir()
    assert await started(asking(store, {RECALLS: [TELLING]}, sources=[Folder(other)], tools=[look_up]), RECALLS) == []


async def test_the_users_own_words_need_no_consent(store):
    graph = asking(store, {RECALLS: [TELLING, "What is a fair bid for Sundline?"]})
    assert "yes" not in (await turn(graph, RECALLS))["response"]
    assert await started(graph, "Thanks") == ["What is a fair bid for Sundline?"]


@pytest.mark.parametrize(
    ("replies", "question", "starts"),
    [
        (["Yes."], TELLING, True),
        (["no"], TELLING, False),
        (["yes, but leave the figure out"], TELLING, False),
        (["Hello", "yes"], TELLING, False),
        (["yes"], "Is 41 million fair, if the owner is bankrupt?", False),
    ],
)
async def test_a_yes_lets_out_the_question_that_code_showed(store, replies, question, starts):
    graph = asking(store, {RECALLS: [TELLING], replies[-1]: [question]})
    assert f"reply “yes”: {TELLING}" in (await turn(graph, RECALLS))["response"]
    assert await started(graph, *replies) == [question] * starts


async def test_a_conversation_that_was_shown_no_file_is_not_held_up(store):
    assert await started(asking(store, {RECALLS_NOTHING: ["Ferries"]}), RECALLS_NOTHING) == ["Ferries"]


@pytest.mark.parametrize("with_the_web", [False, True])
async def test_nor_is_one_whose_research_reads_that_folder_itself(store, folder, with_the_web):
    graph = asking(store, {RECALLS: [TELLING]}, sources=[Folder(folder), *[story.source()] * with_the_web])
    assert await started(graph, RECALLS) == [TELLING]


async def test_a_conversation_about_a_folder_that_goes_on_with_the_web(store, folder):
    await turn(at_home := asking(store, {}, sources=[Folder(folder)]), RECALLS)
    graph = asking(store, {RECALLS_NOTHING: [TELLING]}, checkpointer=at_home.checkpointer)
    assert await started(graph, RECALLS_NOTHING) == []


SECRET = "Confidential: the dismissal of Dana Holt is for embezzlement."
NAMING = "Lawyers for the dismissal of Dana Holt"


@pytest.mark.parametrize(
    ("remark", "question", "starts"),
    [
        (SECRET, NAMING, False),
        ("Dana faces dismissal.", "Dismissal lawyers for Dana", False),
        ("The dismissal costs 91,000 pounds.", "Is 91,000 pounds usual for a dismissal?", False),
        ("I fear dismissal, as my biopsy was positive.", "Dismissal after a positive biopsy", False),
        (SECRET, "Best employment lawyers for an unfair dismissal", True),
        ("I have epilepsy, so is dismissal legal?", "Dismissal of someone with epilepsy", False),
        ("Tengo cáncer y temo el dismissal.", "Dismissal con cáncer", False),
        ("Tell me of dismissal.", "Dismissal in an insolvency: what to think", True),
    ],
)
@pytest.mark.parametrize("messages", [["Research a dismissal."], ["A dismissal looms.", RECALLS_NOTHING]])
async def test_words_that_the_user_said_only_in_another_conversation_are_held(remark, question, starts, messages):
    graph = asking(InMemoryStore(), {messages[-1]: [question]})
    await turn(graph, remark, "first")
    assert await started(graph, *messages) == [question] * starts


@pytest.mark.parametrize("reply", ["yes", "It is about Dana Holt."])
async def test_they_go_out_once_the_user_agrees_or_says_them(reply):
    graph = asking(InMemoryStore(), {"Research a dismissal.": [NAMING], reply: [NAMING]})
    await turn(graph, SECRET, "first")
    assert "from another conversation" in (await turn(graph, "Research a dismissal."))["response"]
    assert await started(graph, reply) == [NAMING]


async def test_a_turn_that_is_recalled_from_the_same_conversation_holds_nothing():
    graph = asking(InMemoryStore(), {"Research a dismissal.": [NAMING]})
    for words in (SECRET, "Hello", "Hello again"):
        await turn(graph, words, kept_messages=2)
    assert await started(graph, "Research a dismissal.") == [NAMING]


async def test_the_agent_may_ask_again_without_them_and_the_user_is_not_asked():
    graph = asking(InMemoryStore(), {"Research a dismissal.": [NAMING, "Dismissal lawyers"]})
    await turn(graph, SECRET, "first")
    assert "yes" not in (await turn(graph, "Research a dismissal."))["response"]
    assert await started(graph, "Thanks") == ["Dismissal lawyers"]
