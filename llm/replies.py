"""Getting JSON out of what models really send: tolerant about the wrapping, strict about the shape."""

import json
import re
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

import json_repair
from langchain_core.messages import AIMessage, ToolCall
from pydantic import BaseModel, ValidationError

from ..runtime.errors import CallFailed
from ..runtime.text import clean, describe, one_line

Model = TypeVar("Model", bound=BaseModel)

_OPENS_WITH_JSON = re.compile(r"\s*(```\w*\s*)?\{")
_REASONING_START = re.compile(r"\s*<(think|thinking|reasoning)>", re.IGNORECASE)
_REASONING_END = re.compile(r"</(think|thinking|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(["'}]|\w+\s*:)""")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}]', re.DOTALL)
# JSON would read the start of these LaTeX commands as a control character.
_LATEX = re.compile(
    r"(?<!\\)\\(?=(?:frac|forall|beta|begin|binom|times|theta|tilde|text(?:bf|it)?|right|rho|nabla)(?![a-z]))"
)
_FENCE_END = re.compile(r"\s*```[ \t]*(\n|$)")
_MOST_OPEN_BRACKETS = 50


class BadReply(CallFailed):
    """The reply cannot be used. The message tells the model why."""


def why_it_failed(error: CallFailed) -> str:
    """For the user, to whom a bad reply's own message would say too little."""
    cause = describe(error)
    return f"the model's reply could not be used, as {cause}" if isinstance(error, BadReply) else cause


class Parts(NamedTuple):
    data: dict[str, Any]
    after: str


def without_reasoning(text: str) -> str:
    # A reply that opens with JSON is left alone, since its strings may mention such tags.
    if _OPENS_WITH_JSON.match(text):
        return text
    if end := _REASONING_END.search(text):
        return text[end.end() :].lstrip()
    return "" if _REASONING_START.match(text) else text


def split_json(text: str) -> Parts:
    """The reply's first JSON object, and the text that follows it."""
    if not (opening := _OBJECT_START.search(text)):
        raise BadReply("it holds no JSON object")
    start = opening.start()
    end = object_end(text, start) or len(text)
    source = _LATEX.sub(r"\\\\", text[start:end])
    try:
        data = _cleaned(json.loads(source, strict=False))
    except RecursionError:
        raise BadReply("its JSON is nested too deeply") from None
    except ValueError as error:
        data = _repaired(source)
        if not (isinstance(data, dict) and data):
            raise BadReply(f"it is not valid JSON: {error}") from None
    if "```" in text[:start] and (fence := _FENCE_END.match(text, end)):
        end = fence.end()
    return Parts(data, text[end:].lstrip(" ").strip("\r\n").rstrip())


def object_end(text: str, start: int) -> int | None:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def validate(schema: type[Model], data: object) -> Model:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, item['loc']))} {item['msg']}" for item in error.errors()[:3])
        raise BadReply(one_line("; ".join(problems).replace("Value error, ", ""), 400)) from None


def tool_calls(message: AIMessage) -> list[ToolCall]:
    """Every call that was asked for, broken ones too, each with a name and an id of its own, so it can be answered."""
    calls: dict[str, ToolCall] = {}
    for call in (*message.tool_calls, *message.invalid_tool_calls):
        arguments: Any = _repaired(call["args"]) if isinstance(call["args"], str) else call["args"]
        key = call["id"] if call["id"] and call["id"] not in calls else uuid4().hex[:9]
        arguments = _cleaned(arguments) if isinstance(arguments, dict) else dict[str, Any]()
        calls[key] = ToolCall(name=call["name"] or "unnamed", args=arguments, id=key, type="tool_call")
    return list(calls.values())


def _repaired(text: str) -> object:
    if not _is_repairable(text):
        return None
    try:
        return _cleaned(json_repair.loads(text))
    except (ValueError, RecursionError):
        return None


def _is_repairable(text: str) -> bool:
    """From each round bracket, json_repair reads on until it is closed."""
    depth = 0
    for bracket in re.findall("[()]", text):
        if (depth := max(depth + (1 if bracket == "(" else -1), 0)) > _MOST_OPEN_BRACKETS:
            return False
    return True


def _cleaned(value: Any) -> Any:
    """JSON escapes can spell characters that no database stores."""
    match value:
        case str():
            return clean(value)
        case list():
            return [_cleaned(item) for item in value]  # pyright: ignore[reportUnknownVariableType]
        case dict():
            return {_cleaned(key): _cleaned(item) for key, item in value.items()}  # pyright: ignore[reportUnknownVariableType]
        case _:
            return value
