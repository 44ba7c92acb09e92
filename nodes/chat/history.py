"""The part of the conversation that a prompt shows word for word."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from langchain_core.messages import AnyMessage

from ...runtime.text import clean, estimate_tokens
from ..earlier_turns import NUMBERED_MARKS
from ..request import MOST_CHARACTERS
from .state import ChatState

_WITHHELD = "(This answer is left out: it cites a domain that may no longer be read.)"
_OVERHEAD_TOKENS = 4
_LEAST_LONG_TOKENS = 250
# The most that someone is taken to type in one message.
_TYPED_TOKENS, _TYPED_LINES, _TYPED_FIGURES = 500, 4, 8
_LINE, _FIGURE = re.compile(r"\S.*"), re.compile(r"\d+(?:[.:/-]\d+)*")


class Said(NamedTuple):
    id: str
    by_user: bool
    text: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + _OVERHEAD_TOKENS

    @property
    def is_paste(self) -> bool:
        """Material to work on, such as a table, a list, code or a document. No summary can stand in for it."""
        return self.by_user and (
            self.tokens > _TYPED_TOKENS
            or len(_LINE.findall(self.text)) > _TYPED_LINES
            or len(_FIGURE.findall(self.text)) > _TYPED_FIGURES
        )


def clip(text: str, tokens: float) -> str:
    if (size := estimate_tokens(text)) <= tokens:
        return text
    return clip(text[: int(len(text) * tokens / size * 0.95)] + "…", tokens) if tokens >= 3 else ""


def percent(part: int, whole: int) -> int:
    """Rounded down, so that only the whole is 100."""
    return part * 100 // whole if whole else 100


def request_message(state: ChatState) -> AnyMessage:
    return next(message for message in reversed(state["messages"]) if message.id == state["turn"]["request_id"])


def request_of(state: ChatState) -> str:
    """The user's latest words."""
    return clean(request_message(state).text).strip()


def turn_key(request: AnyMessage) -> str:
    """A turn's key in memory. The id is not enough, as a client may number each conversation's messages from 1."""
    return f"{request.id} {request.text}"


def folded_count(state: ChatState) -> int:
    """How many of the first messages the summary stands in for."""
    through = state["summary"]["through"] if "summary" in state else None
    return next((place for place, message in enumerate(state["messages"], 1) if message.id == through), 0)


def unfolded(state: ChatState, request_id: str | None, admits: Callable[[str], bool]) -> list[Said]:
    """What was said since the summary, apart from the request. Tool calls and failed turns are never replayed."""
    messages = _accepted(state["messages"][folded_count(state) :])
    return [said for message in messages if message.id != request_id and (said := _said(message, admits))]


def folded_pastes(state: ChatState) -> list[Said]:
    folded = _accepted(state["messages"][: folded_count(state)])
    told = (Said(str(message.id), True, clean(message.text).strip()) for message in folded if message.type == "human")
    return [said for said in told if said.is_paste]


def instructions_of(state: ChatState) -> str:
    """The caller's system messages, each once, since some callers send them with every turn."""
    return "\n\n".join(dict.fromkeys(clean(message.text) for message in state["messages"] if message.type == "system"))


def newest(history: Sequence[Said], allowance: int, count: int, share: float = 1) -> list[Said]:
    """The end of the history that a share of the allowance covers. What makes a message long is not counted."""
    kept: list[Said] = []
    left = allowance * share
    for said in reversed(history[-count:]):
        if (left := left - min(said.tokens, _long(allowance))) < 0:
            break
        kept.append(said)
    return kept[::-1]


def fitted(history: Sequence[Said], allowance: int, count: int, room: float) -> list[Said]:
    """The newest messages, and the pastes before them. They are cut only where `room` runs out.

    Each gets its opening first, so that one long message cannot push out the rest.
    """
    recent = newest(history, allowance, count)
    older = history[: len(history) - len(recent)]
    wanted = [*(said for said in older if said.is_paste), *recent]
    sizes = [0.0] * len(wanted)
    for users, others in ((_long(allowance), _long(allowance)), (math.inf, _long(allowance)), (math.inf, math.inf)):
        for place, said in reversed(list(enumerate(wanted))):
            more = min(min(said.tokens, users if said.by_user else others) - sizes[place], room)
            sizes[place] += more
            room -= more
    texts = (clip(said.text, size - _OVERHEAD_TOKENS) for said, size in zip(wanted, sizes, strict=True))
    return [said._replace(text=text) for said, text in zip(wanted, texts, strict=True) if text]


def _accepted(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """A message that was refused for its length stays on the thread, with no reply."""
    answered = {message.id for message, after in pairwise(messages) if after.type == "ai"}
    return [one for one in messages if one.type != "human" or len(one.text) <= MOST_CHARACTERS or one.id in answered]


def _long(allowance: int) -> int:
    return max(allowance // 4, _LEAST_LONG_TOKENS)


def _said(message: AnyMessage, admits: Callable[[str], bool]) -> Said | None:
    details = message.response_metadata
    if message.type not in ("human", "ai") or (details.get("status") == "failed" and "task_id" not in details):
        return None
    text = clean(message.text).strip()
    if sources := details.get("sources"):
        if not all(admits(source["url"]) for source in sources):
            return Said(str(message.id), False, _WITHHELD)
        text = NUMBERED_MARKS.sub("", text.rpartition("\n\n## ")[0] or text)
    return Said(str(message.id), message.type == "human", text) if text else None
