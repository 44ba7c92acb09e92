"""research: a lead sends out rounds of parallel subagents, then a citation step checks its report."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph

from ..llm import ModelChoice, Models
from ..nodes.citation import prompt as citation_prompt
from ..nodes.research import lead_prompt, writer
from ..nodes.research.citation import citation
from ..nodes.research.clarify import clarify
from ..nodes.research.lead import lead
from ..nodes.research.look_up import look_up
from ..nodes.research.review import review
from ..nodes.research.routing import next_step
from ..nodes.research.start import start
from ..nodes.research.state import ResearchInput, ResearchOutput, ResearchState, TypedResearchOutput
from ..nodes.research.subagent import think
from ..nodes.research.subagent.hand_in import hand_in
from ..nodes.research.subagent.state import SubagentInput, SubagentOutput, SubagentState
from ..nodes.research.subagent.use_tools import after_tools, use_tools
from ..nodes.resources import Resources, choose_prompts
from ..nodes.table import typed_answer
from ..nodes.table.schemas import GivenSchema, load_schema
from ..runtime.graph import Graph, Node, Saver, compile_graph
from ..runtime.settings import Operator
from ..runtime.settings.research import ResearchSettings
from ..tools.sources.configured import GivenSource

PROMPTS = {
    "lead": lead_prompt.PROMPT,
    "subagent": think.PROMPT,
    "writer": writer.PROMPT,
    "citation": citation_prompt.PROMPT,
    "answer": typed_answer.PROMPT,
}


def create_research_graph(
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
    require_model: bool = True,
) -> Graph[ResearchInput, TypedResearchOutput]:
    """A graph that answers a question with a cited report.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: lead, subagent, writer, citation.
        prompts: Prompts by the same roles. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
        sources: What subagents search: Sources and LangChain retrievers. Unset: those in the environment.
        tools: LangChain tools that subagents may call.
        schema: A pydantic model or JSON Schema. Only with one does the output have `answer` and `cells`.
        require_model: If false and no model is configured, a run returns the best passages.
    """
    resources = Resources(
        Models(model, models or {}, require_model),
        sources,
        tools,
        choose_prompts(PROMPTS, prompts),
        settings or {},
        operator,
    )
    output = ResearchOutput if schema is None else TypedResearchOutput
    builder = StateGraph(ResearchState, ResearchSettings, input_schema=ResearchInput, output_schema=output)
    builder.add_node("start", Node(start, resources, None if schema is None else load_schema(schema)))
    builder.add_node("lead", Node(lead, resources))
    builder.add_node("clarify", Node(clarify))
    builder.add_node("review", Node(review))
    builder.add_node("subagent", _subagent_graph(resources))
    builder.add_node("look_up", Node(look_up, resources))
    builder.add_node("writer", _writer_graph(resources))
    builder.add_node("join", Node(writer.join))
    builder.add_node("citation", Node(citation, resources))

    builder.add_edge(START, "start")
    builder.add_edge("start", "lead")
    builder.add_conditional_edges(
        "lead", next_step, ["subagent", "look_up", "clarify", "review", "lead", "writer", "citation"]
    )
    builder.add_edge("clarify", "lead")
    builder.add_conditional_edges("review", next_step, ["subagent", "lead", "citation"])
    builder.add_edge("subagent", "lead")
    builder.add_edge("look_up", "lead")
    builder.add_edge("writer", "join")
    builder.add_edge("join", "citation")
    builder.add_edge("citation", END)
    return compile_graph(builder, "research", checkpointer)


def _subagent_graph(resources: Resources) -> Graph:
    builder = StateGraph(SubagentState, input_schema=SubagentInput, output_schema=SubagentOutput)
    builder.add_node("use_tools", Node(use_tools, resources))
    builder.add_node("think", Node(think.think, resources))
    builder.add_node("hand_in", Node(hand_in))

    builder.add_edge(START, "use_tools")
    builder.add_conditional_edges("use_tools", after_tools)
    builder.add_conditional_edges("think", think.after_thinking)
    builder.add_edge("hand_in", END)
    return compile_graph(builder, "subagent")


def _writer_graph(resources: Resources) -> Graph:
    """A graph of one node, because only then is a finished section saved at once under any concurrency cap."""
    builder = StateGraph(writer.WriterState, input_schema=writer.WriterInput, output_schema=writer.WriterOutput)
    builder.add_node("write", Node(writer.write, resources))
    builder.add_edge(START, "write")
    return compile_graph(builder, "writer")


graph = create_research_graph()
