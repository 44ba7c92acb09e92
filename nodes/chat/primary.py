"""The primary agent: the only one that speaks to the user. Every call is a fresh prompt, with no tool history."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from ...llm import BadReply, Reply, ToolsRefused
from ...llm.replies import why_it_failed
from ...runtime.budget import Allowance, budget_left
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import notice
from ...runtime.meter import Meter
from ...runtime.text import estimate_tokens, paragraphs
from ...runtime.usage import Charge
from ..phrases import ENGLISH
from .attachments import Reading
from .background.tasks import describe_task, worth_listing
from .consent import note_files_shown, note_recalled
from .conversation import Assistant, Conversation
from .evidence import findings_of, recalled
from .helpers import conversation_of, history_allowance
from .history import folded_pastes, instructions_of, request_of, unfolded
from .indexer import folders_of
from .primary_prompt import Briefing, Fitted
from .speech import Speech
from .state import ChatState
from .tool_calls import TOOLS, definition, json_protocol, read_calls

CUT_OFF = "The reply was cut off at the model's output limit."
NO_ANSWER = "I could not answer: {detail}."
HISTORY_CUT = "Only {detail}% of your earlier messages was read. The rest did not fit the context or the budget."
_RESERVE_FOR_CITATIONS = 0.1


async def primary(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    turn, conversation = state["turn"].copy(), conversation_of(state, assistant)
    briefing, settings = await _briefing(state, conversation), conversation.settings
    await note_files_shown(state, conversation, list(briefing.findings.values()))
    await note_recalled(state, conversation)
    tools = tools_for(conversation) if turn["tool_rounds"] < settings.max_tool_rounds else []
    meter = Meter(budget_of(state, conversation, _RESERVE_FOR_CITATIONS if briefing.findings else 0))
    speaker = _Speaker(state, conversation, briefing, meter)
    try:
        reply = await speaker.ask(tools)
    except CallFailed as error:
        turn["problem"] = conversation.phrase(NO_ANSWER, briefing.request, detail=_cause(error))
    else:
        words, calls = read_calls(reply)
        turn["cuts"] = _cuts(speaker.sent, briefing.request, conversation)
        turn["reply"], turn["calls"] = paragraphs(turn["reply"], words), calls if tools else []
        if calls and not (tools or words):
            turn["problem"] = conversation.phrase(NO_ANSWER, briefing.request, detail="the max_tool_rounds limit")
        elif meter.is_late:
            turn["calls"] = []
            turn["problem"] = conversation.phrase(ENGLISH["budget"], briefing.request, detail=meter.limited_by)
        elif reply.cut_off and calls:
            # Mended, half of a question would pass for a whole one.
            turn["calls"], turn["problem"] = [], conversation.phrase(CUT_OFF, briefing.request)
        elif reply.cut_off:
            turn["problem"] = conversation.phrase(CUT_OFF, briefing.request)
    turn["shown"], turn["charges"] = speaker.speech.shown, [*turn["charges"], *meter.charges]
    return {"turn": turn, "tools_refused": speaker.tools_refused}


def after_speaking(state: ChatState) -> str:
    return "use_tools" if state["turn"]["calls"] else "answer"


def tools_for(conversation: Conversation) -> list[str]:
    has_documents = conversation.remembers and folders_of(conversation)
    return [name for name in TOOLS if name != "remember_documents" or has_documents]


def charges_of(state: ChatState) -> list[Charge]:
    return [*(charge for result in state["worker_results"] for charge in result["charges"]), *state["turn"]["charges"]]


def budget_of(state: ChatState, conversation: Conversation, reserve: float = 0) -> Allowance:
    return budget_left(conversation.settings, state["turn"]["started"], charges_of(state), reserve)


class _Speaker:
    sent: Fitted

    def __init__(self, state: ChatState, conversation: Conversation, briefing: Briefing, meter: Meter) -> None:
        self._turn, self._conversation, self._briefing, self._meter = state["turn"], conversation, briefing, meter
        self.speech = Speech(state["run_id"], self._turn["shown"])
        self.tools_refused = state.get("tools_refused", False)

    async def ask(self, tools: Sequence[str]) -> Reply:
        try:
            return await self._call(tools)
        except ToolsRefused as error:
            notice(f"{error}; asking for tools in JSON from now on")
            self.tools_refused = True
        except BadReply as error:
            notice(f"The reply could not be used ({error}); asking again")
        return await self._call(tools)

    async def _call(self, tools: Sequence[str]) -> Reply:
        native = self._conversation.settings.native_tools and not self.tools_refused
        offered = [definition(name) for name in tools if native]
        protocol = json_protocol(tools) if tools and not native else ""
        gateway = self._conversation.gateway(
            "primary", self._meter, on_text=self._stream, writes_answer=True, tools=offered
        )
        beside = estimate_tokens(str(offered))

        def prompt(room: int) -> list[BaseMessage]:
            # The gateway tries several sizes, and sends the last.
            self.sent = self._briefing.fit(room - beside, protocol)
            return self.sent.messages

        return await gateway.ask(prompt)

    def _stream(self, text: str) -> None:
        after_research = bool(self._turn["research"] or self._briefing.findings)
        self.speech.draft(self._turn["reply"], text, after_research=after_research)


async def _briefing(state: ChatState, conversation: Conversation) -> Briefing:
    turn = state["turn"]
    plans = (
        result["output"].get("text", "") for result in state["worker_results"] if result["worker_type"] == "planner"
    )
    said = [f"(You have already told the user: {turn['reply']})"] if turn["reply"] else []
    return Briefing(
        template=conversation.resources.prompts["primary"],
        settings=conversation.settings,
        instructions=instructions_of(state),
        request=request_of(state),
        history=[*folded_pastes(state), *unfolded(state, turn["request_id"], conversation.scope.admits_url)],
        history_tokens=await history_allowance(conversation),
        summary=state["summary"]["text"] if "summary" in state else "",
        recalled=recalled(state),
        findings=await findings_of(state, conversation),
        attached=await asyncio.to_thread(Reading.of, state) if state.get("attachments") else Reading(),
        tasks=[describe_task(task) for task in reversed(worth_listing(await conversation.tasks.all()))],
        plan=next(plans, ""),
        tool_results=[*turn["tool_results"], *said],
    )


def _cuts(sent: Fitted, request: str, conversation: Conversation) -> list[str]:
    parts = sent.of_attachments.items()
    cuts = [conversation.phrase(ENGLISH["part_read"], request, subject=name, detail=str(part)) for name, part in parts]
    if sent.of_history < 100:
        cuts.append(conversation.phrase(HISTORY_CUT, request, detail=str(sent.of_history)))
    return cuts


def _cause(error: CallFailed) -> str:
    if isinstance(error, BudgetSpent):
        return f"the turn reached its {error} limit"
    return why_it_failed(error).rstrip(".")
