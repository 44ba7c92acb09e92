"""What was said before a request, so that "And its maximum?" can be understood."""

import re
from collections.abc import Sequence

from langchain_core.messages import AnyMessage
from typing_extensions import TypedDict

from ..llm.prompts import as_data
from ..runtime.text import one_line
from ..tools import Scope
from ..tools.sources.results import urls_in

# The numbers of a finished answer's marks mean nothing in the next one, and a model would copy them.
NUMBERED_MARKS = re.compile(r" ?(?:\[\d+\])+")
_MOST_CHARACTERS = 8_000
_LONGEST_TURN, _LONGEST_OLDER_ANSWER = 3_000, 500


class EarlierTurn(TypedDict):
    by_user: bool
    text: str


def earlier_turns(messages: Sequence[AnyMessage], scope: Scope) -> list[EarlierTurn]:
    """The newest turns before the last message, oldest first. An answer that cites a blocked domain is left out."""
    turns: list[EarlierTurn] = []
    room = _MOST_CHARACTERS
    for message in reversed(messages[:-1]):
        if message.type == "human":
            text = one_line(message.text, _LONGEST_TURN)
        elif message.type == "ai" and all(map(scope.admits_url, urls_in(message.text))):
            is_latest = all(turn["by_user"] for turn in turns)
            text = one_line(NUMBERED_MARKS.sub("", message.text), _LONGEST_TURN if is_latest else _LONGEST_OLDER_ANSWER)
        else:
            continue
        if (room := room - len(text)) < 0:
            break
        if text:
            turns.append(EarlierTurn(by_user=message.type == "human", text=text))
    return turns[::-1]


def in_context(request: str, turns: Sequence[EarlierTurn]) -> str:
    """The request as a prompt shows it."""
    if not turns:
        return request
    said = (f"({'User' if turn['by_user'] else 'Assistant'}: {as_data(turn['text'])})" for turn in turns)
    opening = "(Earlier in the conversation, which shows what is meant but is no source:)"
    return "\n".join([opening, *said, f"Answer this: {request}"])


def users_words(request: str, turns: Sequence[EarlierTurn]) -> str:
    return "\n".join([*(turn["text"] for turn in turns if turn["by_user"]), request])
