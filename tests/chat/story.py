"""An assistant for the invented island, who answers by reading the chat prompts."""

import asyncio
import json
import re

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from fanfold.graphs import create_chat_graph
from tests.support import story

HELPERS = {"<running_summary>": "A summary.", "<request>": "1. Look. 2. Tell.", "<problem>": "It is 42."}


def note(name, prompt):
    found = re.findall(f"<{name}>\n(.*?)\n</{name}>", prompt, re.DOTALL)
    return found[-1] if found else ""


def calls(name, **arguments):
    return json.dumps({"tool_calls": [{"name": name, "arguments": arguments}]})


def primary(prompt):
    """Starts research on "Research: …", cancels on "Cancel", and otherwise answers from findings or memory."""
    words = prompt.splitlines()[-1]
    if results := note("tool_results", prompt):
        return "I have started on it." if "Accepted" in results else f"Tool said: {results}"
    if words.startswith("Research: "):
        return calls("start_research", question=words.removeprefix("Research: "))
    if words == "Cancel":
        return calls("cancel_research", task_id=re.search(r"Task (\w+)", note("research_tasks", prompt))[1])
    attached = re.findall(r"\[(F\d+)\][^\[]*?([^\n\[\]]*\.)\s*(?=\[|\Z)", note("attachments", prompt))
    found = re.findall(r"^\[(F\d+)\] (.*?\.) \(", note("findings", prompt), re.MULTILINE)
    for number, statement in [*attached, *found]:
        if any(topic in words and topic in statement for topic in story.TOPICS):
            return f"{statement.strip()} [{number}]"
    if words.endswith("?") and (recalled := note("recalled", prompt)):
        return f"I recall: {recalled.splitlines()[0].partition(': ')[2]}"
    return "Noted."


def reply(prompt):
    """The reply of a chat role, or None if the prompt is another graph's."""
    if "assistant in a conversation" in prompt:
        return primary(prompt)
    return next((text for tag, text in HELPERS.items() if tag in prompt), None)


def model(**script):
    helpers = dict(zip(("summarizer", "planner", "reasoner"), HELPERS.values(), strict=True))
    return story.model(**{"primary": primary, **helpers, **script})


def chat(scripted=None, **options):
    kept = {"checkpointer": InMemorySaver(), "store": InMemoryStore(), "sources": [story.source()]}
    return create_chat_graph(scripted or model(), **{**kept, **options})


class Held:
    """A reply that waits until the test lets it go."""

    def __init__(self, reply):
        self.reply, self.reached, self.released = reply, asyncio.Event(), asyncio.Event()

    async def __call__(self, prompt):
        self.reached.set()
        await self.released.wait()
        return self.reply(prompt) if callable(self.reply) else self.reply


def thread(name="talk"):
    return {"configurable": {"thread_id": name}}


def says(text):
    return {"messages": [{"role": "user", "content": text}]}


async def turn(graph, text, name="talk", **context):
    return await graph.ainvoke(says(text), thread(name), context=context)


def workers(output):
    return sorted(result["worker_type"] for result in output["worker_results"])
