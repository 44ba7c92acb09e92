"""The lead's own searching and reading. No model stands between the results and the lead."""

import time
from typing import Any

from ...runtime.budget import shares_for_searching
from ...runtime.events import WorkerStarted, emit
from ...runtime.meter import Meter
from ..reading.running import run_requests
from ..resources import Resources
from ..steps import Note, step_since
from .journal import RESERVE_AFTER_RESEARCH, Journal
from .sources import toolbox_of
from .state import ResearchState, SubagentEntry
from .subagent.hand_in import announce, most_serious, records_of


async def look_up(state: ResearchState, resources: Resources) -> dict[str, Any]:
    journal, started = Journal(state["journal"]), time.time()
    plan, settings, run = journal.plans[-1], journal.settings, journal.run
    (subtask,), position = plan["subtasks"], 1 if journal.may_read_on else 2
    worker = f"{plan['round']}.{position}"
    emit(WorkerStarted(type="worker_started", worker=worker, round=plan["round"], label=subtask["objective"]))
    meter = Meter(*shares_for_searching(journal.budget(RESERVE_AFTER_RESEARCH), journal.budget(), 1))
    results, limit = await run_requests(
        plan.get("requests", []),
        journal.looked_up,
        toolbox=toolbox_of(run["run_id"], settings, resources, meter, run.get("attachments", ())),
        objective=journal.users_words,
        reading=settings.reading,
        worker=worker,
        tokens=settings.reading.first_look if position == 1 else settings.reading.second_look,
    )
    passages = sum(len(result["passages"]) for result in results)
    ran_out = Note(kind="subagent_budget", detail=limit) if limit else None
    entry = SubagentEntry(
        type="subagent",
        round=plan["round"],
        position=position,
        subtask=subtask,
        calls=records_of(results),
        findings=[],
        results=results,
        note=most_serious(ran_out, results, found=bool(passages or journal.looked_up)),
        **step_since(started, meter.charges),
    )
    announce(entry, "1 passage" if passages == 1 else f"{passages} passages")
    return {"journal": [entry]}
