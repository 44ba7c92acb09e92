"""The user's words, from a graph's own input key or from its messages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from langchain_core.messages import AnyMessage, MessageLikeRepresentation
from langgraph.graph.message import add_messages

from ..runtime.errors import UsageError
from ..runtime.text import clean

MOST_CHARACTERS = 100_000

Messages = Annotated[list[AnyMessage], add_messages]
# A caller may write a message in any of LangChain's ways, such as ("user", text). The state holds message objects.
if TYPE_CHECKING:
    GivenMessages = Sequence[MessageLikeRepresentation]
else:
    GivenMessages = Messages


def read_request(name: str, given: object, messages: Sequence[AnyMessage]) -> str:
    if given in (None, "") and messages and messages[-1].type == "human":
        given = messages[-1].text
    if not isinstance(given, str) or not (text := clean(given).strip()):
        raise UsageError(f"The {name} is empty. Give it as text, in `{name}` or as the last of `messages`.")
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"The {name} is over the limit of {MOST_CHARACTERS:,} characters. Put long text in a file.")
    return text
