"""What was said to a model on loopback stays with such models. These scripted ones only name an address."""

import pytest
from langgraph.store.memory import InMemoryStore

from fanfold.evidence.passages import Page, cut
from fanfold.graphs import Orchestrator
from fanfold.testing import ScriptedModel, tool_call
from fanfold.tools import Folder
from fanfold.tools.memory.folders import remember_folder
from fanfold.tools.memory.memory import Memory
from tests.chat.story import chat, model, thread, turn
from tests.chat.test_attachments import attaches
from tests.steering.test_conversation import text_file
from tests.support.story import FACTS

LOCAL, HOSTED = "http://127.0.0.1:9/v1", "https://models.example/v1"
FACT, QUESTION = "My puppy is called Biscuit.", "What is my puppy called?"


class Addressed(ScriptedModel):
    base_url: str = ""


def at(url, store, script=None, **options):
    scripted = Addressed(**model(**script or {}).script)
    scripted.base_url = url
    return chat(scripted, store=store, settings={"user_id": "ann"}, **options)


@pytest.mark.parametrize(
    ("said_to", "asked_of", "recalled"),
    [
        (LOCAL, HOSTED, False),
        ("http://localhost:9", HOSTED, False),
        ("http://[::1]:9", "https://localhost.example", False),
        ("127.0.0.1:9", "", False),
        (LOCAL, "http://localhost:9", True),
        (HOSTED, "https://other.example", True),
        (HOSTED, LOCAL, True),
    ],
)
async def test_which_models_a_turn_is_recalled_for(said_to, asked_of, recalled):
    await turn(at(said_to, store := InMemoryStore()), FACT)
    assert (FACT in (await turn(at(asked_of, store), QUESTION, "new"))["response"]) == recalled


async def test_the_user_may_share_them():
    await turn(at(LOCAL, store := InMemoryStore()), FACT)
    assert FACT in (await turn(at(HOSTED, store), QUESTION, "new", share_local_turns=True))["response"]


@pytest.mark.parametrize("url", [LOCAL, HOSTED])
async def test_a_memory_with_no_record_of_its_model_is_recalled_for_any(url):
    await Memory(store := InMemoryStore(), "ann").add("old", "turn", FACT, cut(Page("", "The user said", FACT)))
    assert FACT in (await turn(at(url, store), QUESTION))["response"]


@pytest.mark.parametrize("url", [LOCAL, HOSTED])
async def test_research_on_an_attachment_stays_local_too(url):
    graph = at(LOCAL, store := InMemoryStore(), sources=[])
    await graph.ainvoke(attaches("Research: the ferry", text_file(FACTS["ferry"], "notes.txt")), thread())
    await Orchestrator(graph).collect(wait=True, thread_id="talk")
    assert (FACTS["ferry"] in (await turn(at(url, store), "Who takes the ferry?", "new"))["response"]) == (url == LOCAL)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "ferry.md").write_text(FACTS["ferry"])
    return folder


async def recalls_the_ferry(url, store):
    output = await turn(at(url, store, sources=[]), "Who takes the ferry?", "new")
    return FACTS["ferry"] in output["response"]


@pytest.mark.parametrize("url", [LOCAL, HOSTED])
@pytest.mark.parametrize("of_a_folder", [True, False])
async def test_so_does_any_research(url, of_a_folder, folder):
    graph = at(LOCAL, store := InMemoryStore(), **({"sources": [Folder(folder)]} if of_a_folder else {}))
    await turn(graph, "Research: the ferry")
    await Orchestrator(graph).collect(wait=True, thread_id="talk")
    assert await recalls_the_ferry(url, store) == (url == LOCAL)


async def test_so_does_a_folder_until_it_is_added_for_any_model(folder, tmp_path):
    script = {"primary": [tool_call("remember_documents"), "Done."]}
    await turn(at(LOCAL, store := InMemoryStore(), script, sources=[Folder(folder)]), "Remember my documents.")
    assert [await recalls_the_ferry(url, store) for url in (HOSTED, LOCAL)] == [False, True]
    await remember_folder(Memory(store, "ann"), folder, tmp_path / "home")
    assert await recalls_the_ferry(HOSTED, store)
