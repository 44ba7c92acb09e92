"""Putting a folder of documents into memory, and keeping up with its edits and deletions."""

import asyncio
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...evidence.passages import Passage, cut
from ...runtime.errors import UsageError
from ..sources.folder import url_prefix
from .cached_store import Item
from .memory import Memory, digest, new_item

MOST_PASSAGES = 20_000


async def remember_folder(memory: Memory, folder: Path, home: Path) -> dict[str, Any]:
    """Returns how many documents were `added`, `unchanged` and `removed`, and which are `unreadable`."""
    root = await asyncio.to_thread(lambda: folder.expanduser().resolve())
    prefix = url_prefix(root)
    known = {
        item["id"]: item
        for item in await memory.items()
        if item["kind"] == "document" and item["passages"][0]["url"].startswith(prefix)
    }
    if known and not await asyncio.to_thread(root.is_dir):
        remedy = f"To forget them: fanfold memory forget --matching {shlex.quote(unquote(prefix))}"
        raise UsageError(f"{folder} is not a folder now, but its documents are still remembered. {remedy}")
    documents, unreadable = await asyncio.to_thread(_read, root, home)
    changed = [url for url, passages in documents.items() if not _is_kept(known.get(digest(url)), passages, memory)]
    gone = known.keys() - set(map(digest, documents))
    await memory.forget(gone)
    await memory.add_all([new_item(url, "document", documents[url][0]["title"], documents[url]) for url in changed])
    unchanged = len(documents) - len(changed)
    return {"added": len(changed), "unchanged": unchanged, "removed": len(gone), "unreadable": unreadable}


def _is_kept(item: Item | None, passages: list[Passage], memory: Memory) -> bool:
    """One that was remembered for local models alone is added anew when it is asked for without that limit."""
    if not item or (item.get("local") and not memory.local):
        return False
    return [one["text"] for one in item["passages"]] == [one["text"] for one in passages]


def _read(root: Path, home: Path) -> tuple[dict[str, list[Passage]], list[str]]:
    from ..documents import FolderIndex, list_files

    paths, index = list_files(root), FolderIndex(root, home / "indexes")
    documents: dict[str, list[Passage]] = {}
    count = 0
    for path in paths:
        if (document := index.get(path)) and (passages := cut(document)):
            documents[path.as_uri()] = passages
            if (count := count + len(passages)) > MOST_PASSAGES:
                remedy = "Name a subfolder, or let research search it with --docs."
                raise UsageError(f"{root} is over memory's limit of {MOST_PASSAGES:,} passages. {remedy}")
    return documents, [f"{path}: {cause}" for path, cause in index.snapshot().problems]
