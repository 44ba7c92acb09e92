"""The first node: check the question, the settings, the model and the sources before anything is spent."""

import time
from contextlib import suppress
from typing import Any

from langgraph.types import Overwrite

from ...llm.models import NoModel
from ...runtime.errors import UsageError
from ...runtime.events import RunStarted, emit, notice, step_started
from ...runtime.graph import new_run_id
from ...runtime.loop import gather
from ...runtime.settings.research import ResearchSettings
from ...runtime.usage import summarize
from ...tools.configured import HOW_TO_ADD_A_SOURCE
from ..request import read_request
from ..resources import Resources
from .journal import step_since
from .sources import sources_of
from .state import ResearchState, RunEntry

ROLES = ("lead", "subagent", "citation")


async def start(state: ResearchState, resources: Resources) -> dict[str, Any]:
    started, run_id = time.time(), new_run_id()
    question = read_request("question", state.get("question"), state["messages"])
    settings = resources.settings_for_new_run(ResearchSettings)
    sources = sources_of(run_id, settings, resources)
    if not (sources or resources.tools):
        raise UsageError(f"There is nothing to search. {HOW_TO_ADD_A_SOURCE}")
    with suppress(NoModel):
        for role in ROLES:
            await resources.gateway(role, settings).check()

    step_started("opening the sources")
    coverage = await gather(*(source.prepare() for source in sources))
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
    return {**cleared, "run_id": run_id, "journal": [entry] if settings.follow_up else Overwrite([entry])}
