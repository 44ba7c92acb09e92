"""The pool that runs a conversation's helpers: bounded, timed, cancellable and traced."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from opentelemetry.trace import StatusCode, set_span_in_context
from typing_extensions import TypedDict

from .budget import UNLIMITED, Allowance
from .bus import EventBus
from .errors import BudgetSpent, UsageError
from .events import current_writer
from .meter import Meter
from .telemetry import tracer, turn_span
from .text import describe
from .usage import Charge
from .workers.gate import gate

Work = Callable[[Meter], Awaitable[dict[str, Any]]]
WorkerStatus = Literal["done", "failed", "timed_out", "cancelled"]


class WorkerType(StrEnum):
    PLANNER = "planner"
    RETRIEVER = "retriever"
    SUMMARIZER = "summarizer"
    INDEXER = "indexer"
    TOOL_PREPARER = "tool_preparer"
    REASONER = "reasoner"


@dataclass(frozen=True)
class WorkerConfig:
    """`allowance` is what the worker may spend. `timeout` includes its wait for a slot."""

    worker_type: WorkerType
    correlation_id: str
    allowance: Allowance = field(default_factory=UNLIMITED.copy)
    timeout: float | None = None


class WorkerResult(TypedDict):
    worker_type: str
    status: WorkerStatus
    output: dict[str, Any]
    error: str | None
    duration_ms: float
    charges: list[Charge]


class WorkerSpawned(TypedDict):
    type: Literal["worker_spawned"]
    correlation_id: str
    worker_type: str


class WorkerCompleted(TypedDict):
    type: Literal["worker_completed"]
    correlation_id: str
    worker_type: str
    status: WorkerStatus
    error: str | None
    duration_ms: float


class WorkerPool:
    """`max_concurrency` bounds all workers together, and `limits` those of one type."""

    def __init__(
        self, max_concurrency: int = 32, limits: Mapping[WorkerType, int] | None = None, bus: EventBus | None = None
    ) -> None:
        self._max_concurrency, self._limits, self.bus = max_concurrency, dict(limits or {}), bus or EventBus()
        if min([max_concurrency, *self._limits.values()]) < 1:
            raise UsageError("A pool with a limit below 1 could run nothing. Give each limit as 1 or more.")
        self._running: dict[asyncio.Task[dict[str, Any]], str] = {}

    async def delegate(self, config: WorkerConfig, work: Work) -> WorkerResult:
        """A worker's failure is its result. Only the caller's own cancellation is raised."""
        started, meter = time.perf_counter(), Meter(config.allowance)
        kind, correlation_id = config.worker_type.value, config.correlation_id
        self._publish(WorkerSpawned(type="worker_spawned", correlation_id=correlation_id, worker_type=kind))
        with tracer.start_as_current_span(
            f"worker.{kind}", set_span_in_context(turn_span()), attributes=_traced(config)
        ) as span:
            task = asyncio.create_task(self._in_a_slot(config.worker_type, work, meter))
            self._running[task] = correlation_id
            late = False
            try:
                late = not (await asyncio.wait([task], timeout=config.timeout))[0]
            finally:
                del self._running[task]
                if task.cancel():
                    await asyncio.wait([task])
                status, error = ("timed_out", f"it took over {config.timeout:g} s") if late else _outcome(task)
                duration_ms = round((time.perf_counter() - started) * 1000, 3)
                span.set_status(StatusCode.ERROR if error else StatusCode.OK, error)
                self._publish(
                    WorkerCompleted(
                        type="worker_completed",
                        correlation_id=correlation_id,
                        worker_type=kind,
                        status=status,
                        error=error,
                        duration_ms=duration_ms,
                    )
                )
        output = task.result() if status == "done" else {}
        return WorkerResult(
            worker_type=kind, status=status, output=output, error=error, duration_ms=duration_ms, charges=meter.charges
        )

    def cancel(self, correlation_id: str) -> int:
        """Stops the workers of one turn, which goes on without them. Returns how many there were."""
        tasks = [task for task, owner in list(self._running.items()) if owner == correlation_id]
        for task in tasks:
            task.get_loop().call_soon_threadsafe(task.cancel)
        return len(tasks)

    async def _in_a_slot(self, kind: WorkerType, work: Work, meter: Meter) -> dict[str, Any]:
        # The type's gate comes first, so that workers held at it take no slot from other types.
        async with gate((self, kind), self._limits.get(kind, self._max_concurrency)), gate(self, self._max_concurrency):
            return await work(meter)

    def _publish(self, event: WorkerSpawned | WorkerCompleted) -> None:
        self.bus.publish(event)
        if write := current_writer():
            write(event)


def _traced(config: WorkerConfig) -> dict[str, str]:
    return {"correlation_id": config.correlation_id, "worker_type": config.worker_type.value}


def _outcome(task: asyncio.Task[Any]) -> tuple[WorkerStatus, str | None]:
    if task.cancelled():
        return "cancelled", "it was cancelled"
    if isinstance(error := task.exception(), BudgetSpent):
        return "failed", f"it reached its {error} limit"
    return ("failed", describe(error)) if error else ("done", None)
