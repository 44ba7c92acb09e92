"""What differs on a server, where a graph's callers are not its operator."""

from langgraph.types import Command

from ..errors import UsageError
from ..settings import Operator
from ..upstream import on_a_server


def refuse_state_edits() -> None:
    """A run's caps, budget and models are kept in its state, so whoever may edit that may lift any ceiling."""
    if on_a_server():
        operator = Operator.load()
        if operator.ceilings or operator.allowed_models:
            raise UsageError(
                "This server has ceilings, so a run's state cannot be edited. Resume it, or start another."
            )


def refuse_editing_command(given: object) -> None:
    if isinstance(given, Command) and (given.update or given.goto):
        refuse_state_edits()
