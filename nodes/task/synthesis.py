"""The one synthesis call."""

import asyncio
import re
import time
from contextlib import suppress
from typing import Any, cast

from ...llm import BadReply
from ...llm.replies import split_json
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import Drafted, emit, step_started
from ...runtime.text import describe, one_line
from ..steps import Note, step_since
from .ledger import budget, log, reports_of, settings_of
from .resources import TaskResources
from .state import Conflict, Synthesis, TaskState
from .synthesis_prompt import SynthesisPrompt

_CONFLICTS = re.compile(r"""(?:```\w*\s*)?\{\s*["']?conflicts["']?\s*:""")


async def synthesis(state: TaskState, resources: TaskResources) -> dict[str, Any]:
    run, reports, started = state["run"], reports_of(state), time.time()
    done = Synthesis(prompt="", text=None, conflicts=[], stops=[], remarks=[], **step_since(started))
    if not any(report["work"] for report in reports):
        return {"synthesis": done}  # with nothing to combine, a model could only make an answer up

    step_started("combining the results")
    settings = settings_of(run)
    prompt = await asyncio.to_thread(SynthesisPrompt, resources.prompts["synthesis"], run["task"], reports, settings)
    gateway = resources.gateway("synthesis", settings, budget(state), on_text=_Draft().show, writes_answer=True)
    try:
        reply = await gateway.ask(prompt)
        done["text"], done["conflicts"] = _answer_and_conflicts(reply.text)
        if not done["text"]:
            raise BadReply("the reply held no answer")
    except BudgetSpent as limit:
        done["stops"].append(Note(kind="budget", detail=str(limit)))
    except CallFailed as error:
        done["stops"].append(Note(kind="synthesis_failed", detail=describe(error)))
    else:
        if limit := (reply.cut_off or prompt.lost_prose) and gateway.meter.limited_by:
            done["stops"].append(Note(kind="budget", detail=limit))
        if reply.cut_off and not gateway.meter.is_late:
            done["stops"].append(Note(kind="cut_off"))
        if prompt.shortened:
            reduced = Note(kind="reduced", detail=str(prompt.shortened))
            done["stops" if prompt.lost_prose else "remarks"].append(reduced)
    log(run["run_id"], "synthesis", input=prompt.text, output=done["text"])
    return {"synthesis": {**done, "prompt": prompt.text, **step_since(started, gateway.meter.charges)}}


def _answer_and_conflicts(reply: str) -> tuple[str, list[Conflict]]:
    """The list is taken from wherever the model put it. A reply with none is all answer."""
    if found := _CONFLICTS.search(reply):
        with suppress(BadReply):
            data, after = split_json(reply[found.start() :])
            listed: Any = data.get("conflicts") or list[Any]()
            items = cast("list[Any]", listed) if isinstance(listed, list) else [listed]
            text = f"{reply[: found.start()]}{after or data.get('answer') or ''}"
            return text.strip(), [_conflict(item) for item in items if item]
    return reply.strip(), []


def _conflict(item: object) -> Conflict:
    """A conflict in the wrong shape is still a conflict."""
    fields = cast("dict[str, Any]", item) if isinstance(item, dict) else {"description": item}
    named: Any = fields.get("targets") or list[Any]()
    targets = cast("list[Any]", named) if isinstance(named, list) else [named]
    description = one_line(str(fields.get("description") or fields))
    return Conflict(targets=[str(target) for target in targets], description=description, found_by="synthesis")


class _Draft:
    def __init__(self) -> None:
        self._shown = ""

    def show(self, reply: str) -> None:
        text = reply.partition("\n")[2].lstrip() if reply.startswith("{") else reply
        kept = len(self._shown) if text.startswith(self._shown) else 0
        if text[kept:]:
            emit(Drafted(type="drafted", role="synthesis", offset=kept, text=text[kept:]))
            self._shown = text
