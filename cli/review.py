"""Asking the user at the terminal to approve, edit or reject a plan."""

import signal
import sys
from collections.abc import Sequence
from typing import Any

from ..runtime.text import one_line

_ACTIONS = {spelling: name for name in ("approve", "edit", "reject") for spelling in (name, name[0])}


def review_plan(lines: Sequence[str], edit_prompt: str) -> dict[str, Any] | None:
    """The action, with the lines typed for an edit as `subtasks`. None if nobody is there to answer."""
    print("The plan:", *(f"  - {one_line(line)}" for line in lines), sep="\n", file=sys.stderr)
    # asyncio's own Ctrl-C handler would only take effect after the next line of input.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        while True:
            action = _ACTIONS.get(_ask("[a]pprove, [e]dit or [r]eject? ").lower())
            subtasks = list(iter(lambda: _ask(f"{edit_prompt} (empty to finish): "), "")) if action == "edit" else []
            if action and (subtasks or action != "edit"):
                return {"action": action, "subtasks": subtasks}
    except EOFError:
        return None
    finally:
        signal.signal(signal.SIGINT, handler)


def _ask(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input().strip()
