"""citation: the last step of research, to add to any graph that writes a report from documents."""

from collections.abc import Mapping
from typing import Any

from langgraph.graph import END, START, StateGraph

from ..llm import ModelChoice, Models
from ..nodes.citation import prompt as citation_prompt
from ..nodes.citation.standalone import CitationInput, CitationOutput, CitationState, citation
from ..nodes.resources import Resources, choose_prompts
from ..runtime.graph import Graph, Node, Saver, compile_graph
from ..runtime.settings import Operator
from ..runtime.settings.verify import CitationSettings

PROMPTS = {"citation": citation_prompt.PROMPT}


def create_citation_graph(
    model: ModelChoice | None = None,
    *,
    models: Mapping[str, ModelChoice] | None = None,
    prompts: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    operator: Operator | None = None,
    checkpointer: Saver = None,
) -> Graph[CitationInput, CitationOutput]:
    """A graph that cites a report to the documents that it was written from. It needs no model.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: citation.
        prompts: Prompts by the same roles. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
    """
    resources = Resources(
        Models(model, models or {}, required=False),
        prompts=choose_prompts(PROMPTS, prompts),
        defaults=settings or {},
        given_operator=operator,
    )
    builder = StateGraph(CitationState, CitationSettings, input_schema=CitationInput, output_schema=CitationOutput)
    builder.add_node("citation", Node(citation, resources))
    builder.add_edge(START, "citation")
    builder.add_edge("citation", END)
    return compile_graph(builder, "citation", checkpointer)


graph = create_citation_graph()
