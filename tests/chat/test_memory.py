"""What is remembered, for whom, and by which embeddings."""

import asyncio
from types import SimpleNamespace

import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from fanfold.cli.main import main
from fanfold.evidence.passages import Page, cut
from fanfold.llm.embeddings import configured_embeddings
from fanfold.nodes.chat.conversation import Conversation
from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.chat import EmbeddingOptions
from fanfold.runtime.storage.runs import open_storage
from fanfold.testing import tool_call
from fanfold.tools import Folder
from fanfold.tools.memory import folders as memory_folders
from fanfold.tools.memory.memory import Memory
from tests.chat.story import chat, model, note, primary, says, thread, turn
from tests.support.provider import Raw

FACT, PARAPHRASE = "My puppy is called Biscuit.", "What name did we give our dog?"
OTHER_FACTS = ["I work night shifts as a nurse.", "The car needs new tyres in March.", "Peanuts give me a rash."]
ONE_USER = {"user_id": "default"}
MEANINGS = [("puppy", "dog"), ("nurse",), ("car",), ("Peanuts",)]


@pytest.fixture
def endpoint(provider, monkeypatch):
    def embed(request):
        vectors = [
            [*(float(any(w in text for w in words)) for words in MEANINGS), 0.1] for text in request.body["input"]
        ]
        return {"data": [{"index": place, "embedding": vector} for place, vector in enumerate(vectors)]}

    provider.routes["/v1/embeddings"] = embed
    monkeypatch.setenv("FANFOLD_EMBEDDING_MODEL", "text-embedding-3-small")
    return provider


async def check_recall_after_a_restart(**options):
    async with open_storage(Operator.load()) as storage:
        graph = chat(checkpointer=storage.checkpointer, store=storage.store, **options)
        for fact in (FACT, *OTHER_FACTS):
            await turn(graph, fact, user_id="ann@example.org")
    async with open_storage(Operator.load()) as storage:
        graph = chat(scripted := model(), checkpointer=storage.checkpointer, store=storage.store, **options)
        for stranger in ("bob", "ann", "ann@example_org", "%", None):
            await turn(graph, PARAPHRASE, f"of {stranger}", user_id=stranger)
        assert not any("Biscuit" in call.prompt for call in scripted.calls)
        output = await turn(graph, PARAPHRASE, "new", user_id="ann@example.org")
    assert output["response"] == f"I recall: {FACT}"
    return output


@pytest.mark.services
async def test_a_paraphrase_recalls_a_fact_after_a_restart_on_a_local_model():
    await check_recall_after_a_restart(embeddings=EmbeddingOptions(local_embeddings="Xenova/all-MiniLM-L6-v2"))


async def test_embeddings_from_an_endpoint_are_used_and_charged(endpoint):
    output = await check_recall_after_a_restart()
    assert output["usage"]["by_role"]["embeddings"]["calls"] == 2
    assert endpoint.sent_to("/embeddings")[0].body["input"][0] == FACT


async def test_what_is_said_while_embeddings_are_down_is_not_lost(endpoint):
    graph, working = chat(settings=ONE_USER), endpoint.routes["/v1/embeddings"]
    endpoint.routes["/v1/embeddings"] = lambda _: Raw(500)
    output = await turn(graph, FACT, max_retries=0)
    assert (output["status"], output["worker_results"][-1]["status"]) == ("complete", "failed")
    endpoint.routes["/v1/embeddings"] = working
    assert FACT in (await turn(graph, PARAPHRASE, "new"))["response"]


async def test_a_change_of_embedding_model_loses_nothing(endpoint):
    store = InMemoryStore()
    await turn(chat(settings=ONE_USER, store=store), FACT)
    other = EmbeddingOptions(embedding_model="another", embedding_url=f"{endpoint.url}/v1")
    assert FACT in (await turn(chat(settings=ONE_USER, store=store, embeddings=other), PARAPHRASE, "new"))["response"]
    assert {item["embedded_by"] for item in await Memory(store, "default").items()} == {"another"}
    assert "sk-test" not in endpoint.sent_to("/embeddings")[-1].headers["authorization"]


async def test_a_folder_that_was_added_without_embeddings_is_recalled_before_they_are_made(endpoint, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for number in range(100, 500):
        (folder / f"{number}.md").write_text(f"The puppy in kennel {number} is brown.")
    await memory_folders.remember_folder(Memory(store := InMemoryStore(), "default"), folder, tmp_path / "home")
    graph = chat(scripted := model(), settings=ONE_USER, store=store)
    oldest = (await Memory(store, "default").items())[-1]
    await turn(graph, f"Who is in kennel {oldest['passages'][0]['text'].split()[4]}?")
    assert oldest["passages"][0]["text"] in note("findings", scripted.calls[-1].prompt)
    assert not (await Memory(store, "default").items())[-1]["vectors"]


async def test_default_embeddings_are_sent_only_their_own_conversations(endpoint, tmp_path, monkeypatch):
    (folder := tmp_path / "docs").mkdir()
    (folder / "will.md").write_text("The heir is Soot.")
    await memory_folders.remember_folder(memory := Memory(store := InMemoryStore(), "default"), folder, tmp_path)
    await memory.add("local", "turn", "Told to a local model", cut(Page("", "The user said", "My ailment is gout.")))
    named = EmbeddingOptions(embedding_model="default", embedding_url=f"{endpoint.url}/v1")
    monkeypatch.delenv("FANFOLD_EMBEDDING_MODEL")
    monkeypatch.setattr(Conversation, "embeddings", lambda _: configured_embeddings(named, chats_with_openai=True))
    graph, working = chat(scripted := model(), settings=ONE_USER, store=store), endpoint.routes["/v1/embeddings"]
    endpoint.routes["/v1/embeddings"] = lambda _: Raw(500)
    await turn(graph, FACT, max_retries=0)
    endpoint.routes["/v1/embeddings"] = working
    assert FACT in (await turn(graph, PARAPHRASE, "new"))["response"]
    (folder / "will.md").write_text("The heir is Ash.")
    uncallable = SimpleNamespace(name="default")
    await memory_folders.remember_folder(Memory(store, "default", uncallable, by_default=True), folder, tmp_path)
    await turn(graph, "Hello", "third")
    assert not any(word in str(endpoint.sent_to("/embeddings")) for word in ("Soot", "Ash", "gout"))
    assert "Biscuit" in str(endpoint.sent_to("/embeddings"))
    await turn(graph, "Who is the heir?", "fourth")
    assert "Ash" in note("findings", scripted.calls[-1].prompt)


async def test_with_no_embeddings_it_recalls_by_words_and_with_memory_off_not_at_all():
    graph = chat(settings=ONE_USER)
    await turn(graph, "My cat is called Soot.", memory_mode=False)
    await turn(graph, FACT)
    assert FACT in (await turn(graph, "What is my puppy called?", "second"))["response"]
    assert (await turn(graph, "What is my puppy called?", "third", memory_mode=False))["response"] == "Noted."
    assert "Soot" not in str(await Memory(graph.store, "default").items())


async def test_with_no_user_named_memory_stays_within_its_thread():
    graph = chat(scripted := model())
    await turn(graph, "My kitten is called Soot.", "stored earlier", user_id="default")
    for words in (FACT, *OTHER_FACTS):
        await turn(graph, words, "ann's", kept_messages=2)
    for name, context in [("bob's", {}), ("default", {}), ("other", {"user_id": "ann's"}), ("more", ONE_USER)]:
        await turn(graph, "What is my puppy called?", name, **context)
        assert "Biscuit" not in scripted.calls[-1].prompt
        assert ("Soot" in scripted.calls[-1].prompt) == (context == ONE_USER)
    assert FACT in (await turn(graph, "What is my puppy called?", "ann's", kept_messages=2))["response"]


async def test_with_neither_user_nor_thread_callers_who_begin_alike_share_no_memory():
    graph = chat(scripted := model(), checkpointer=None)
    opening = [{"role": "user", "id": "1", "content": "Hello"}, {"role": "assistant", "id": "2", "content": "Noted."}]
    for words in (FACT, "What is my puppy called?"):
        await graph.ainvoke({"messages": [*opening, {"role": "user", "id": "3", "content": words}]})
    assert "Biscuit" not in scripted.calls[-1].prompt


async def test_a_folder_of_many_files_takes_few_requests_and_few_transactions(endpoint, tmp_path, monkeypatch):
    (folder := tmp_path / "docs").mkdir()
    for number in range(300):
        (folder / f"{number}.md").write_text(f"The puppy in kennel {number} is brown.")
    transactions, run = [], AsyncSqliteStore.abatch
    monkeypatch.setattr(AsyncSqliteStore, "abatch", lambda store, ops: transactions.append(ops) or run(store, ops))
    assert await asyncio.to_thread(main, ["memory", "add", str(folder)]) == 0
    assert max(len(transactions), len(endpoint.sent_to("/embeddings"))) < 20
    async with open_storage(Operator.load()) as storage:
        assert [bool(item["vectors"]) for item in await Memory(storage.store, "default").items()] == [True] * 300


async def test_the_authenticated_user_wins_over_the_context():
    graph = chat()
    await turn(graph, FACT, user_id="ann")
    config = {
        "configurable": {
            **thread("bob's")["configurable"],
            "user_id": "ann",
            "langgraph_auth_user": SimpleNamespace(identity="bob"),
        }
    }
    output = await graph.ainvoke(says("What is my puppy called?"), config, context={"user_id": "ann"})
    assert output["response"] == "Noted."
    assert len(await Memory(graph.store, "bob").items()) == 1


async def test_documents_are_remembered_in_a_conversation_and_cited_later(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "ferry.md").write_text("The ferry is painted green.")
    scripted = model(primary=lambda prompt: note("tool_results", prompt) or tool_call("remember_documents"))
    graph = chat(scripted, settings=ONE_USER, sources=[Folder(folder)])
    assert "'added': 1" in (await turn(graph, "Remember my documents"))["response"]
    scripted.script["primary"] = primary
    output = await turn(graph, "What colour is the ferry?", "later")
    assert output["response"].startswith("The ferry is painted green. [1]")
    assert output["sources"][0]["url"] == (folder / "ferry.md").as_uri()


async def test_a_folder_over_the_limit_is_refused_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(memory_folders, "MOST_PASSAGES", 2)
    (folder := tmp_path / "docs").mkdir()
    (folder / "long.txt").write_text("The ferry is painted green. " * 200)
    memory = Memory(InMemoryStore(), "ann")
    with pytest.raises(UsageError, match="limit of 2 passages"):
        await memory_folders.remember_folder(memory, folder, tmp_path / "home")
    assert await memory.items() == []
