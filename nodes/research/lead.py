"""The lead: plan another round, or write the report."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from ...llm import BadReply, Gateway, Reply
from ...llm.models import NoModel
from ...runtime.budget import spent_limit
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import Planned, emit, step_started
from ...runtime.settings.research import ResearchSettings
from ...runtime.text import describe, estimate_tokens, one_line
from ...tools.sources.configured import configured_tools
from ..reading.requests import requests_of
from ..reading.results import Request
from ..resources import Resources
from ..steps import Note, Step, step_since
from .clarify import MOST_QUESTIONS
from .drafting import DraftStream
from .journal import RESERVE_AFTER_RESEARCH, Journal, same_work
from .lead_prompt import Offer, build_prompt
from .lead_reply import LeadReply, parse_reply
from .outline import sections_of
from .state import DraftEntry, Entry, OutlineEntry, PlanEntry, QuestionsEntry, RecallEntry, ResearchState, Subtask
from .subagent import think

_MOST_RECALLS = 2


async def lead(state: ResearchState, resources: Resources) -> dict[str, Any]:
    journal, started = Journal(state["journal"]), time.time()
    # A call that can only plan must not use the writer's reserve, or outlast the deadline.
    writes = bool(journal.findings)
    allowance = journal.budget_for_writing() if writes else journal.budget(RESERVE_AFTER_RESEARCH + 0.2)
    on_text = DraftStream().show_after_json if writes else None
    gateway = resources.gateway("lead", journal.settings, allowance, on_text=on_text, writes_answer=writes)
    stop = _reason_to_stop(journal) or await _too_dear_to_weigh(journal, resources)
    # Sections cost an outline and a prompt each, which a budget that has run short cannot spare.
    outlines = journal.settings.writing == "sections" and not (stop and stop["kind"] == "budget")
    offer = Offer(outlines, await _may_look_up(journal.settings, resources), bool(resources.folders))
    turn = _Turn(journal, gateway, resources.prompts["lead"], started, offer)
    return {"journal": [await (turn.write_last_report(stop) if stop else turn.decide())]}


async def _may_look_up(settings: ResearchSettings, resources: Resources) -> bool:
    """Not if the user reviews the subtasks, or has given subagents a model, a prompt or tools of their own."""
    own_model = settings.subagent_model or settings.subagent_effort or "subagent" in resources.models.by_role
    if own_model or settings.review_plan or resources.prompts["subagent"] != think.PROMPT:
        return False
    return settings.lead_reads and not await configured_tools(resources.tools, resources.operator)


def plan_entry(journal: Journal, subtasks: Sequence[Subtask], step: Step, *, reviewed: bool = False) -> PlanEntry:
    """Repeats of finished work are dropped, and subtasks over the cap are set aside by name."""
    wanted = {same_work(subtask["objective"]): subtask for subtask in subtasks}
    new = [subtask for key, subtask in wanted.items() if key not in journal.finished]
    cap, number = journal.settings.max_subagents, journal.round + (0 if reviewed else 1)
    if new:
        emit(Planned(type="planned", round=number, subtasks=[subtask["objective"] for subtask in new[:cap]]))
    return PlanEntry(
        type="plan",
        round=number,
        subtasks=new[:cap],
        over_cap=[subtask["objective"] for subtask in new[cap:]],
        stop=None if new else Note(kind="nothing_new"),
        reviewed=reviewed,
        **step,
    )


def _lookup_entry(journal: Journal, requests: Sequence[Request], step: Step) -> PlanEntry:
    """The two steps of a round may make as many calls as its subagents could."""
    settings, reads_on = journal.settings, journal.may_read_on
    made = len(journal.subagents[-1]["calls"]) if reads_on else 0
    requests = requests[: settings.max_subagents * settings.max_tool_calls - made]
    named = Subtask(objective=one_line("; ".join(one["label"] for one in requests), 300), where_to_look="", queries=[])
    number = journal.round + (0 if reads_on else 1)
    if not requests:
        return plan_entry(journal, [], step)
    emit(Planned(type="planned", round=number, subtasks=[named["objective"]]))
    return PlanEntry(
        type="plan",
        round=number,
        subtasks=[named],
        requests=[*requests],
        over_cap=[],
        stop=None,
        reviewed=False,
        **step,
    )


def _reason_to_stop(journal: Journal) -> Note | None:
    if not journal.plans:
        return None
    if stop := journal.plans[-1]["stop"]:
        return stop
    notes = (entry["note"] for entry in journal.subagents if entry["note"])
    ran_out = next((note.get("detail") for note in notes if note["kind"] == "subagent_budget"), None)
    # Another round is not worth starting on the last tenth of the research budget.
    if limit := ran_out or spent_limit(journal.budget(RESERVE_AFTER_RESEARCH + 0.1)):
        return Note(kind="budget", detail=limit)
    return None if journal.may_read_on else _round_cap(journal)


def _round_cap(journal: Journal) -> Note | None:
    return Note(kind="round_cap", detail=str(journal.round)) if journal.round >= journal.settings.max_rounds else None


async def _too_dear_to_weigh(journal: Journal, resources: Resources) -> Note | None:
    """If weighing the findings would use the writer's reserve, a call for more research would leave no report."""
    gateway = resources.gateway("lead", journal.settings, journal.budget(RESERVE_AFTER_RESEARCH))
    if not (journal.plans and journal.findings and gateway.meter.is_capped):
        return None
    prompt = build_prompt(resources.prompts["lead"], journal, await gateway.context_room(), Offer(), final=False)
    limit = await gateway.short_of(estimate_tokens(prompt))
    return Note(kind="budget", detail=limit) if limit else None


class _Turn:
    def __init__(self, journal: Journal, gateway: Gateway, template: str, started: float, offer: Offer) -> None:
        self._journal, self._gateway, self._template, self._started = journal, gateway, template, started
        self._offer, self._cut_off, self._requests = offer, False, list[Request]()

    async def decide(self) -> Entry:
        journal = self._journal
        try:
            reply = await self._gateway.decide(self._prompt(final=False), self._parse, LeadReply)
        except CallFailed as error:
            # With nothing found yet, the question itself is researched before the final round.
            plan = plan_entry(journal, [] if journal.subagents else [self._whole_question()], self._step())
            return {**plan, "stop": _failure(error)}
        if reply.questions:
            return QuestionsEntry(type="questions", questions=reply.questions[:MOST_QUESTIONS], **self._step())
        if reply.done and not (journal.findings or journal.subagents):
            return plan_entry(journal, [self._whole_question()], self._step())
        if reply.done:
            return self._report(reply, []) if journal.findings else self._draft(None, [])
        if self._requests and not reply.subtasks:
            return _lookup_entry(journal, self._requests, self._step())
        if not reply.subtasks and sum(entry["type"] == "recall" for entry in journal.entries) < _MOST_RECALLS:
            return RecallEntry(type="recall", ids=reply.recall, **self._step())
        if cap := _round_cap(journal):
            return {**plan_entry(journal, [], self._step()), "stop": cap}
        return plan_entry(journal, [subtask.stored() for subtask in reply.subtasks], self._step())

    async def write_last_report(self, stop: Note) -> Entry:
        if not self._journal.findings or stop["kind"] == "no_model":
            return self._draft(None, [stop])
        try:
            reply = self._parse(await self._gateway.ask(self._prompt(final=True), LeadReply))
        except CallFailed as error:
            return self._draft(None, [stop, _failure(error)])
        return self._report(reply, [stop]) if reply.done else self._draft(None, [stop])

    def _prompt(self, *, final: bool) -> Callable[[int], str]:
        step_started(
            "the lead is " + ("writing" if final else "weighing the findings" if self._journal.findings else "planning")
        )
        return lambda room: build_prompt(self._template, self._journal, room, self._offer, final=final)

    def _parse(self, reply: Reply) -> LeadReply:
        self._cut_off, journal = reply.cut_off, self._journal
        parsed = parse_reply(
            reply, needs_report=bool(journal.findings), outlines=self._offer.outlines, may_ask=journal.may_ask
        )
        if parsed.asks and not (parsed.done or parsed.subtasks):
            if parsed.call or not self._offer.looks_up:
                raise BadReply("only researchers can do that, so give subtasks")
            ids = {place: f"F{number}" for place, number in journal.looked_up_ids.items()}
            self._requests = requests_of(parsed, journal.looked_up, has_files=self._offer.has_files, ids=ids)
        return parsed

    def _report(self, reply: LeadReply, stops: list[Note]) -> Entry:
        draft = self._draft(reply.report, stops)
        if not reply.sections:
            return draft
        sections = sections_of(reply.sections, self._journal)
        return OutlineEntry(
            type="outline", opening=reply.report, sections=sections, stops=draft["stops"], **self._step()
        )

    def _draft(self, text: str | None, stops: list[Note]) -> DraftEntry:
        cut_off = [Note(kind="cut_off")] if text and self._cut_off and not self._gateway.meter.is_late else []
        limited_by = [Note(kind="budget", detail=limit)] if (limit := self._gateway.meter.limited_by) else []
        return DraftEntry(type="draft", text=text, stops=[*stops, *limited_by, *cut_off], **self._step())

    def _whole_question(self) -> Subtask:
        return Subtask(objective=self._journal.users_words, where_to_look="", queries=[])

    def _step(self) -> Step:
        return step_since(self._started, self._gateway.meter.charges)


def _failure(error: CallFailed) -> Note:
    kinds: dict[type, str] = {NoModel: "no_model", BudgetSpent: "budget", BadReply: "bad_reply"}
    return Note(kind=kinds.get(type(error), "lead_failed"), detail=describe(error))
