"""The first node: check the question, the settings, the model and the sources before anything is spent."""

import asyncio
from typing import Any

from langgraph.types import Overwrite

from ...runtime.budget import budget_left
from ...runtime.events import notice, step_started
from ...runtime.meter import Meter
from ...runtime.settings.research import ResearchSettings
from ...tools.sources.attached import read_attachments
from ...tools.sources.meaning import embed_folder
from ..earlier_turns import earlier_turns
from ..request import read_request, unless_stale
from ..resources import Resources
from ..runs import new_run
from ..steps import step_since
from .follow_up import news_for_the_lead, still_valid
from .journal import RESERVE_AFTER_RESEARCH
from .sources import open_sources, scope_of, with_urls_of
from .state import ResearchOutput, ResearchState, RunEntry, TypedResearchOutput

ROLES = ("lead", "subagent", "citation")


async def start(state: ResearchState, resources: Resources, schema: dict[str, Any] | None) -> dict[str, Any]:
    given = unless_stale(state.get("question"), state["messages"])
    question = read_request("question", given, state["messages"])
    run = await new_run(resources, ResearchSettings, ROLES)
    conversation = [] if given else state["messages"]
    turns = earlier_turns(conversation, scope_of(run.settings))
    run_id, settings = run.run_id, with_urls_of(question, run.settings, turns)
    step_started("opening the sources")
    meter = Meter(budget_left(settings, run.started, [], RESERVE_AFTER_RESEARCH))
    attached = await asyncio.to_thread(read_attachments, conversation)
    coverage = await open_sources(run_id, settings, resources, meter, attached)
    for folder in resources.folders:
        await embed_folder(folder, settings, resources.operator, meter)
    run.announce(question)
    earlier = await still_valid(state["journal"], scope_of(settings), resources.folders) if settings.follow_up else []
    entry = RunEntry(
        type="run",
        run_id=run_id,
        question=question,
        settings=settings.stored(),
        searchable=[*(part.summary for part in coverage), *await news_for_the_lead(earlier, resources.folders)],
        unreadable=[problem for part in coverage for problem in part.unreadable],
        illustrations=[problem for part in coverage for problem in part.illustrations],
        schema=schema,
        earlier_turns=turns,
        attachments=attached.documents,
        **step_since(run.started, meter.charges),
    )
    for problem in entry["unreadable"]:
        notice(f"Not read: {problem}")
    journal = [entry] if earlier and earlier == state["journal"] else Overwrite([*earlier, entry])
    return {**run.blank(TypedResearchOutput if schema else ResearchOutput), "question": None, "journal": journal}
