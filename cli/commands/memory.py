"""fanfold memory"""

import argparse
import sys
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.chat import ChatSettings, EmbeddingOptions
from ...runtime.settings.fields import load
from ...runtime.text import one_line
from ..flags import add_flags, add_json_flag, folder, given, print_json

if TYPE_CHECKING:
    from ...runtime.storage.runs import Storage
    from ...tools.memory.cached_store import Item
    from ...tools.memory.memory import Memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="list", matching=None)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    listing = actions.add_parser("list", help="List what is remembered, newest first. This is the default.")
    forget = actions.add_parser("forget", help="Forget some of it, or all.")
    which = forget.add_mutually_exclusive_group(required=True)
    which.add_argument("ids", nargs="*", default=[], metavar="ID")
    which.add_argument("--all", action="store_true", help="Everything that is remembered for this user.")
    add = actions.add_parser("add", help="Remember a folder of documents, or catch up with its changes.")
    add.add_argument("folder", type=folder, metavar="DIR")
    add_flags(add, "embeddings", EmbeddingOptions, EmbeddingOptions.model_fields)
    for group in (listing, which):
        group.add_argument("--matching", metavar="TEXT", help="Text in any case, or the start of a source's URL.")
    add_json_flag(parser)
    listing.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="Print JSON.")
    for each in (parser, listing, forget, add):
        add_flags(each, "user", ChatSettings, ["user_id"])


async def run(args: argparse.Namespace) -> int:
    from ...llm.embeddings import Embedder, configured_embeddings
    from ...runtime.meter import Meter
    from ...runtime.storage.runs import open_storage
    from ...tools.memory.folders import remember_folder
    from ...tools.memory.memory import DEFAULT_USER, Memory

    settings, operator = load(ChatSettings, given(args, ["user_id"])), Operator.load()
    user = settings.user_id or DEFAULT_USER
    async with open_storage(operator) as storage:
        if args.action == "forget":
            await _forget(storage, user, args)
            return 0
        if args.action != "add":
            await _list(Memory(storage.store, user), args)
            return 0
        options = load(EmbeddingOptions, given(args, EmbeddingOptions.model_fields))
        model = await configured_embeddings(options, chats_with_openai=False)
        memory = Memory(storage.store, user, model and Embedder(model, settings, operator, Meter()))
        outcome = await remember_folder(memory, args.folder, operator.home)
    for problem in outcome["unreadable"]:
        print(f"Not read: {one_line(problem)}", file=sys.stderr)
    print("Documents: {added} added, {unchanged} unchanged, {removed} removed.".format(**outcome))
    return 0


async def _list(memory: "Memory", args: argparse.Namespace) -> None:
    items = _matching(await memory.items(), args.matching)
    if args.json:
        keys = ("id", "kind", "created", "title")
        print_json([{**{key: item[key] for key in keys}, "text": _text(item)} for item in items])
        return
    for item in items:
        created = datetime.fromisoformat(item["created"]).astimezone()
        print(f"{item['id']}  {created:%Y-%m-%d %H:%M}  {item['kind']:8}  {one_line(item['title'], 100)}")
    if not items:
        print("Nothing matches." if args.matching else "Nothing is remembered yet. `fanfold chat` adds to memory.")


async def _forget(storage: "Storage", user: str, args: argparse.Namespace) -> None:
    from ...tools.memory.memory import Memory
    from ..forgetting import forget

    if args.matching is not None and not args.matching.strip():
        raise UsageError("--matching needs some text. To forget everything, use --all.")
    known = {item["id"]: item for item in _matching(await Memory(storage.store, user).items(), args.matching)}
    if unknown := set(args.ids) - set(known):
        raise UsageError(f"There is no memory {min(unknown)!r}, so nothing was forgotten. `fanfold memory` lists them.")
    items = [known[item_id] for item_id in set(args.ids) or known]
    holders = await forget(storage, user, items, from_any=args.all)
    print(f"Forgot {len(items)}.")
    if holders:
        print("The text is still in the conversations that it came from. To delete those:")
        print("  fanfold runs delete", *holders)
    if any(item["kind"] == "document" for item in items):
        print("The documents' text is still in their search index. To delete the indexes:")
        print("  fanfold runs delete --indexes")


def _matching(items: list["Item"], text: str | None) -> list["Item"]:
    def matches(item: "Item", text: str) -> bool:
        is_under = "://" in text and any(unquote(passage["url"]).startswith(text) for passage in item["passages"])
        return is_under or text.casefold() in f"{item['title']}\n{_text(item)}".casefold()

    return [item for item in items if not text or matches(item, text)]


def _text(item: "Item") -> str:
    return "\n".join(passage["text"] for passage in item["passages"])
