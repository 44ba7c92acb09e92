"""One model call, start to finish: fit the context and the budget, retry, parse, count."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from pydantic import BaseModel

from ..runtime.budget import Meter
from ..runtime.errors import BudgetSpent, CallFailed, FatalError, PassingFault, UsageError
from ..runtime.events import notice
from ..runtime.retry import with_retries
from ..runtime.settings import Operator, Settings
from ..runtime.text import clean, describe, estimate_tokens, most_tokens
from ..runtime.usage import Charge
from .faults import Overflow, classify, is_unreachable
from .models import Models, context_tokens, model_name
from .prices import cost, price
from .replies import BadReply, without_reasoning

T = TypeVar("T")

# Given the tokens it may take, a prompt leaves out what matters least. That is how an overflow is cured.
Prompt = Callable[[int], str | list[BaseMessage]]

_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "content_filter"}
_SHORTEST_REPLY_TOKENS = 64
_MOST_SHRINKS = 5


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    tool_calls: Sequence[ToolCall] = ()


@dataclass(frozen=True)
class Gateway:
    """Calls made for one role in one step. They are charged to `meter`."""

    role: str
    models: Models
    settings: Settings
    operator: Operator
    meter: Meter = field(default_factory=Meter)
    # Called with the whole reply so far, as it grows.
    on_text: Callable[[str], None] | None = None
    # An answer under way at the deadline may finish; any other call is stopped there.
    writes_answer: bool = False
    # Whether its tokens appear in LangGraph's `messages` stream, where chat clients show them.
    speaks: bool = False
    tools: Sequence[dict[str, Any]] = ()

    async def check(self) -> None:
        """Refuse, before anything is spent, settings that cannot work."""
        name = model_name(await self.models.get(self.role, self.settings))
        if self.settings.budget_dollars and not await asyncio.to_thread(price, name, self.operator):
            raise UsageError(f"budget_dollars needs the price of {name}, which is unknown. Give it in FANFOLD_PRICES.")

    async def decide(
        self,
        prompt: Callable[[int], str],
        parse: Callable[[Reply], T],
        schema: type[BaseModel] | None = None,
    ) -> T:
        """Ask, and if `parse` raises BadReply, ask once more with that error."""
        try:
            return parse(await self.ask(prompt, schema))
        except BadReply as error:
            notice(f"The {self.role}'s reply could not be used ({error}); asking again")
            complaint = f"\n\nYour last reply could not be used: {error}. Reply again, in the format given above."
        return parse(await self.ask(lambda room: prompt(room - estimate_tokens(complaint)) + complaint, schema))

    async def ask(self, prompt: Prompt, schema: type[BaseModel] | None = None) -> Reply:
        model = await self.models.get(self.role, self.settings)
        room, refused_size = int(min(await self.context_room(), self._budget_room(model))), math.inf
        for _ in range(_MOST_SHRINKS):
            built = prompt(room)
            messages: list[BaseMessage] = [HumanMessage(built)] if isinstance(built, str) else built
            size = estimate_tokens(self._billed_text(messages))
            if size >= refused_size:
                break
            try:
                return await self._call_patiently(model, messages, schema)
            except Overflow as error:
                notice(f"{error}; sending less")
                room, refused_size = size * 6 // 10, size
        raise Overflow(f"{self._caller(model)} has too small a context for this prompt")

    async def context_room(self) -> int:
        """The tokens that a prompt may take, leaving room for the reply and for error in the estimate."""
        context = context_tokens(await self.models.get(self.role, self.settings), self.settings)
        return int((context - min(self.settings.max_output_tokens or 16_000, context // 4)) * 0.9)

    def _budget_room(self, model: BaseChatModel) -> float:
        rates = price(model_name(model), self.operator) if self.settings.budget_dollars else None
        affordable, _ = self.meter.room(rates)
        # The budget counts a prompt at its worst, about 1.6 times the estimate, and the reply needs the rest.
        return affordable * 0.4

    async def _call_patiently(
        self, model: BaseChatModel, messages: list[BaseMessage], schema: type[BaseModel] | None
    ) -> Reply:
        try:
            async with nullcontext() if self.writes_answer else self.meter.until_deadline():
                return await with_retries(lambda: self._call(model, messages, schema), self.settings)
        except PassingFault as fault:
            if is_unreachable(fault):
                raise FatalError(f"{self._caller(model)} cannot be reached. Check OPENAI_BASE_URL.") from None
            raise

    async def _call(self, model: BaseChatModel, messages: list[BaseMessage], schema: type[BaseModel] | None) -> Reply:
        self.meter.check_deadline()
        options = self._options(model, messages, schema)
        try:
            async with asyncio.timeout(self.settings.model_timeout):
                message = await self._send(model, messages, options)
        except TimeoutError:
            raise PassingFault(f"{self._caller(model)} took over {self.settings.model_timeout:g} s") from None
        except (CallFailed, FatalError):
            raise
        except Exception as error:  # every provider has error classes of its own
            raise classify(error, self._caller(model)) from error
        await self._charge(model, messages, message)
        finish = message.response_metadata.get("finish_reason") or message.response_metadata.get("stop_reason")
        reply = Reply(without_reasoning(clean(message.text)), str(finish).lower() in _CUT_OFF, message.tool_calls)
        if not (reply.text.strip() or reply.tool_calls):
            raise BadReply("it was cut off before any answer" if reply.cut_off else "it was empty")
        return reply

    def _options(
        self, model: BaseChatModel, messages: list[BaseMessage], schema: type[BaseModel] | None
    ) -> dict[str, Any]:
        """Nothing is sent that was not asked for, since compatible endpoints refuse what they do not know."""
        options: dict[str, Any] = {}
        if limit := self._reply_room(model, messages):
            options["max_tokens"] = limit
        if effort := self.settings.for_role(self.role, "effort") or self.settings.effort:
            options["reasoning_effort"] = effort
        if schema and self.settings.constrained:
            # In the body as it is, or the client would parse the reply itself and raise on a flawed one.
            json_schema = {"name": schema.__name__, "schema": schema.model_json_schema()}
            options["extra_body"] = {"response_format": {"type": "json_schema", "json_schema": json_schema}}
        return options

    def _reply_room(self, model: BaseChatModel, messages: list[BaseMessage]) -> int | None:
        if not (self.settings.budget_tokens or self.settings.budget_dollars):
            return self.settings.max_output_tokens
        size = most_tokens(self._billed_text(messages))
        affordable, limit = self.meter.room(price(model_name(model), self.operator, size), prompt_tokens=size)
        if affordable < _SHORTEST_REPLY_TOKENS:
            raise BudgetSpent(limit)
        possible = (model.profile or {}).get("max_output_tokens") or context_tokens(model, self.settings) // 4
        return int(min(affordable, self.settings.max_output_tokens or possible))

    async def _send(self, model: BaseChatModel, messages: list[BaseMessage], options: dict[str, Any]) -> AIMessage:
        runnable = model.bind_tools(self.tools) if self.tools else model
        config = RunnableConfig(
            run_name=self.role, tags=[] if self.speaks else [TAG_NOSTREAM], metadata={"fanfold_role": self.role}
        )
        if not self.on_text:
            return await runnable.ainvoke(messages, config, **options)
        text = ""
        chunks: list[Any] = []
        async for chunk in runnable.astream(messages, config, **options):
            chunks.append(chunk)
            if more := chunk.text:
                text += clean(more)
                self.on_text(without_reasoning(text))
        return add_ai_message_chunks(*chunks) if len(chunks) > 1 else chunks[0]

    async def _charge(self, model: BaseChatModel, messages: list[BaseMessage], reply: AIMessage) -> None:
        usage = reply.usage_metadata
        estimate = estimate_tokens(self._billed_text(messages))
        read = usage["input_tokens"] if usage else estimate
        written = usage["output_tokens"] if usage else estimate_tokens(reply.text)
        cached = usage.get("input_token_details", {}).get("cache_read", 0) if usage else 0
        if estimate > 2000 and read < estimate / 3:
            notice(f"{self._caller(model)} read {read} of about {estimate} tokens. Set context_tokens to its limit.")
        dollars = await asyncio.to_thread(cost, model_name(model), self.operator, read, written, cached)
        self.meter.charge(
            Charge(role=self.role, input_tokens=read, output_tokens=written, search_credits=0, dollars=dollars)
        )

    def _billed_text(self, messages: list[BaseMessage]) -> str:
        return "\n".join([*(message.text for message in messages), *map(str, self.tools)])

    def _caller(self, model: BaseChatModel) -> str:
        url = getattr(model, "openai_api_base", None)
        return describe(f"The {self.role} model {model_name(model)}" + (f" at {url}" if url else ""))
