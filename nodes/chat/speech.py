"""Streaming the reply. Text is held back from the point where it may be a tool call, or need checking."""

import re

from langchain_core.messages import AIMessage, AIMessageChunk
from langgraph.graph.message import push_message

from ...runtime.events import Drafted, emit
from ...runtime.text import paragraphs
from .tool_calls import CALL_IN_TEXT

CITES_A_FINDING = re.compile(r"[\[【]\s*F\d")
# How a tool call or a mark begins, too near the end to tell yet.
_UNDECIDED = re.compile(r"[`{<\[【].{0,40}\Z", re.DOTALL)
# A client would load an image, or show a link, before code had checked it.
_MAY_LEAD_AWAY = re.compile(r"!?\[|<|\w+://|www\.|[!-~]+\Z", re.IGNORECASE)


class Speech:
    """Sends text to the `messages` stream, and as `drafted` events to the `custom` one."""

    def __init__(self, run_id: str, shown: str) -> None:
        self.message_id, self.shown = f"answer-{run_id}", shown

    def draft(self, before: str, text: str, *, after_research: bool) -> None:
        """`text` is this call's reply so far, and `before` what the turn's earlier calls said."""
        patterns = (CALL_IN_TEXT, CITES_A_FINDING, _UNDECIDED, *([_MAY_LEAD_AWAY] if after_research else []))
        # What was shown has been searched already, unless a retry has started the text over.
        start = max(len(self.shown) - len(before) - 2, 0) if paragraphs(before, text).startswith(self.shown) else 0
        end = min((held.start() for pattern in patterns if (held := pattern.search(text, start))), default=len(text))
        if not self.shown.startswith(safe := paragraphs(before, text[:end].strip())):
            self.say(safe)

    def say(self, text: str) -> None:
        """Sends what is new. If `text` does not continue what was shown, it is sent whole, to take its place."""
        continues = text.startswith(self.shown)
        offset = len(self.shown) if continues else 0
        if more := text[offset:]:
            push_message((AIMessageChunk if continues else AIMessage)(content=more, id=self.message_id), state_key=None)
            emit(Drafted(type="drafted", role="primary", offset=offset, text=more))
            self.shown = text
