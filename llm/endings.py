"""How a reply ended. Providers keep adding reasons, so it counts as whole only if the reason is a normal one."""

import re
from typing import Any, Literal

from langchain_core.messages import AIMessage

Ending = Literal["whole", "cut off", "filtered", "out of context", "broken"]

_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")
# A stream that gives its reason twice has the two joined.
_NORMAL = re.compile(r"(stop(_sequence|ped)?|end(_turn)?|eos(_token)?|(tool|function)_(calls?|use)|completed?)+")
_ABNORMAL: dict[Ending, re.Pattern[str]] = {
    "out of context": re.compile("context|model_length"),
    "broken": re.compile("error|insufficient_system_resource|abort"),
    "filtered": re.compile("content_filter|refusal|guardrail|sensitive"),
}


def reasons_of(message: AIMessage) -> list[str]:
    """Best first. LangChain's own word is "other" for any reason that it does not know."""
    details = message.response_metadata
    reasons = [reason.lower() for key in _KEYS if isinstance(reason := details.get(key), str) and reason]
    return [reason for reason in reasons if reason != "other"] or reasons


def ending_of(message: AIMessage, *, needs_reason: bool) -> Ending:
    """With `needs_reason`, a reply that gives none has lost its end on the way."""
    feedback: Any = message.response_metadata.get("prompt_feedback") or {}
    if feedback.get("block_reason"):
        return "filtered"
    if not (reasons := reasons_of(message)):
        return "broken" if needs_reason else "whole"
    if _NORMAL.fullmatch(reasons[0]):
        return "whole"
    for ending, words in _ABNORMAL.items():
        if words.search(" ".join(reasons)):
            return ending
    return "cut off"
