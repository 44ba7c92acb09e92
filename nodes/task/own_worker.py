"""A worker that the operator supplied: any Runnable or compiled graph."""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, cast

from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.runnables.config import ContextThreadPoolExecutor, merge_configs
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp

from ...llm.prices import cost
from ...llm.prompts import fill
from ...runtime.budget import lending, seconds_left, spent_limit
from ...runtime.errors import BudgetSpent, CallFailed, FatalError
from ...runtime.graph import Graph
from ...runtime.meter import Meter
from ...runtime.settings import Operator, Settings
from ...runtime.settings.task import TaskSettings
from ...runtime.text import clean, describe, one_line, storable
from ...runtime.usage import Charge, Usage
from ...runtime.workers.gate import invoked_sync
from .material import Material
from .state import Work
from .vetting import vet

_REQUEST = "{{instruction}}\n\n<target>{{target}}</target>"
_CONTENT = "\n<content>\n{{content}}\n</content>"
_TEXT_KEYS = ("result", "report", "answer", "output")
_ABOUT_THE_ANSWER = {"words", "style"}


def keeps_a_budget(worker: Runnable[Any, Any]) -> bool:
    return isinstance(worker, Graph)


async def delegate(
    worker: Runnable[Any, Any], material: Material, settings: TaskSettings, operator: Operator, meter: Meter
) -> Work:
    if limit := spent_limit(meter.left):
        raise BudgetSpent(limit)
    counter, is_ours = UsageMetadataCallbackHandler(), keeps_a_budget(worker)
    options = {"context": _context(settings, meter)} if is_ours else {}
    config = merge_configs(get_config(), {"callbacks": [] if is_ours else [counter], "tags": [TAG_NOSTREAM]})
    try:
        async with nullcontext() if is_ours else meter.until_deadline():
            with lending(meter.left):
                output = await _call(worker, _input(worker, material), config, **options)
    except (CallFailed, FatalError, GraphBubbleUp):
        raise
    except Exception as error:  # a user's worker may raise anything
        raise CallFailed(describe(error)) from error
    finally:
        for name, usage in counter.usage_metadata.items():
            read, written = usage["input_tokens"], usage["output_tokens"]
            dollars = await asyncio.to_thread(cost, name, operator, read, written)
            meter.charge(
                Charge(role="worker", input_tokens=read, output_tokens=written, search_credits=0, dollars=dollars)
            )
    if is_ours and "usage" in output:
        meter.charges += _charges(output["usage"])  # not `charge`: the graph has announced each of them itself
    work = _work(output, material)
    if edit := work["edit"]:
        await asyncio.to_thread(vet, edit, material.subtask, any_removal=settings.allow_removal, retyped=False)
    return work


def _input(worker: Runnable[Any, Any], material: Material) -> Any:
    given = {"target": material.subtask["target"], "instruction": material.subtask["instruction"]}
    request = fill(_REQUEST if material.content is None else _REQUEST + _CONTENT, **given, content=material.content)
    messages = [HumanMessage(request)]
    return (
        messages if isinstance(worker, BaseChatModel) else {**given, "content": material.content, "messages": messages}
    )


def _context(settings: Settings, meter: Meter) -> dict[str, Any]:
    """The run's own choices, and the time that is left. A part that is not pooled is its whole budget."""
    chosen = settings.model_dump(include=set(Settings.model_fields) - _ABOUT_THE_ANSWER, exclude_defaults=True)
    left = meter.left
    seconds = left["deadline"] and seconds_left(left)
    own = {} if "pooled" in left else {"budget_tokens": left["tokens"], "budget_dollars": left["dollars"]}
    return {**chosen, **own, "budget_seconds": seconds}


async def _call(worker: Runnable[Any, Any], *arguments: Any, **options: Any) -> Any:
    is_function = isinstance(worker, RunnableLambda)
    if hasattr(worker, "afunc") if is_function else not invoked_sync.get():
        return await worker.ainvoke(*arguments, **options)
    # A thread of its own, since the loop's pool has fewer threads than there may be workers.
    thread = ContextThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(thread.submit(worker.invoke, *arguments, **options))
    finally:
        thread.shutdown(wait=False)


def _charges(usage: Usage) -> list[Charge]:
    """Only sums are known, so each role's first call carries them all."""
    charges: list[Charge] = []
    for role, used in usage["by_role"].items():
        free = Charge(role=role, input_tokens=0, output_tokens=0, search_credits=0, dollars=0)
        sums = cast("Charge", {name: used.get(name, role) for name in free})
        charges += [sums, *[free] * (used["calls"] - 1)]
    return charges


def _work(output: Any, material: Material) -> Work:
    fields = cast("Mapping[str, Any]", output) if isinstance(output, Mapping) else {"result": output}
    last_messages = [message for message in fields.get("messages", [])[-1:] if not isinstance(message, HumanMessage)]
    found = next((value for value in [*map(fields.get, _TEXT_KEYS), *last_messages] if value is not None), "")
    result = clean(found.text if isinstance(found, BaseMessage) else str(found)).strip()
    content, note = fields.get("new_content"), one_line(str(fields.get("note") or ""))
    if fields.get("status") in ("failed", "no_evidence"):
        raise CallFailed(one_line(result or note or fields["status"], 300))
    if not (result or note or isinstance(content, str)):
        raise CallFailed(f"the worker returned no text, {', '.join(_TEXT_KEYS)}, messages or new_content")
    if isinstance(content, str) and not material.path:
        raise CallFailed("the worker returned new_content for a target that it may not write")
    return Work(
        result=result,
        note=note,
        edit=material.edit(material.plain(storable(content))) if isinstance(content, str) else None,
        percent_read=100,
        finished=fields.get("status") != "incomplete",
        links=[source["url"] for source in fields.get("sources", []) if isinstance(source, dict) and "url" in source],
    )
