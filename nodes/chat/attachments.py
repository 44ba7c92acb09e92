"""The documents that the user has attached in a conversation, and the passages of them that a turn is shown."""

from collections.abc import Sequence

from ...evidence.passages import Passage, cut_page
from ...evidence.ranking import rank_passages
from ...llm.prompts import within
from ...tools.sources.attached import Attached, AttachedFiles, Attachment, read_attachments
from .state import ChatState

# The rest of the allowance for findings is left to research, and to the lines that name each passage.
_SHARE_OF_FINDINGS = 0.7


def newly_attached(state: ChatState) -> Attached:
    """A thread has read its earlier messages. A caller who sends the history each time has no such thread."""
    is_first = "turn" not in state
    return read_attachments(state["messages"] if is_first else state["messages"][-1:], state.get("attachments", []))


def best_passages(documents: Sequence[Attachment], state: ChatState, findings_tokens: int) -> list[Passage]:
    """Those that match the request best or open a document, in the order in which they stand."""
    pages = [cut_page(page) for page in AttachedFiles(documents).pages]
    *earlier, request = (message.text for message in state["messages"] if message.type == "human")
    ranked = rank_passages(pages, [0] * len(pages), request, " ".join(earlier[-1:]))
    passages = (page.passage(place) for _, page, place in ranked)
    chosen = within(findings_tokens * _SHARE_OF_FINDINGS, ((passage, passage["text"]) for passage in passages))
    return sorted(chosen, key=lambda passage: (passage["url"], passage["index"]))
