"""What nodes call a model through. It fits the context and the budget, retries, parses and counts."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from ..runtime.errors import BudgetSpent, FatalError, PassingFault, UsageError
from ..runtime.events import notice
from ..runtime.settings.corrections import corrected
from ..runtime.text import estimate_tokens
from ..runtime.workers.retry import Unavailable
from ..runtime.workers.submission import count_answered_call, keeping_paid_work
from .call import Call, Prompt, Reply, Terms
from .dialect import effort_field, limit_field
from .models import address, context_tokens, model_name, offer_of
from .prices import is_priced, price
from .replies import BadReply

T = TypeVar("T")
FALLBACK = "fallback"
_SENT_SECONDS = 0.25
_REST_SECONDS = 300

# Models that were given up on, so that each later call need not wait through the retries again.
_resting_until: dict[tuple[str, str], float] = {}


@dataclass(frozen=True)
class Gateway(Terms):
    """Calls made for one role in one step. They are charged to `meter`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", corrected(self.settings, self.operator))

    async def check(self) -> None:
        """Refuse, before anything is spent, settings that cannot work."""
        settings, model = self.settings, await self._model(self.role)
        name = model_name(model)
        if settings.fallback_model:
            await self._model(FALLBACK)
        if (settings.budget_tokens or settings.budget_dollars or settings.max_output_tokens) and not limit_field(model):
            notice(f"The {self.role} model {name} has no max_tokens field, so its replies cannot be limited")
        if self.effort and not effort_field(model):
            notice(f"The {self.role} model {name} has no reasoning_effort field, so set its effort on the model itself")

    async def decide(
        self,
        prompt: Callable[[int], str],
        parse: Callable[[Reply], T],
        schema: type[BaseModel] | None = None,
    ) -> T:
        """Ask, and if `parse` raises BadReply, ask once more with that error."""
        try:
            return await asyncio.to_thread(parse, await self.ask(prompt, schema))
        except BadReply as error:
            notice(f"The {self.role}'s reply could not be used ({error}); asking again")
            complaint = f"\n\nYour last reply could not be used: {error}. Reply again, in the format given above."
        reply = await self.ask(lambda room: prompt(room - estimate_tokens(complaint)) + complaint, schema)
        try:
            return await asyncio.to_thread(parse, reply)
        except BadReply:
            if reply.cut_off and self.meter.limited_by:
                raise BudgetSpent(self.meter.limited_by) from None
            raise

    async def ask(self, prompt: Prompt, schema: type[BaseModel] | None = None) -> Reply:
        with keeping_paid_work():
            reply = await self._ask_either(prompt, schema)
        count_answered_call()
        return reply

    async def _ask_either(self, prompt: Prompt, schema: type[BaseModel] | None) -> Reply:
        model = await self._model(self.role)
        fallback = await self._model(FALLBACK) if self.settings.fallback_model else model
        if fallback is model:
            return await self._ask(model, prompt, schema, self.role)
        if time.monotonic() < _resting_until.get(address(model), 0):
            notice(f"The {self.role} model {model_name(model)} was unavailable; going on with {model_name(fallback)}")
        else:
            try:
                return await self._ask(model, prompt, schema, self.role)
            except (PassingFault, Unavailable) as fault:
                _resting_until[address(model)] = time.monotonic() + _REST_SECONDS
                notice(f"{str(fault).rstrip('.')}; going on with {model_name(fallback)}")
        try:
            return await self._ask(fallback, prompt, schema, f"{self.role} ({FALLBACK})")
        except (PassingFault, FatalError):
            _resting_until.pop(address(model), None)
            raise

    async def context_room(self) -> int:
        """The tokens that a prompt may take."""
        return self._room(await context_tokens(await self.models.get(self.role, self.settings), self.settings))

    async def short_of(self, tokens: int) -> str | None:
        """The setting under which a prompt of this size is not affordable, if there is one."""
        if not self.meter.is_capped:
            return None
        rates = await asyncio.to_thread(price, offer_of(await self._model(self.role)), self.operator)
        affordable, budget = self.meter.room(rates)
        return budget if tokens > affordable else None

    def _room(self, context: int) -> int:
        """Leaves room for the reply, and for error in the estimate."""
        return int((context - min(self.settings.max_output_tokens or 16_000, context // 4)) * 0.9)

    async def _ask(self, model: BaseChatModel, prompt: Prompt, schema: type[BaseModel] | None, payer: str) -> Reply:
        loop, context = asyncio.get_running_loop(), await context_tokens(model, self.settings)
        # The price list is slow to load, so that is done while the model works.
        loading = loop.call_later(_SENT_SECONDS, loop.run_in_executor, None, is_priced, offer_of(model), self.operator)
        try:
            return await Call(self, model, context, schema, payer).fitted(prompt, self._room(context))
        finally:
            loading.cancel()

    async def _model(self, role: str) -> BaseChatModel:
        name = model_name(model := await self.models.get(role, self.settings))
        if self.settings.budget_dollars and not await asyncio.to_thread(is_priced, offer_of(model), self.operator):
            raise UsageError(f"budget_dollars needs the price of {name}, which is unknown. Give it in FANFOLD_PRICES.")
        return model
