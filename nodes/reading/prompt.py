"""The prompt of a role that reads in turns. Each begins with the whole of the last, so providers' caches hit."""

import json
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function

from ...llm.prompts import fill
from ...runtime.text import estimate_tokens
from .requests import HOW_TO_FIND, HOW_TO_READ
from .results import ToolResult, best_within, list_results, passage_ids

# With less, the passages need the space more.
_LEAST_ROOM_TO_READ_ON = 1500
_LATER_RESULTS = "\n\n<results>\n{{results%s}}\n</results>\n\n{{calls_left%s}}"


def how_to_ask(tools: Sequence[BaseTool], room: int, *, has_files: bool) -> str:
    reading = [HOW_TO_READ, HOW_TO_FIND] if has_files else [HOW_TO_READ]
    return "\n".join([*(reading if room >= _LEAST_ROOM_TO_READ_ON else ()), *_describe(tools)])


def with_results(
    template: str, values: Mapping[str, object], results: Sequence[ToolResult], room: int, *, calls: int, wanted: str
) -> str:
    """The template with the first batch of results, then each later one. `wanted` is asked for after the last call."""
    ids = passage_ids(results)

    def prompt(shown: Collection[int]) -> str:
        # Filled as one template, so that later results cannot forge the first part's tags either.
        whole, filling, calls_left = template.strip(), dict(values), calls
        listed = zip(results, list_results(results, {number: ids[number] for number in shown}), strict=True)
        for number, (_, batch) in enumerate(groupby(listed, lambda pair: pair[0].get("batch", 0))):
            texts = [text for _, text in batch]
            calls_left -= len(texts)
            left = f"Tool calls left: {calls_left}." if calls_left else f"No tool calls are left: return {wanted}."
            whole += _LATER_RESULTS % (number, number) if number else ""
            filling |= {f"results{number or ''}": "\n".join(texts), f"calls_left{number or ''}": left}
        return fill(whole, **filling)

    if estimate_tokens(whole := prompt(ids)) <= room:
        return whole
    return prompt(best_within(room - estimate_tokens(prompt(())), results))


def _describe(tools: Sequence[BaseTool]) -> list[str]:
    usage = 'To call one of these tools: {"call": [{"tool": "name", "arguments": {}}]}'
    return [usage, *(json.dumps(convert_to_openai_function(tool)) for tool in tools)] if tools else []
