"""The INDEXER's work: turns, finished research and folders of documents go into the user's memory."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...evidence.findings import Finding
from ...evidence.passages import Page, cut
from ...runtime.meter import Meter
from ...tools.memory.folders import remember_folder
from ...tools.memory.memory import digest
from .consent import SAID_AFTER_FILES, THE_USER_SAID
from .conversation import Conversation

_REPLY_PASSAGES = 4


async def index_turn(conversation: Conversation, key: str, request: str, reply: str, meter: Meter) -> dict[str, Any]:
    told = await asyncio.to_thread(cut, Page("", THE_USER_SAID, request))
    title = SAID_AFTER_FILES if await conversation.tasks.was_shown_files() else "You said"
    passages = [*told, *cut(Page("", title, reply))[:_REPLY_PASSAGES]]
    memory = await conversation.memory(meter)
    await memory.add(key, "turn", request, passages, said_in=digest(conversation.thread_id))
    return {"passages": len(passages)}


async def index_research(
    conversation: Conversation, key: str, question: str, findings: Sequence[Finding], meter: Meter
) -> dict[str, Any]:
    """It keeps the sources' own words, so that what is recalled can be cited."""
    passages = {(one["url"], one["text"]): one for finding in findings for one in finding["passages"]}
    await (await conversation.memory(meter)).add(key, "research", question, list(passages.values()))
    return {"passages": len(passages)}


async def index_folders(conversation: Conversation, meter: Meter) -> dict[str, Any]:
    memory, home = await conversation.memory(meter), conversation.resources.operator.home
    return {"folders": [await remember_folder(memory, folder, home) for folder in folders_of(conversation)]}


def folders_of(conversation: Conversation) -> list[Path]:
    """Only the operator's: neither a user nor a model can name a path."""
    return [folder.path for folder in conversation.resources.folders]
