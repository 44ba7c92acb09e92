"""How every graph starts a run and ends it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar, get_origin, get_type_hints
from uuid import uuid4

from langchain_core.messages import AIMessage
from langgraph.config import get_config
from langgraph.types import Overwrite

from ..llm.models import NoModel
from ..runtime.budget import UNLIMITED
from ..runtime.errors import UsageError
from ..runtime.events import RunFinished, RunStarted, emit
from ..runtime.graph import is_nested
from ..runtime.settings import Settings
from ..runtime.usage import summarize
from .request import answering
from .resources import Resources

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class NewRun(Generic[S]):
    """`started` is a Unix time."""

    run_id: str
    started: float
    settings: S

    def announce(self, title: str) -> None:
        emit(RunStarted(type="run_started", run_id=self.run_id, title=title))

    def blank(self, output: type) -> dict[str, Any]:
        """The update that clears a graph's output. A thread keeps its state, so the last answer would still show."""
        blanks = {key: empty() for key, empty in _empty_values(output).items()}
        return {**blanks, "run_id": self.run_id, "status": None, "usage": summarize([])}


async def new_run(resources: Resources, schema: type[S], roles: Iterable[str] = ()) -> NewRun[S]:
    """Settles the run's settings, and refuses any that cannot work for the models of `roles`. Nothing is spent."""
    started, settings = time.time(), resources.settings_for_new_run(schema)
    pausing = [name for name in ("review_plan", "clarify") if getattr(settings, name, False)]
    if pausing and not get_config().get("configurable", {}).get("thread_id"):
        raise UsageError(f"{pausing[0]} pauses the run, which needs a thread. Give a checkpointer and a thread_id.")
    for role in roles:
        try:
            await resources.gateway(role, settings, UNLIMITED).check()
        except NoModel:
            break  # Raised only by a graph that was built to manage without one.
    return NewRun(_new_run_id(), started, settings)


def finished(run_id: str, status: str, answer: str, request: str = "") -> dict[str, Any]:
    """Announces the end of the run, and gives the update that adds its answer to `messages`."""
    emit(RunFinished(type="run_finished", run_id=run_id, status=status))
    return {"status": status, "messages": answer_message(answer, run_id, request)}


def answer_message(text: str, run_id: str, request: str) -> list[AIMessage] | Overwrite:
    """A parent graph gets the answer alone, so that no reducer of its own can double the earlier messages."""
    messages = [AIMessage(text, id=f"answer-{run_id}", response_metadata=answering(request) if request else {})]
    return Overwrite(messages) if is_nested() else messages


def _new_run_id() -> str:
    """The id that the server or the command line gave this run, or else a new one."""
    given: object = None if is_nested() else get_config().get("metadata", {}).get("run_id")
    return str(given or uuid4().hex[:12])


@cache
def _empty_values(output: type) -> dict[str, Any]:
    """For each key but `messages`, what makes its empty value: a list, a dict, a string or None."""
    kinds = {key: get_origin(hint) or hint for key, hint in get_type_hints(output).items() if key != "messages"}
    return {key: kind if kind in (list, dict, str) else type(None) for key, kind in kinds.items()}
