"""Filling a subagent's prompt."""

from collections.abc import Sequence

from langchain_core.tools import BaseTool

from ...reading.prompt import how_to_ask, with_results
from .state import SubagentState, settings_of


def build_prompt(template: str, state: SubagentState, tools: Sequence[BaseTool], room: int, *, has_files: bool) -> str:
    subtask, cap = state["assignment"]["subtask"], settings_of(state).max_tool_calls
    values = {
        "max_tool_calls": cap,
        "tools": how_to_ask(tools, room, has_files=has_files),
        "objective": subtask["objective"],
        "where_to_look": subtask["where_to_look"],
    }
    return with_results(template, values, state["results"], room, calls=cap, wanted="your findings")
