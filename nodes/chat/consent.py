"""Keeping what the primary agent has read in the user's files or other conversations out of a research question.

Code cannot tell which of a model's words came from a file, since it may reword or translate them. So from the time that
the agent is shown one, a question goes out only in words that the user has said, or has been shown and said yes to.
Turns are recalled far too often for that rule, so of those only the words that the user said there are held.
"""

import asyncio
import re
from collections.abc import Sequence

from ...evidence.findings import Finding
from ...evidence.markdown import escape_text
from ...evidence.text.words import content_terms
from ...runtime.meter import Meter
from ...runtime.text import one_line
from ...tools import Folder
from ...tools.memory.cached_store import Item
from ...tools.memory.memory import digest
from ...tools.sources.attached import url_of
from ...tools.sources.configured import configured_sources
from ...tools.sources.results import ATTACHMENT_SCHEME
from .conversation import Conversation
from .evidence import recalled
from .state import ChatState

# The title in memory of the user's side of a turn.
THE_USER_SAID = "The user said"
# The title in memory of a reply that may retell a file, so that recalling it counts as being shown one.
SAID_AFTER_FILES = "You said, having read the user's files,"

_ASK = (
    "This question may repeat something from your files, so it has not been sent out. "
    "To have it researched, reply “{detail}”: {subject}"
)
_ASK_AFTER_RECALL = (
    "This question may repeat something from another conversation, so it has not been sent out. "
    "To have it researched, reply “{detail}”: {subject}"
)
_YES = "yes"
_FILE_URL = re.compile(r"file:///\S+")
# As long as a key, and too long to be a term.
_LONG_WORD = re.compile(r"[0-9A-Za-z]{64,}")


async def note_files_shown(state: ChatState, conversation: Conversation, findings: Sequence[Finding]) -> None:
    """Files that research itself searches beside outside sources do not count: the operator asked for both."""
    urls = {passage["url"] for finding in findings for passage in finding["passages"]}
    urls |= {url for message in state["messages"] if message.type == "ai" for url in _FILE_URL.findall(message.text)}
    files = {url for url in urls if url.startswith(("file:", ATTACHMENT_SCHEME))}
    if files and _reaches_outside(state, conversation):
        files -= set(map(url_of, state.get("attachments", ())))
        for folder in conversation.resources.folders:
            files = {url for url in files if not await folder.covers(url)}
    if files or any(passage["title"] == SAID_AFTER_FILES for passage in recalled(state)):
        await conversation.tasks.mark_shown_files()


async def note_recalled(state: ChatState, conversation: Conversation) -> None:
    """The agent may repeat a recalled word turns later. With no user named, memory has no other conversation."""
    if conversation.named_user and (texts := [passage["text"] for passage in recalled(state) if not passage["url"]]):
        await conversation.tasks.mark_recalled(set(map(_trace, _terms("\n".join(texts)))))


async def words_needing_consent(question: str, state: ChatState, conversation: Conversation) -> list[str]:
    if not _reaches_outside(state, conversation):
        return []
    agreed = _terms(_agreed_text(state))
    if await conversation.tasks.was_shown_files():
        return [word for word in question.split() if not _terms(word) <= agreed]
    traces = await conversation.tasks.recalled()
    if not (unsaid := frozenset(term for term in _terms(question) - agreed if _trace(term) in traces)):
        return []
    items = await (await conversation.memory(Meter())).items()
    private = unsaid & await asyncio.to_thread(_said_only_elsewhere, items, digest(conversation.thread_id))
    return [word for word in question.split() if _terms(word) & private]


async def ask_for_consent(question: str, request: str, conversation: Conversation) -> str:
    words = _ASK if await conversation.tasks.was_shown_files() else _ASK_AFTER_RECALL
    return "> " + conversation.phrase(words, request, detail=_YES, subject=escape_text(one_line(question)))


def _said_only_elsewhere(items: Sequence[Item], here: str) -> frozenset[str]:
    """Only the user's side of a turn can tell: a reply's other words are the model's own."""
    ours: list[str] = []
    others: list[str] = []
    for item in items:
        said = (one["text"] for one in item["passages"] if one["title"] == THE_USER_SAID and not one["url"])
        (ours if item.get("said_in") == here else others).extend(said)
    return _terms("\n".join(others)) - _terms("\n".join(ours))


def _trace(term: str) -> str:
    """The conversation's record keeps no text of a turn, which may be forgotten later."""
    return digest(term, 5)


def _reaches_outside(state: ChatState, conversation: Conversation) -> bool:
    resources, operator = conversation.resources, conversation.resources.operator
    sources = configured_sources(operator, resources.given_sources, has_attachments=bool(state.get("attachments")))
    return bool(resources.tools or operator.mcp_tools) or not all(isinstance(source, Folder) for source in sources)


def _agreed_text(state: ChatState) -> str:
    """The user's messages, and the held questions that the very next of them answered with a bare yes."""
    agreed: list[str] = []
    held: list[str] = []
    for message in state["messages"]:
        if message.type == "human":
            agreed += [message.text, *(held if message.text.strip().rstrip(".!").lower() == _YES else ())]
            held = []
        else:
            held += message.response_metadata.get("held", ())
    return "\n".join(agreed)


def _terms(text: str) -> frozenset[str]:
    return content_terms(text).union(_LONG_WORD.findall(text))
