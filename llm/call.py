"""The attempts behind one answer from a model: shrink, wait, respell and count, until it comes or cannot."""

import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall
from langchain_core.runnables import RunnableConfig
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel

from ..runtime.errors import BudgetSpent, CallFailed, FatalError, PassingFault
from ..runtime.events import notice
from ..runtime.meter import Meter
from ..runtime.settings import Operator, Settings
from ..runtime.text import clean, describe, estimate_tokens, storable
from ..runtime.workers.retry import Unavailable, with_retries
from .caching import with_cache_marks
from .dialect import Wishes, configured, dialect_of, own_limit
from .endings import ending_of, reasons_of
from .exchange import Exchange, answer_text
from .faults import Filtered, Overflow, Unreachable, affordable_reply, classify, how_to_reach
from .models import Models, address, offer_of, openai_client
from .prices import is_priced
from .providers import provider_of
from .replies import BadReply, tool_calls, without_reasoning
from .spending import Quote, Spending
from .throttle import throttle
from .truncation import Count, room_that_is_read

# Given the tokens it may take, a prompt leaves out what matters least. That is how an overflow is cured.
Prompt = Callable[[int], str | list[BaseMessage]]

_MOST_SHRINKS = 8
_MOST_RESPELLINGS = 5
_LEAST_REPLY_ROOM = 1_000
_LONGEST_BUDGETED_REPLY = 32_000
# The least that OpenAI takes.
_RECOUNT_REPLY_TOKENS = 16


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    tool_calls: Sequence[ToolCall] = ()


@dataclass(frozen=True)
class Terms:
    """Who calls, with which settings, and at whose cost."""

    role: str
    models: Models
    settings: Settings
    operator: Operator
    meter: Meter = field(default_factory=Meter)
    # Called with the whole reply so far, as it grows.
    on_text: Callable[[str], None] | None = None
    # Every call is stopped at the deadline, but an answer keeps the sentences that it has streamed.
    writes_answer: bool = False
    # The reply may hold a file's text, so its control characters and think tags are kept.
    verbatim: bool = False
    tools: Sequence[dict[str, Any]] = ()

    @property
    def effort(self) -> str | None:
        return self.settings.for_role(self.role, "effort") or self.settings.effort


class Call:
    def __init__(
        self, terms: Terms, model: BaseChatModel, context: int, schema: type[BaseModel] | None, charged_to: str
    ) -> None:
        self._terms, self._model, self._context = terms, model, context
        self._schema = schema if terms.settings.constrained else None
        self._settings, self._meter = terms.settings, terms.meter
        self._spending = Spending(charged_to, offer_of(model), terms.operator, terms.meter)
        self._throttle = throttle(address(model))
        self._stream = terms.on_text is not None
        self._sent_size, self._sent_limit = 0, 0
        self._refused_size = self._refused_limit = self._longest_reply = math.inf
        self._affordable_reply: int | None = None
        self._is_modest = True
        url, name = address(model)
        self._caller = describe(f"The {terms.role} model {name}" + (f" at {url}" if url else ""))

    async def fitted(self, prompt: Prompt, room: int) -> Reply:
        for _ in range(_MOST_SHRINKS):
            room = room_that_is_read(self._model, room)
            try:
                return await self._patiently(prompt, room)
            except Overflow as error:
                if self._was_refused:
                    break
                notice(f"{error}; sending less")
                self._refused_size, self._refused_limit = self._sent_size, self._sent_limit
                room = self._sent_size * 6 // 10
                # The room kept for the reply counts against the context too.
                self._longest_reply = max(self._sent_limit // 2, _LEAST_REPLY_ROOM)
        raise Overflow(f"{self._caller} has too small a context for this prompt")

    @property
    def _was_refused(self) -> bool:
        return self._sent_size >= self._refused_size and self._sent_limit >= self._refused_limit

    async def _patiently(self, prompt: Prompt, room: int) -> Reply:
        try:
            return await with_retries(lambda: self._attempt(prompt, room), self._settings, self._meter.sleep)
        except Unreachable as fault:
            if "CERTIFICATE" in str(fault):
                raise FatalError(f"{fault}. Name your certificate authority in SSL_CERT_FILE.") from None
            raise Unavailable(f"{fault}. {how_to_reach(provider_of(self._model))}.") from None

    async def _attempt(self, prompt: Prompt, room: int) -> Reply:
        for _ in range(_MOST_RESPELLINGS):
            # Quoted for each attempt, since one that was lost has used up some of the budget.
            async with self._paying(lambda: self._quote(prompt, room)) as quote:
                text = self._billed_text(messages := _messages(prompt, quote.room))
                self._sent_size, self._sent_limit = estimate_tokens(text), quote.limit or 0
                message = await self._send(messages, quote)
            if isinstance(message, Reply):
                return message
            if message is None:
                continue
            await self._check_it_was_read(Count(self._model, messages, text, _tokens_read(message)))
            if not (quote.is_modest and ending_of(message, needs_reason=False) == "cut off"):
                return self._reply(message, quote)
            self._is_modest = False
        raise CallFailed(f"{self._caller} refused the request however it was spelt")

    @asynccontextmanager
    async def _paying(self, quoted: Callable[[], Quote]) -> AsyncGenerator[Quote]:
        async with self._meter.until_deadline():
            await self._throttle.wait_for_turn(self._meter.sleep)
        async with self._throttle.calling(), self._meter.paying(quoted) as quote:
            yield quote

    async def _check_it_was_read(self, count: Count) -> None:
        if not await count.is_in_doubt():
            return
        try:
            recount = await with_retries(lambda: self._recount(count), self._settings, self._meter.sleep)
        except CallFailed:
            # The other signs are mostly chance, and the reply is paid for.
            if count.is_too_low:
                raise
            return
        if count.is_shown_cut_by(recount):
            raise Overflow(f"{self._caller} read only {count.tokens} tokens of its prompt")

    async def _recount(self, count: Count) -> int:
        text = self._billed_text(messages := count.with_a_line_more())

        def quoted() -> Quote:
            return self._spending.quote(lambda _: text, estimate_tokens(text), _RECOUNT_REPLY_TOKENS, modest=False)

        for _ in range(_MOST_RESPELLINGS):
            async with self._paying(quoted) as quote:
                if isinstance(message := await self._send(messages, quote, to_count=True), AIMessage):
                    return _tokens_read(message)
        raise CallFailed(f"{self._caller} refused the request however it was spelt")

    def _quote(self, prompt: Prompt, room: int) -> Quote:
        model, longest = self._model, self._affordable_reply or self._settings.max_output_tokens
        if longest or self._meter.is_capped:
            possible = (model.profile or {}).get("max_output_tokens") or self._context // 4
            longest = longest or own_limit(model) or min(possible, _LONGEST_BUDGETED_REPLY)
            longest = int(min(longest, self._longest_reply, dialect_of(model).longest_reply or math.inf))
        return self._spending.quote(
            lambda size: self._billed_text(_messages(prompt, size)), room, longest, modest=self._is_modest
        )

    async def _send(
        self, messages: list[BaseMessage], quote: Quote, *, to_count: bool = False
    ) -> AIMessage | Reply | None:
        """A Reply is what had streamed by the deadline. None if it is to be sent again, with an option respelt."""
        worst_case, quote.charge = quote.charge, None
        terms, text = self._terms, self._billed_text(messages)
        if to_count:
            terms = replace(terms, on_text=terms.on_text and _ignore, writes_answer=False)
        if self._was_refused:
            raise Overflow("It would be sent unchanged")
        wishes = Wishes(self._context, quote.limit, terms.effort, self._schema, self._stream, terms.tools)
        model, messages = configured(self._model, wishes), with_cache_marks(messages, self._model, terms.role)
        config = RunnableConfig(run_name=terms.role, tags=[TAG_NOSTREAM], metadata={"fanfold_role": terms.role})
        exchange = Exchange(self._settings.model_timeout, terms.on_text)
        self._meter.check_deadline()
        lost = True
        try:
            async with self._meter.until_deadline():
                message = await exchange.run(model, messages, terms.tools, config)
            lost = False
        except BudgetSpent as limit:
            if not (terms.writes_answer and (written := exchange.whole_sentences)):
                raise
            self._meter.limited_by = str(limit)
            return Reply(written, cut_off=True)
        except (FatalError, GraphBubbleUp):
            lost = False
            raise
        except CallFailed:
            raise
        except Exception as error:  # noqa: BLE001 (every provider has error classes of its own)
            if self._respelt(error, quote.limit, to_count=to_count):
                lost = False
                return None
            fault = self._fault(error, exchange)
            lost = bool(exchange.text) or (isinstance(fault, CallFailed) and not fault.unbilled)
            # Without its cause, whose text may echo the key into a log.
            raise fault from None
        finally:
            if lost:
                quote.charge = worst_case if self._meter.is_capped else self._spending.estimated(text, exchange.text)
        quote.charge = self._spending_on(message).of_reply(text, message, worst_case)
        return message

    def _respelt(self, error: Exception, limit: int | None, *, to_count: bool) -> bool:
        if to_count:
            # A limit of a few tokens may be refused for its name, but says nothing of how long a reply can be.
            dialect = dialect_of(self._model)
            (trial := replace(dialect)).learn(error, limit)
            tried, dialect.limit_name = dialect.limit_name, trial.limit_name
            return tried != trial.limit_name
        # Less than is stated, since other workers are spending the same credit.
        if _LEAST_REPLY_ROOM <= (affordable := (affordable_reply(error) or 0) * 3 // 4) < (limit or math.inf):
            self._affordable_reply = affordable
            return True
        return bool(openai_client(self._model)) and dialect_of(self._model).learn(error, limit)

    def _spending_on(self, message: AIMessage) -> Spending:
        """An Azure deployment or a gateway's alias has a name of its own, but its reply names the model behind it."""
        spending, served = self._spending, message.response_metadata.get("model_name")
        if not (served and isinstance(served, str)) or is_priced(spending.model, spending.operator):
            return spending
        return replace(spending, model=spending.model._replace(name=served))

    def _fault(self, error: Exception, exchange: Exchange) -> CallFailed | FatalError:
        if isinstance(error, TimeoutError):
            what = "stalled in mid-reply" if exchange.text else f"took over {exchange.timeout:g} s (model_timeout)"
            return PassingFault(f"{self._caller} {what}")
        if not exchange.chunks and "No generation chunks" in str(error):
            # The body was no stream. It may be a whole reply, or an error, and a plain request will show which.
            self._stream = False
        return classify(error, self._caller, self._model, with_tools=bool(self._terms.tools))

    def _reply(self, message: AIMessage, quote: Quote) -> Reply:
        # LangChain checks this for the other providers' streams.
        ending = ending_of(message, needs_reason=provider_of(self._model).name == "ollama")
        text = answer_text(message)
        text = storable(text) if self._terms.verbatim else without_reasoning(clean(text))
        if ending == "out of context":
            raise Overflow(f"{self._caller} ran out of context")
        if ending == "broken":
            reasons = reasons_of(message) or ["the stream broke off"]
            raise PassingFault(f"{self._caller} failed in mid-reply ({reasons[-1]})")
        cut_off = ending != "whole"
        budget = quote.budget if ending == "cut off" else None
        self._meter.limited_by = budget or self._meter.limited_by
        if (calls := tool_calls(message)) or text.strip():
            return Reply(text, cut_off, calls)
        if ending == "filtered":
            raise Filtered(f"{self._caller} has a content filter, which withheld the reply")
        if budget:
            raise BudgetSpent(budget)
        raise BadReply("it was cut off before any answer" if cut_off else "it was empty")

    def _billed_text(self, messages: list[BaseMessage]) -> str:
        calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
        return "\n".join([*(message.text for message in messages), *map(str, [*calls, *self._terms.tools])])


def _messages(prompt: Prompt, room: int) -> list[BaseMessage]:
    built = prompt(room)
    return [HumanMessage(built)] if isinstance(built, str) else built


def _ignore(_: str) -> None:
    """A recount streams if the first request did, so that it is counted alike, but its words are for nobody."""


def _tokens_read(message: AIMessage) -> int:
    return message.usage_metadata["input_tokens"] if message.usage_metadata else 0
