"""The user's words, from a graph's own input key or from its messages."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Annotated

from langchain_core.messages import AnyMessage, MessageLikeRepresentation
from langgraph.graph.message import add_messages

from ..runtime.errors import UsageError
from ..runtime.graph import is_nested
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


def answering(request: str) -> dict[str, str]:
    """What an answer's metadata says of its request."""
    return {"answers": sha256(clean(request).strip().encode()).hexdigest()[:16]}


def unless_stale(given: str | None, messages: Sequence[AnyMessage]) -> str | None:
    """A parent graph's state keeps a request from turn to turn. Once it is answered, a newer message comes first."""
    if not (given and type(given) is str and messages and messages[-1].type == "human" and is_nested()):
        return given
    mark = answering(given).items()
    return None if any(mark <= message.response_metadata.items() for message in messages) else given
