"""Filling a subagent's prompt. Each one begins with the whole of the last, so that providers' caches hit."""

import json
from collections.abc import Collection, Sequence
from itertools import groupby

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function

from ....llm.prompts import fill
from ....runtime.text import estimate_tokens
from ...reading.requests import HOW_TO_FIND, HOW_TO_READ
from ...reading.results import best_within, list_results
from .state import SubagentState, settings_of

# With less, the passages need the space more.
_LEAST_ROOM_TO_READ_ON = 1500
_LATER_RESULTS = "<results>\n{{results}}\n</results>\n\n{{calls_left}}"


def build_prompt(template: str, state: SubagentState, tools: Sequence[BaseTool], room: int, *, has_files: bool) -> str:
    reading = [HOW_TO_READ, HOW_TO_FIND] if has_files else [HOW_TO_READ]
    how_to = "\n".join([*(reading if room >= _LEAST_ROOM_TO_READ_ON else ()), *_describe(tools)])
    subtask, results, cap = state["assignment"]["subtask"], state["results"], settings_of(state).max_tool_calls

    def prompt(shown: Collection[int] | None) -> str:
        listed, parts, calls_left = list_results(results, shown), list[str](), cap
        for _, batch in groupby(zip(results, listed, strict=True), lambda pair: pair[0].get("batch", 0)):
            texts = [text for _, text in batch]
            calls_left -= len(texts)
            left = f"Tool calls left: {calls_left}." if calls_left else "No tool calls are left: return your findings."
            parts.append(
                fill(
                    _LATER_RESULTS if parts else template,
                    max_tool_calls=cap,
                    tools=how_to,
                    objective=subtask["objective"],
                    where_to_look=subtask["where_to_look"],
                    results="\n".join(texts),
                    calls_left=left,
                )
            )
        return "\n\n".join(parts)

    if estimate_tokens(whole := prompt(None)) <= room:
        return whole
    return prompt(best_within(room - estimate_tokens(prompt(())), results))


def _describe(tools: Sequence[BaseTool]) -> list[str]:
    usage = 'To call one of these tools: {"call": [{"tool": "name", "arguments": {}}]}'
    return [usage, *(json.dumps(convert_to_openai_function(tool)) for tool in tools)] if tools else []
