"""The first node: check the question, the settings, the model and the sources before anything is spent."""

import time
from contextlib import suppress
from typing import Any

from langgraph.config import get_config
from langgraph.types import Overwrite

from ...llm.models import NoModel
from ...runtime.errors import UsageError
from ...runtime.events import RunStarted, emit, notice, step_started
from ...runtime.graph import new_run_id
from ...runtime.settings.research import ResearchSettings
from ...runtime.usage import summarize
from ..request import read_request
from ..resources import Resources
from ..steps import step_since
from .follow_up import still_valid
from .sources import open_sources, scope_of, with_urls_of
from .state import ResearchState, RunEntry

ROLES = ("lead", "subagent", "citation")


async def start(state: ResearchState, resources: Resources) -> dict[str, Any]:
    started, run_id = time.time(), new_run_id()
    question = read_request("question", state.get("question"), state["messages"])
    settings = with_urls_of(question, resources.settings_for_new_run(ResearchSettings))
    if settings.review_plan and not get_config().get("configurable", {}).get("thread_id"):
        raise UsageError("review_plan pauses the run, which needs a thread. Give a checkpointer and a thread_id.")
    with suppress(NoModel):
        for role in ROLES:
            await resources.gateway(role, settings).check()

    step_started("opening the sources")
    coverage = await open_sources(run_id, settings, resources)
    emit(RunStarted(type="run_started", run_id=run_id, title=question))
    entry = RunEntry(
        type="run",
        run_id=run_id,
        question=question,
        settings=settings.stored(),
        searchable=[part.summary for part in coverage],
        unreadable=[problem for part in coverage for problem in part.unreadable],
        **step_since(started),
    )
    for problem in entry["unreadable"]:
        notice(f"Not read: {problem}")
    # A thread keeps its state, so the last question and its answer are cleared.
    cleared = {key: list[Any]() for key in ("claims", "findings", "sources", "gaps", "timeline")}
    cleared |= {"question": None, "report": "", "status": None, "usage": summarize([])}
    earlier = await still_valid(state["journal"], scope_of(settings), resources.sources) if settings.follow_up else []
    journal = [entry] if earlier and earlier == state["journal"] else Overwrite([*earlier, entry])
    return {**cleared, "run_id": run_id, "journal": journal}
