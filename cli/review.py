"""Asking the user at the terminal to approve, edit or reject a plan, to agree to its cost, or what they meant."""

import signal
import sys
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..runtime.errors import FatalError
from ..runtime.text import one_line

_ACTIONS = {spelling: name for name in ("approve", "edit", "reject") for spelling in (name, name[0])}


def review_plan(lines: Sequence[str], edit_prompt: str) -> dict[str, Any] | None:
    """The action, with the lines typed for an edit as `subtasks`. None if nobody is there to answer."""
    print("The plan:", *(f"  - {one_line(line)}" for line in lines), sep="\n", file=sys.stderr)
    with _at_the_keyboard():
        while True:
            action = _ACTIONS.get(_ask("[a]pprove, [e]dit or [r]eject? ").lower())
            subtasks = list(iter(lambda: _ask(f"{edit_prompt} (empty to finish): "), "")) if action == "edit" else []
            if action and (subtasks or action != "edit"):
                return {"action": action, "subtasks": subtasks}
    return None


def answer_questions(questions: Sequence[str]) -> dict[str, Any] | None:
    """None if nobody is there to answer."""
    print("Before the research starts (an empty line leaves a choice to the lead):", file=sys.stderr)
    with _at_the_keyboard():
        answers = [_ask(f"  {one_line(question)} ") for question in questions]
        return {"answer": "\n".join(f"({number}) {text}" for number, text in enumerate(answers, 1) if text)}
    return None


def review_cost(estimate: str) -> str:
    """What the user types. A script is not asked, as it might wait for ever."""
    if sys.stdin.isatty():
        with _at_the_keyboard():
            return _ask(f"{estimate}. Go ahead? [y/N] ") or "no"
    raise FatalError(f"{estimate}. To go ahead with so many, add --yes.")


@contextmanager
def _at_the_keyboard() -> Generator[None]:
    """Left at the end of input. asyncio's own Ctrl-C handler would only take effect after the next line."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(EOFError):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _ask(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input().strip()
