"""table: a worker for each row, a check of each cell, and a table that code puts together."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph

from ..llm import ModelChoice, Models
from ..nodes.resources import choose_prompts
from ..nodes.table import judging, lead, row, waves
from ..nodes.table.assemble import assemble
from ..nodes.table.prepare import prepare, review
from ..nodes.table.resources import TableResources
from ..nodes.table.schemas import GivenSchema, load_schema
from ..nodes.table.start import start
from ..nodes.table.state import TableInput, TableOutput, TableState, WorkerInput, WorkerOutput, WorkerState
from ..runtime.graph import Graph, Node, Saver, compile_graph
from ..runtime.settings import Operator
from ..runtime.settings.table import TableSettings
from ..runtime.workers.gate import Gated
from ..tools.sources.configured import GivenSource

PROMPTS = {"lead": lead.PLAN_PROMPT, "finder": lead.FIND_PROMPT, "row": row.PROMPT, "citation": judging.PROMPT}


def create_table_graph(
    model: ModelChoice | None = None,
    *,
    models: Mapping[str, ModelChoice] | None = None,
    sources: Sequence[GivenSource] | None = None,
    tools: Sequence[BaseTool] = (),
    schema: GivenSchema | None = None,
    prompts: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    operator: Operator | None = None,
    checkpointer: Saver = None,
) -> Graph[TableInput, TableOutput]:
    """A graph that fills in a table, with a quote and a verdict for every cell.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: lead, row, citation.
        prompts: Prompts by the same roles, and `finder` for the lead's search. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
        sources: Folders, whose files are the rows by default, and other sources. Unset: those in the environment.
        tools: LangChain tools that may be called to find and research rows that are not files.
        schema: A pydantic model or JSON Schema of one row, for the runs that name no columns.
    """
    resources = TableResources(
        Models(model, models or {}),
        sources,
        tools,
        choose_prompts(PROMPTS, prompts),
        settings or {},
        operator,
        None if schema is None else load_schema(schema),
    )
    builder = StateGraph(TableState, TableSettings, input_schema=TableInput, output_schema=TableOutput)
    builder.add_node("start", Node(start, resources))
    builder.add_node("recheck", Node(lead.recheck, resources))
    builder.add_node("propose", Node(lead.propose, resources))
    builder.add_node("find", Node(lead.find, resources))
    builder.add_node("prepare", Node(prepare, resources))
    builder.add_node("review", Node(review))
    builder.add_node("next_wave", Node(waves.next_wave))
    builder.add_node("row", _worker(row.fill_row, resources))
    builder.add_node("collect", Node(waves.collect))
    builder.add_node("judge", _worker(waves.judge, resources))
    builder.add_node("assemble", Node(assemble, resources))

    builder.add_edge(START, "start")
    builder.add_conditional_edges("start", lead.first_step, ["recheck", "propose", "find", "prepare"])
    builder.add_conditional_edges("recheck", lead.next_step, ["propose", "find", "prepare"])
    builder.add_conditional_edges("propose", lead.next_step, ["find", "prepare"])
    builder.add_conditional_edges("find", lead.next_step, ["find", "prepare"])
    builder.add_edge("prepare", "review")
    builder.add_edge("review", "next_wave")
    builder.add_conditional_edges("next_wave", waves.to_rows, ["row", "collect", "assemble"])
    builder.add_edge("row", "collect")
    builder.add_conditional_edges("collect", waves.to_judges, ["judge", "next_wave"])
    builder.add_edge("judge", "next_wave")
    builder.add_edge("assemble", END)
    return compile_graph(builder, "table", checkpointer)


def _worker(work: Callable[..., Any], resources: TableResources) -> Gated:
    """A graph of one node, because only then is its work saved before the next worker takes its place."""
    builder = StateGraph(WorkerState, input_schema=WorkerInput, output_schema=WorkerOutput)
    builder.add_node(work.__name__, Node(work, resources))
    builder.add_edge(START, work.__name__)
    return Gated(compile_graph(builder, work.__name__), waves.workers_gate)


graph = create_table_graph()
