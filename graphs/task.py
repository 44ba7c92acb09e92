"""task: one plan, one round of parallel workers and one synthesis."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import END, START, StateGraph

from ..llm import ModelChoice, Models
from ..nodes.resources import choose_prompts
from ..nodes.task import model_worker, plan, planner, synthesis_prompt
from ..nodes.task.deliver import deliver
from ..nodes.task.resources import TaskResources
from ..nodes.task.review import review
from ..nodes.task.routing import next_step, workers_gate
from ..nodes.task.start import start
from ..nodes.task.state import TaskInput, TaskOutput, TaskState, WorkerInput, WorkerOutput, WorkerState
from ..nodes.task.synthesis import synthesis
from ..nodes.task.worker import after_work, work
from ..runtime.graph import Graph, Node, Saver, compile_graph
from ..runtime.settings import Operator
from ..runtime.settings.task import TaskSettings
from ..runtime.workers.gate import Gated

PROMPTS = {"planner": planner.PROMPT, "worker": model_worker.PROMPT, "synthesis": synthesis_prompt.PROMPT}


def create_task_graph(
    model: ModelChoice | None = None,
    *,
    models: Mapping[str, ModelChoice] | None = None,
    files: Path | str | None = None,
    apply: bool = False,
    partial: bool = False,
    worker: Runnable[Any, Any] | None = None,
    prompts: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    operator: Operator | None = None,
    checkpointer: Saver = None,
) -> Graph[TaskInput, TaskOutput]:
    """A graph that splits a task among parallel workers and combines their results.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: planner, worker, synthesis.
        prompts: Prompts by the same roles. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
        files: The folder that workers read.
        apply: Write the changes to that folder: all of them, or none.
        partial: Accept part of the job: run a plan as far as the cap, and write what can be written.
        worker: Any Runnable, in place of the workers' model call.
    """
    resources = TaskResources(
        Models(model, models or {}),
        prompts=choose_prompts(PROMPTS, prompts),
        defaults=settings or {},
        given_operator=operator,
        files=files,
        apply=apply,
        partial=partial,
        worker=worker,
    )
    builder = StateGraph(TaskState, TaskSettings, input_schema=TaskInput, output_schema=TaskOutput)
    builder.add_node("start", Node(start, resources))
    builder.add_node("plan", Node(plan.plan, resources))
    builder.add_node("review", Node(review, resources))
    builder.add_node("worker", Gated(_worker_graph(resources), workers_gate))
    builder.add_node("synthesis", Node(synthesis, resources))
    builder.add_node("deliver", Node(deliver, resources))

    builder.add_edge(START, "start")
    builder.add_edge("start", "plan")
    builder.add_conditional_edges("plan", next_step, ["worker", "review", "synthesis"])
    builder.add_conditional_edges("review", next_step, ["worker", "synthesis"])
    builder.add_edge("worker", "synthesis")
    builder.add_edge("synthesis", "deliver")
    builder.add_edge("deliver", END)
    return compile_graph(builder, "task", checkpointer)


def _worker_graph(resources: TaskResources) -> Graph:
    builder = StateGraph(WorkerState, input_schema=WorkerInput, output_schema=WorkerOutput)
    builder.add_node("work", Node(work, resources))
    builder.add_edge(START, "work")
    builder.add_conditional_edges("work", after_work)
    return compile_graph(builder, "worker")


graph = create_task_graph()
