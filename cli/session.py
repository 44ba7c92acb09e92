"""Running a graph from the command line: stored as it goes, shown as it goes, and resumable however it ends.

A command that runs a graph also has `build(record, storage)`, `deliver(output, args)`, `describe(state)`, and, if its
graph can pause, `answer(interrupt)`. A conversation has no end to run to, so its command has `talk(record, storage)`.
"""

import argparse
import asyncio
import os
import sys
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from ..llm.providers import MODEL_VARIABLES
from ..runtime.errors import FatalError, UsageError
from ..runtime.graph import Graph
from ..runtime.settings.corrections import corrections_in_environment
from ..runtime.storage.runs import RunRecord, Storage
from .main import command
from .overwrite import protect_inputs
from .progress import progress
from .review import review_cost

_CONNECTIONS = (*MODEL_VARIABLES, "TAVILY_API_KEY", "FANFOLD_TAVILY_URL", "FANFOLD_SEARXNG_URL")
_UNFINISHED = ("running", "interrupted", "failed", "paused")


def new_record(
    graph: str, title: str, input: dict[str, Any], settings: dict[str, Any], options: dict[str, Any]
) -> RunRecord:
    return RunRecord(
        run_id=uuid4().hex[:8],
        graph=graph,
        title=title,
        created=datetime.now(UTC).isoformat(),
        status="new",
        input=input,
        settings=settings,
        options=options,
        variables=[name for name in _CONNECTIONS if os.environ.get(name)],
    )


def config_of(record: RunRecord) -> RunnableConfig:
    # LangGraph takes input that comes again under the same run id as a resume.
    return {"configurable": {"thread_id": record["run_id"]}, "metadata": {"run_id": record["run_id"]}}


async def run_to_the_end(record: RunRecord, storage: Storage, args: argparse.Namespace) -> int:
    """Starts the run or resumes it, and returns the exit code."""
    protect_inputs(getattr(args, "output", None), record["options"])
    if record["status"] in _UNFINISHED:
        check_connections(record)
    async with storage.claim(record["run_id"]):
        if talk := getattr(command(record["graph"]), "talk", None):
            return await talk(record, storage)
        output = await _finish(record, storage)
    return command(record["graph"]).deliver(output, args)


def output_of(record: RunRecord, graph: Graph, state: dict[str, Any]) -> dict[str, Any]:
    if not state.get("status"):
        raise UsageError(f"That run has no answer yet. Finish it with: fanfold resume {record['run_id']}")
    return {key: state[key] for key in graph.output_channels if key in state}


def check_connections(record: RunRecord) -> None:
    """In a shell without them, a resume would end the run with no model, or send its text to another host."""
    if missing := [name for name in record.get("variables", ()) if name not in os.environ]:
        raise UsageError(f"That run started with {' and '.join(missing)} set. Do the same (empty, to go without).")


async def _finish(record: RunRecord, storage: Storage) -> dict[str, Any]:
    module = command(record["graph"])
    graph: Graph = module.build(record, storage)
    how_to_resume = f"Resume with: fanfold resume {record['run_id']}"
    try:
        await _stream(graph, record["input"], record, storage)
        while (state := await graph.aget_state(config_of(record))).interrupts:
            await _mark(record, "paused", storage)
            request = state.interrupts[0].value
            if "error" in request:
                print(f"That cannot be run: {request['error']}.", file=sys.stderr)
            if request.get("type") == "cost_review":
                answer = "yes" if record["settings"].get("yes") else review_cost(request["estimate"])
            elif (answer := module.answer(request)) is None:
                raise FatalError("The run is waiting for your review.")
            await _stream(graph, Command(resume=answer), record, storage)
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as error:
        stopped = not isinstance(error, Exception)
        if record["status"] == "new":
            # It will never be listed, so nobody could delete its input later.
            with suppress(Exception):
                await storage.checkpointer.adelete_thread(record["run_id"])
        else:
            error.add_note(how_to_resume)
            if stopped:
                print(f"\nInterrupted. {how_to_resume}", file=sys.stderr)
        if record["status"] == "running":
            # If it is the store that failed, the first error is the one to show.
            with suppress(Exception):
                await _mark(record, "interrupted" if stopped else "failed", storage)
        raise
    output = output_of(record, graph, state.values)
    await _mark(record, output["status"], storage)
    return output


async def _stream(graph: Graph, input: object, record: RunRecord, storage: Storage) -> None:
    # A new run is listed only once its first node has accepted the call.
    if record["status"] != "new":
        await _mark(record, "running", storage)
    names = getattr(graph.context_schema, "model_fields", ())
    context = corrections_in_environment(names) | {k: v for k, v in record["settings"].items() if k in names}
    events: Any = graph.astream(input, config_of(record), context=context, stream_mode="custom", durability="sync")
    with progress(record["run_id"], record["title"]) as show:
        async with aclosing(events):
            async for event in events:
                if record["status"] == "new" and event.get("type") == "run_started":
                    await _mark(record, "running", storage)
                show(event)


async def _mark(record: RunRecord, status: str, storage: Storage) -> None:
    record["status"] = status
    await storage.save(record)
