"""What differs on a server, where a graph's callers are not its operator."""

import os

from langgraph.types import Command

from ..errors import UsageError
from ..settings import Operator
from ..upstream import on_a_server, on_langgraph_server, server_authenticates
from .users import USERS


def refuse_an_open_server() -> None:
    """A server builds its graphs before it listens, so this keeps it from starting."""
    if on_langgraph_server() and os.environ.get(USERS) and not server_authenticates():
        raise UsageError(
            f"{USERS} is set, but this server would let anyone in. Add to langgraph.json: "
            '"auth": {"path": "fanfold.runtime.auth:auth", "disable_studio_auth": true}'
        )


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
