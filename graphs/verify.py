"""verify: read every source that a report cites, in parallel, then judge each claim against its own."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from langgraph.graph import END, START, StateGraph

from ..llm import ModelChoice, Models
from ..nodes.resources import Resources, choose_prompts
from ..nodes.verify.check import check
from ..nodes.verify.read import read
from ..nodes.verify.start import start, to_readers
from ..nodes.verify.state import VerifyInput, VerifyOutput, VerifyState
from ..nodes.verify.walls import PROMPT
from ..runtime.graph import Graph, Node, Saver, compile_graph
from ..runtime.settings import Operator
from ..runtime.settings.verify import VerifySettings

PROMPTS = {"citation": PROMPT}


def create_verify_graph(
    model: ModelChoice | None = None,
    *,
    models: Mapping[str, ModelChoice] | None = None,
    report_folder: str | PathLike[str] | None = None,
    prompts: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    operator: Operator | None = None,
    checkpointer: Saver = None,
) -> Graph[VerifyInput, VerifyOutput]:
    """A graph that checks each claim of a cited report against its sources. It needs no model.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: citation.
        prompts: Prompts by the same roles. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
        report_folder: Where relative links start. They must end inside one of the operator's `docs`.
    """
    resources = Resources(
        Models(model, models or {}, required=False),
        prompts=choose_prompts(PROMPTS, prompts),
        defaults=settings or {},
        given_operator=operator,
    )
    builder = StateGraph(VerifyState, VerifySettings, input_schema=VerifyInput, output_schema=VerifyOutput)
    builder.add_node("start", Node(start, resources, Path(report_folder) if report_folder else None))
    builder.add_node("read", Node(read, resources))
    builder.add_node("check", Node(check, resources))

    builder.add_edge(START, "start")
    builder.add_conditional_edges("start", to_readers, ["read", "check"])
    builder.add_edge("read", "check")
    builder.add_edge("check", END)
    return compile_graph(builder, "verify", checkpointer)


graph = create_verify_graph()
