"""What the tests of faults share: running the graph, and a provider that misbehaves on cue."""

import json
from typing import NamedTuple

from fanfold.cli.main import main
from fanfold.graphs import create_research_graph
from fanfold.tools import Page
from tests.support import story
from tests.support.story import FACTS, QUESTION

THREAD = {"configurable": {"thread_id": "1"}}


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_command(capsys, *arguments):
    code = main(list(map(str, arguments)))
    return Ran(code, *capsys.readouterr())


def research(model=None, question=QUESTION, **context):
    """The output, with the run's notices under "notices"."""
    chunks = create_research_graph(model).stream(
        {"question": question}, context=context, stream_mode=["custom", "values"]
    )
    notices, output = [], {}
    for mode, chunk in chunks:
        if mode == "values":
            output = chunk
        elif chunk["type"] == "notice":
            notices.append(chunk["text"])
    return {**output, "notices": "\n".join(notices)}


def part_of(request):
    """Which part the model is asked to play: "plan", "subagent", "report" or "citation"."""
    if (role := story.role_of(request.prompt)) != "lead":
        return role
    return "report" if "Researched:" in request.prompt else "plan"


def sent(provider, part):
    return [request for request in provider.sent_to("/completions") if part_of(request) == part]


def usual(request, topics=("ferry",)):
    part = part_of(request)
    if part == "plan":
        return json.dumps(story.plan(*topics))
    return story.report_all(request.prompt) if part == "report" else story.reply(request.prompt)


def play(provider, topics=("ferry",), **parts):
    """One round on `topics`. A part is a reply, a function of the request, or a list of those to start with.

    Where that gives None or runs out, the model answers as usual.
    """

    def chat(request):
        reply = parts.get(part_of(request))
        if isinstance(reply, list):
            reply = reply.pop(0) if reply else None
        reply = reply(request) if callable(reply) else reply
        return usual(request, topics) if reply is None else reply

    provider.chat = chat


def long_page(topic, days=400):
    log = " ".join(
        f"On day {day} the {topic} was visited by {day * 3} people from the mainland." for day in range(days)
    )
    return Page(f"https://{topic}.example/log", f"{topic.title()} log", log)


def assert_answered(result, status="complete"):
    assert result["status"] == status, result["gaps"]
    assert f"{FACTS['ferry']} [" in result["report"]
