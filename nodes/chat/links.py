"""The links that a reply may keep without a source: those that it was given in the conversation."""

from collections.abc import Iterable

from langchain_core.messages import AnyMessage

from ...tools.sources.results import urls_in
from .state import ChatState


def links_in(texts: Iterable[str]) -> list[str]:
    """Web addresses, and those of any other scheme that stand as a word."""
    text = "\n".join(texts)
    others = (word.strip("<>()\"'“”?!.,:;") for word in text.split() if "://" in word or "mailto:" in word)
    return list(dict.fromkeys([*urls_in(text), *others]))


def links_given(state: ChatState, messages: Iterable[AnyMessage]) -> list[str]:
    """By the user or the caller, in these messages and in those that have left the state."""
    texts = (message.text for message in messages if message.type in ("human", "system"))
    return list(dict.fromkeys([*state.get("earlier_links", ()), *links_in(texts)]))
