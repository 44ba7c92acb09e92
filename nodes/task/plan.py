"""Planning: one call splits the task, and code checks the plan before any worker is paid."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...llm import BadReply, Gateway
from ...runtime.budget import UNLIMITED, budget_left
from ...runtime.errors import BudgetSpent, UsageError
from ...runtime.events import Planned, emit, notice, step_started
from ...runtime.settings.task import MOST_SUBTASKS
from ..estimate import Tokens, estimate
from ..steps import Note, step_since
from .ledger import RESERVE_FOR_THE_ANSWER, log, settings_of, still_to_do
from .planner import Draft, Planner, PlanReply
from .resources import TaskResources
from .state import Plan, Subtask, TaskState
from .targets import Targets

_BYTES_A_TOKEN = 4
# Each of these is typical: a worker's prompt without its target, and a reply that is no whole file.
_PROMPT_TOKENS = 350
_REPLY_TOKENS = 300


async def plan(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    run, settings, started = state["run"], settings_of(state["run"]), time.time()
    step_started("planning")
    gateway = resources.gateway("planner", settings, budget_left(settings, run["started"], [], RESERVE_FOR_THE_ANSWER))
    draft = Draft([], [], [])
    if settings.retry and state["plan"]["subtasks"]:
        draft = Draft(state["plan"]["subtasks"], state["plan"]["left_out"], state["plan"]["notes"])
    try:
        if draft.left_out or not draft.subtasks:
            draft = await _drafted(state, resources, gateway, draft)
    except BudgetSpent as limit:
        draft = draft._replace(notes=[Note(kind="budget", detail=str(limit))])
    except BadReply as error:
        raise BadReply(f"The plan could not be used, even when asked for again: {error}.") from None
    # Unless the user has accepted a part, or is about to be asked, a part is not paid for.
    if draft.left_out and not (resources.partial or settings.review_plan):
        draft = draft._replace(subtasks=draft.subtasks[: len(state["plan"]["subtasks"])] if settings.retry else [])
    step = step_since(started, gateway.meter.charges)
    plan = Plan(subtasks=draft.subtasks, left_out=draft.left_out, notes=draft.notes, waited=None, **step)
    return {"plan": await announced(state, resources, plan)}


async def announced(state: TaskState, resources: TaskResources, plan: Plan) -> Plan:
    """The plan as it will be run, with what it is likely to cost."""
    run, most = state["run"], int(resources.operator.ceilings.get("max_subtasks", MOST_SUBTASKS))
    if len(plan["subtasks"]) > most:
        raise UsageError(
            f"The plan has {len(plan['subtasks']):,} subtasks, over the limit of {most:,}. Narrow the task."
        )
    if shared := _written_by_many(plan["subtasks"]):
        plan = {**plan, "subtasks": [], "left_out": [], "notes": [shared]}
    to_do = list(still_to_do({**state, "plan": plan}).values())
    plan["estimate"] = f"{len(to_do):,} subtasks"
    log(run["run_id"], "plan", **plan)
    emit(Planned(type="planned", round=1, subtasks=[label(subtask) for subtask in to_do]))
    if len(to_do) > 1 and not resources.worker:
        gateway = resources.gateway("worker", settings_of(run), UNLIMITED)
        plan["estimate"] = await estimate(plan["estimate"], [_likely_tokens(subtask) for subtask in to_do], gateway)
        notice(plan["estimate"])
    return plan


def label(subtask: Subtask) -> str:
    return f"{subtask['target']}: {subtask['instruction']}"


async def _drafted(state: TaskState, resources: TaskResources, gateway: Gateway, earlier: Draft) -> Draft:
    targets = await asyncio.to_thread(Targets, await resources.workspace(), state["run"]["task"])
    planner = await asyncio.to_thread(Planner, state["run"], targets, resources.prompts["planner"])
    if earlier.subtasks:
        planner.keep_to(earlier.left_out, earlier.subtasks)
    while True:
        reply = await gateway.decide(planner.prompt, planner.parse, PlanReply)
        if not reply.subtasks:
            await asyncio.to_thread(planner.search, reply.search)
            continue
        draft = await asyncio.to_thread(planner.settle, reply, earlier.subtasks)
        if not draft.left_out or planner.first_wanted:
            return draft
        planner.send_back(reply, draft.left_out)


def _written_by_many(subtasks: Sequence[Subtask]) -> Note | None:
    """Each would write the whole file, so all of them would be paid and none could be kept."""
    paths = [subtask["save_as"] for subtask in subtasks]
    paths += [subtask["source"] for subtask in subtasks if subtask["kind"] == "new_file" and not subtask["save_as"]]
    for path, count in Counter(filter(None, paths)).most_common(1):
        if count > 1:
            return Note(kind="one_file", subject=path, detail=str(count))
    return None


def _likely_tokens(subtask: Subtask) -> Tokens:
    """The synthesis reads each reply again."""
    content = subtask["size"] // _BYTES_A_TOKEN
    reply = _REPLY_TOKENS + content if subtask["save_as"] else _REPLY_TOKENS
    return Tokens(read=_PROMPT_TOKENS + content + reply, written=reply)
