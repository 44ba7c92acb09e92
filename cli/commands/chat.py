"""fanfold chat"""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.chat import NOT_IN_CHAT, ChatSettings, EmbeddingOptions
from ...runtime.settings.fields import load
from ...runtime.text import clean
from ..flags import SOURCE_OPTIONS, add_flags, given, print_json, source_options

if TYPE_CHECKING:
    from ...graphs.chat import ChatGraph
    from ...runtime.storage.runs import RunRecord, Storage

_SETTINGS = [name for name in ChatSettings.model_fields if name not in NOT_IN_CHAT]
_EMBEDDINGS = list(EmbeddingOptions.model_fields)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fanfold chat [--resume [RUN]] [--docs DIR]... [--web NAME] [--model NAME] [options]"
    parser.add_argument(
        "--resume", nargs="?", const="", metavar="RUN", help="Go on with a conversation: by default, the newest."
    )
    add_flags(parser, "sources", Operator, SOURCE_OPTIONS)
    add_flags(parser, "memory", EmbeddingOptions, _EMBEDDINGS)
    add_flags(parser, "settings", ChatSettings, _SETTINGS)


async def run(args: argparse.Namespace) -> int:
    from ...runtime.storage.runs import open_storage
    from ...tools.memory.memory import DEFAULT_USER
    from ..session import new_record, run_to_the_end

    user = load(ChatSettings, given(args, _SETTINGS)).user_id or DEFAULT_USER
    async with open_storage(Operator.load()) as storage:
        if args.resume is None:
            record = new_record("chat", "", {}, {"user_id": user}, source_options(args))
        else:
            record = await _earlier(args.resume, user, storage)
            record["options"] |= source_options(args) if given(args, SOURCE_OPTIONS) else {}
        record["settings"] |= given(args, _SETTINGS)
        record["options"] |= given(args, _EMBEDDINGS)
        return await run_to_the_end(record, storage, args)


async def talk(record: "RunRecord", storage: "Storage") -> int:
    from ..chat_session import ChatSession

    return await ChatSession(build(record, storage), record, storage).run()


def build(record: "RunRecord", storage: "Storage") -> "ChatGraph":
    from ...graphs.chat import create_chat_graph

    options = dict(record["options"])
    embeddings = load(EmbeddingOptions, {name: options.pop(name) for name in _EMBEDDINGS if name in options})
    return create_chat_graph(
        operator=Operator.load(**options), embeddings=embeddings, checkpointer=storage.checkpointer, store=storage.store
    )


def deliver(output: dict[str, Any], args: argparse.Namespace) -> int:
    if args.output:
        raise UsageError("A conversation is not a report. Export one of its tasks: `fanfold runs` lists them.")
    print_json(output)
    return 0


def describe(state: dict[str, Any]) -> Iterator[str]:
    if summary := state.get("summary"):
        yield f"\nSummary of the earlier part: {summary['text']}"
    for message in state.get("messages", []):
        yield f"\n{'> ' if message.type == 'human' else ''}{clean(message.text)}"


async def _earlier(run_id: str, user: str, storage: "Storage") -> "RunRecord":
    if run_id:
        return await storage.find(run_id, "chat")
    for record in await storage.runs():
        if record["graph"] == "chat" and record["settings"].get("user_id") == user:
            return record
    raise UsageError("There is no conversation to resume. Start one with `fanfold chat`.")
