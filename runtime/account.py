"""What a run has spent, shared by all of its workers and kept across a failure or a kill.

A step's charges reach the run's state only if the step ends well. So each call is also written to the checkpointer
before it is made, at its worst case, and again once its cost is known.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, NotRequired, Self
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint
from typing_extensions import TypedDict

from .upstream import checkpointer_in, threaded_saver
from .usage import Charge
from .workers.loop import on_background_loop
from .workers.submission import submission_of


class Amount(NamedTuple):
    tokens: float = 0
    dollars: float = 0

    @classmethod
    def of(cls, charges: Iterable[Charge]) -> Self:
        tokens = dollars = 0
        for charge in charges:
            tokens += charge["input_tokens"] + charge["output_tokens"]
            dollars += charge["dollars"] or 0
        return cls(tokens, dollars)

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.dollars + other.dollars)

    def less(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.dollars - other.dollars)

    def over(self, limit: "Amount") -> str | None:
        """The name of the setting whose part of `limit` this passes, if any."""
        if self.tokens and self.tokens > limit.tokens:
            return "budget_tokens"
        return "budget_dollars" if self.dollars and self.dollars > limit.dollars + 1e-12 else None


class _Line(TypedDict):
    """`step` names the LangGraph task that made the call. A resume runs an unfinished task under the same name."""

    call: str
    step: str
    settled: bool
    charge: Charge | None
    member: NotRequired[tuple[str, int] | None]


class Account:
    """`held` has the worst case of each call in flight, and `begun` the members of each team that have made a call.

    Callers hold `turn` while they wait for room.
    """

    def __init__(self) -> None:
        self.spent, self.held = Amount(), dict[str, Charge]()
        self.begun = defaultdict[str, set[int]](set)
        self.turn, self._freed = asyncio.Lock(), asyncio.Event()
        self._book: tuple[BaseCheckpointSaver[Any], RunnableConfig] | None = None
        self._earlier: dict[str, list[Charge]] = {}
        self._is_open = False

    @classmethod
    def of_run(cls, started: float) -> "Account":
        """Outside any graph, there is nobody to share it with."""
        submission = submission_of(var_child_runnable_config.get())
        return submission.accounts.setdefault(started, cls()) if submission else cls()

    async def open(self, started: float, known: Amount) -> list[Charge]:
        """Returns what this step spent when it last ran and did not end. `known` is what the run's state shows."""
        if not self._is_open:
            async with self.turn:
                if not self._is_open:
                    await self._read(started)
                    self._is_open = True
        unseen = Amount(*(max(0, part) for part in known.less(self.spent)))
        if unseen.tokens or unseen.dollars > 1e-9:
            tokens = int(unseen.tokens)
            charge = Charge(role="", input_tokens=tokens, output_tokens=0, search_credits=0, dollars=unseen.dollars)
            self.spent = self.spent.plus(unseen)
            await self._write(_Line(call=uuid4().hex, step="", settled=True, charge=charge))
        return self._earlier.pop(_this_step(), [])

    async def freed(self) -> None:
        """Waits for a call in flight to end."""
        await self._freed.wait()

    def hold(self, worst_case: Charge, member: tuple[str, int] | None) -> str:
        self._begin(member)
        self.held[call := uuid4().hex] = worst_case
        return call

    async def record(self, call: str, member: tuple[str, int] | None) -> None:
        await self._write(_Line(call=call, step=_this_step(), settled=False, charge=self.held[call], member=member))

    async def settle(self, call: str, charge: Charge | None) -> None:
        worst_case = self.held.pop(call)
        self.spent = self.spent.plus(Amount.of([charge] if charge else []))
        self._freed.set()
        self._freed.clear()
        if charge != worst_case:
            await asyncio.shield(self._write(_Line(call=call, step=_this_step(), settled=True, charge=charge)))

    def _begin(self, member: tuple[str, int] | None) -> None:
        if member:
            self.begun[member[0]].add(member[1])

    async def _read(self, started: float) -> None:
        """The lines are the writes of one empty checkpoint, in a namespace of its own on the run's thread."""
        ambient = var_child_runnable_config.get() or {}
        saver, thread_id = checkpointer_in(ambient), ambient.get("configurable", {}).get("thread_id")
        if not saver or thread_id is None:
            return
        saver = threaded_saver(saver) if on_background_loop() else saver
        place = RunnableConfig(configurable={"thread_id": thread_id, "checkpoint_ns": f"spending:{started!r}"})
        if not (stored := await saver.aget_tuple(place)):
            self._book = saver, await saver.aput(place, empty_checkpoint(), {"source": "update", "step": -1}, {})
            return
        self._book = saver, stored.config
        lines: list[_Line] = [line for _, _, line in stored.pending_writes or ()]
        for line in lines:
            self._begin(line.get("member"))
        for line in {line["call"]: line for line in sorted(lines, key=lambda line: line["settled"])}.values():
            if charge := line["charge"]:
                self.spent = self.spent.plus(Amount.of([charge]))
                self._earlier.setdefault(line["step"], []).append(charge)

    async def _write(self, line: _Line) -> None:
        if self._book:
            saver, place = self._book
            await saver.aput_writes(place, [("spending", line)], str(uuid4()))


def _this_step() -> str:
    return (var_child_runnable_config.get() or {}).get("configurable", {}).get("checkpoint_ns", "outside")
