"""What an application sends: its own history and instructions, several users, and settings that change."""

import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

from fanfold.graphs import Orchestrator, create_chat_graph
from fanfold.runtime.errors import UsageError
from tests.chat.story import Held, chat, model, primary, says, thread, turn
from tests.support import story

RESEARCH = f"Research: {story.QUESTION}"


async def test_system_messages_are_followed_and_outlast_the_summary():
    graph = chat(scripted := model())
    for number in range(12):
        system = [("system", "Be brief."), *[("system", "Talk like a pirate.")] * (number == 0)]
        given = {"messages": [*system, ("user", f"Hello {number}")]}
        output = await graph.ainvoke(given, thread(), context={"kept_messages": 4})
    prompt = scripted.prompts("primary")[-1]
    assert (prompt.count("Be brief."), prompt.count("Talk like a pirate.")) == (1, 1)
    assert len(output["messages"]) < 12


@pytest.mark.parametrize("other", ["bob", None])
async def test_a_thread_does_not_change_users(other):
    graph = chat(scripted := model())
    await turn(graph, "My puppy is called Biscuit.", user_id="ann")
    with pytest.raises(UsageError, match="another user's"):
        await turn(graph, "What is my puppy called?", user_id=other)
    assert len(scripted.calls) == 1


async def test_with_no_thread_conversations_that_number_their_messages_alike_stay_apart():
    graph = chat(model(lead=Held(story.lead)), checkpointer=None, store=None)
    assert (await graph.ainvoke({"messages": [{"role": "user", "id": "1", "content": RESEARCH}]}))["tasks"]
    assert not (await graph.ainvoke({"messages": [{"role": "user", "id": "1", "content": "Hello"}]}))["tasks"]
    await Orchestrator(graph).aclose()


@pytest.mark.parametrize("as_dicts", [False, True])
async def test_with_no_thread_or_user_research_follows_only_the_reply_that_started_it(as_dicts):
    graph = chat(model(lead=Held(story.lead)), checkpointer=None, store=None)

    async def after(history, words):
        sent = [message.model_dump() if as_dicts else message for message in history]
        return await graph.ainvoke({"messages": [*sent, {"role": "user", "id": str(len(sent) + 1), "content": words}]})

    opening = (await after([], "Hello"))["messages"]
    own = await after(opening, RESEARCH)
    assert (await after(own["messages"], "Thanks"))["tasks"]
    assert not (await after([], "Hello"))["tasks"]
    assert not (await after(opening, "Thanks"))["tasks"]
    await Orchestrator(graph).aclose()


async def test_a_caller_who_keeps_the_history_as_text_gets_a_report_once():
    graph = chat(checkpointer=None, store=None)
    await turn(graph, RESEARCH)
    [report] = await Orchestrator(graph).collect(thread_id="talk", wait=True)
    assert report in [message.text for message in (await turn(graph, "Hello"))["messages"]]
    output = await graph.ainvoke({"messages": [("assistant", report), *says("Thanks")["messages"]]}, thread())
    assert [message.text for message in output["messages"]] == [report, "Thanks", "Noted."]


@pytest.mark.parametrize("name", ["talk", "another"])
async def test_a_domain_blocked_later_reaches_no_prompt_from_history_findings_or_memory(name):
    graph = chat(scripted := model(), settings={"user_id": "ann"})
    await turn(graph, RESEARCH)
    await Orchestrator(graph).collect(thread_id="talk", wait=True)
    assert "310" in (await turn(graph, "How many does the ferry take?", name))["response"]
    scripted.calls.clear()
    await turn(graph, "Plan for the ferry and its passengers", name, blocked_domains=["ferry.example"])
    assert scripted.calls
    assert not any("310 passengers" in call.prompt for call in scripted.calls)


async def test_small_talk_in_a_cited_reply_is_not_marked_but_a_claim_is():
    graph = chat(scripted := model())
    await turn(graph, RESEARCH)
    await Orchestrator(graph).collect(thread_id="talk", wait=True)
    rest = "Enjoy the trip, Ann! You pay 12 crowns. Dogs are banned."
    scripted.script["primary"] = lambda prompt: f"{primary(prompt)} {rest}"
    scripted.script["citation"] = {"supported": [1], "advice": [2, 3], "unsourced": [4]}
    response = (await turn(graph, "How many does the ferry take?"))["response"]
    assert "[1] Enjoy the trip, Ann! You pay 12 crowns. [unsourced] Dogs are banned. [unsourced]" in response


async def test_a_finding_that_is_retold_wrongly_with_no_mark_is_flagged():
    graph = chat(scripted := model())
    await turn(graph, RESEARCH)
    await Orchestrator(graph).collect(thread_id="talk", wait=True)
    scripted.script["primary"] = lambda _: story.FACTS["ferry"].replace("310", "450")
    scripted.script["citation"] = {"supported": [1]}
    (claim,) = (await turn(graph, "How many does the ferry take?"))["claims"]
    assert ("450" in claim["text"], claim["verdict"]) == (True, "weak")


async def test_a_model_given_in_code_outranks_one_named_in_the_environment(provider, monkeypatch):
    for name in ("FANFOLD_MODEL", "FANFOLD_PRIMARY_MODEL", "FANFOLD_LEAD_MODEL"):
        monkeypatch.setenv(name, "elsewhere")
    orchestrator = Orchestrator(chat(scripted := model()))
    await orchestrator.orchestrate(RESEARCH)
    assert await orchestrator.collect(wait=True)
    assert scripted.prompts("lead")
    assert provider.prompts == []


@pytest.mark.parametrize("sync", [False, True])
async def test_a_parent_may_keep_the_user_in_its_state(sync):
    class State(MessagesState):
        user_id: str

    builder = StateGraph(State).add_node("chat", create_chat_graph(scripted := model())).set_entry_point("chat")
    parent, recalled = builder.compile(InMemorySaver(), store=InMemoryStore()), []
    for number, (user, words) in enumerate(
        [("ann", "My puppy is Biscuit."), ("bob", "My puppy?"), ("ann", "My puppy?")]
    ):
        given = {"messages": [("user", words)], "user_id": user}, {"configurable": {"thread_id": str(number)}}
        await (asyncio.to_thread(parent.invoke, *given) if sync else parent.ainvoke(*given))
        recalled.append("Biscuit" in scripted.prompts("primary")[-1])
    assert recalled[1:] == [False, True]
