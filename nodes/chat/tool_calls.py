"""The tools that the primary agent is offered, and reading its calls from models that write them as text."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, cast

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ConfigDict, Field

from ...llm import BadReply, Reply
from ...llm.replies import split_json
from .state import Call


class _Arguments(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class StartResearch(_Arguments):
    """Research a question in the background. It takes minutes, and the cited report then joins the conversation."""

    question: str = Field(min_length=1, description="Complete in itself: the researchers see nothing else.")
    topic: str | None = Field(None, description="A few words. Reuse an earlier task's topic to go deeper on it.")
    insist: bool = Field(False, description="True only if the user wants a repeat, or after a wrong refusal.")


class CheckResearch(_Arguments):
    """Get a background task's progress or, once it is done, its findings."""

    task_id: str = Field(min_length=1)


class CancelResearch(_Arguments):
    """Stop a background task that the user no longer wants."""

    task_id: str = Field(min_length=1)


class Reason(_Arguments):
    """Get an independent, step-by-step pass at a hard problem of logic or calculation."""

    problem: str = Field(min_length=1, description="Complete in itself.")


class RememberDocuments(_Arguments):
    """Put the user's folders of documents into long-term memory, if the user asks for that."""


TOOLS: dict[str, type[BaseModel]] = {
    "start_research": StartResearch,
    "check_research": CheckResearch,
    "cancel_research": CancelResearch,
    "reason": Reason,
    "remember_documents": RememberDocuments,
}

CALL_IN_TEXT = re.compile(
    rf'<tool_call>|(?:```\w*\s*)?\{{\s*"(?:tool_calls"|name"\s*:\s*"(?:{"|".join(TOOLS)})")', re.IGNORECASE
)


@cache
def definition(name: str) -> dict[str, Any]:
    return {"type": "function", "function": {**convert_to_openai_tool(TOOLS[name])["function"], "name": name}}


def json_protocol(names: Sequence[str]) -> str:
    return "\n".join(
        [
            'To use tools, reply with this JSON alone: {"tool_calls": [{"name": "...", "arguments": {}}]}',
            "Otherwise reply in prose. The tools:",
            *(json.dumps(definition(name)["function"]) for name in names),
        ]
    )


def read_calls(reply: Reply) -> tuple[str, list[Call]]:
    """The words meant for the user, and the calls: native ones, or else those written in the text."""
    calls = [Call(name=call["name"], arguments=call["args"]) for call in reply.tool_calls]
    if not (start := CALL_IN_TEXT.search(reply.text)):
        return reply.text.strip(), calls
    unreadable = Call(name="(unreadable)", arguments={})
    return reply.text[: start.start()].strip(), calls or [*_written(reply.text[start.start() :])] or [unreadable]


def _written(text: str) -> Iterator[Call]:
    with suppress(BadReply):
        while text:
            data, text = split_json(text)
            listed: object = data.get("tool_calls", [data])
            for call in cast("list[object]", listed) if isinstance(listed, list) else [listed]:
                fields = _object(call)
                fields = _object(fields.get("function")) or fields
                yield Call(
                    name=str(fields.get("name")), arguments=_object(fields.get("arguments") or fields.get("parameters"))
                )


def _object(value: object) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):
        return split_json(value).data
    return cast("dict[str, Any]", value) if isinstance(value, dict) else {}
