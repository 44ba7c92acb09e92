"""chat: helpers fan out, one primary agent replies, and research goes on in the background."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.store.base import BaseStore

from ..llm import ModelChoice, Models
from ..nodes.chat import helpers, primary_prompt
from ..nodes.chat.answer import answer
from ..nodes.chat.background.server_run import research
from ..nodes.chat.compiled import ChatGraph
from ..nodes.chat.conversation import Assistant
from ..nodes.chat.finish import finish
from ..nodes.chat.intent import entry, intent, to_helpers
from ..nodes.chat.orchestrator import GraphOrchestrator
from ..nodes.chat.primary import after_speaking, primary
from ..nodes.chat.state import ChatInput, ChatOutput, ChatState
from ..nodes.chat.use_tools import use_tools
from ..nodes.resources import Resources, choose_prompts
from ..runtime.bus import EventBus
from ..runtime.graph import Node, Saver
from ..runtime.pool import WorkerPool
from ..runtime.queue import TaskQueue
from ..runtime.settings import Operator
from ..runtime.settings.chat import ChatSettings, EmbeddingOptions
from ..runtime.settings.research import ResearchSettings
from ..runtime.upstream import rebuilt_as
from ..tools.sources.configured import GivenSource
from . import research as research_graph

PROMPTS = {
    "primary": primary_prompt.PROMPT,
    "planner": helpers.PLANNER_PROMPT,
    "summarizer": helpers.SUMMARIZER_PROMPT,
    "reasoner": helpers.REASONER_PROMPT,
    **research_graph.PROMPTS,
}


def create_chat_graph(
    model: ModelChoice | None = None,
    *,
    models: Mapping[str, ModelChoice] | None = None,
    sources: Sequence[GivenSource] | None = None,
    tools: Sequence[BaseTool] = (),
    prompts: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    operator: Operator | None = None,
    checkpointer: Saver = None,
    store: BaseStore | None = None,
    embeddings: Embeddings | EmbeddingOptions | None = None,
    bus: EventBus | None = None,
    pool: WorkerPool | None = None,
    queue: TaskQueue | None = None,
) -> ChatGraph:
    """A graph that holds a conversation, and researches in the background.

    Args:
        model: A model's name or any LangChain chat model. Unset: the one in the environment.
        models: Models by role: primary, planner, summarizer, reasoner, and those of research.
        prompts: Prompts by the same roles. Start from this module's `PROMPTS`.
        settings: Defaults for the settings, which a run's context overrides.
        operator: Keys, endpoints and folders, in place of those in the environment.
        checkpointer: Any LangGraph saver. With one, `invoke(None, config)` resumes a run.
        sources: What subagents search: Sources and LangChain retrievers. Unset: those in the environment.
        tools: LangChain tools that subagents may call.
        store: Holds memory, and lets background tasks outlive the process.
        embeddings: For recall by meaning. Unset: those in the environment, or else recall by words.
        bus: Hears of helpers and background tasks.
        pool: Runs the helpers, within its limits.
        queue: Runs the background tasks.
    """
    chosen = choose_prompts(PROMPTS, prompts)
    bus = bus or (pool and pool.bus) or (queue and queue.bus) or EventBus()
    assistant = Assistant(
        Resources(Models(model, models or {}), sources, tools, chosen, settings or {}, operator),
        research_graph.create_research_graph(
            model,
            models={role: choice for role, choice in (models or {}).items() if role in research_graph.PROMPTS},
            sources=sources,
            tools=tools,
            prompts={role: chosen[role] for role in research_graph.PROMPTS},
            settings={name: value for name, value in (settings or {}).items() if name in ResearchSettings.model_fields},
            operator=operator,
        ),
        embeddings,
        bus,
        pool or WorkerPool(bus=bus),
        queue or TaskQueue(bus=bus),
    )
    builder = StateGraph(ChatState, ChatSettings, input_schema=ChatInput, output_schema=ChatOutput)
    for body in (intent, helpers.helper, primary, use_tools, answer, finish, research):
        builder.add_node(body.__name__, Node(body, assistant))

    builder.add_conditional_edges(START, entry, ["intent", "research"])
    builder.add_conditional_edges("intent", to_helpers, ["helper", "primary", "finish"])
    builder.add_edge("helper", "primary")
    builder.add_conditional_edges("primary", after_speaking, ["use_tools", "answer"])
    builder.add_edge("use_tools", "primary")
    builder.add_edge("answer", "finish")
    builder.add_edge("finish", END)
    builder.add_edge("research", END)
    return rebuilt_as(ChatGraph, builder.compile(checkpointer, store=store, name="chat"), assistant=assistant)


class Orchestrator(GraphOrchestrator):
    """The chat graph as an object with methods. With no `graph`, it makes one with the defaults."""

    def __init__(self, graph: ChatGraph | None = None) -> None:
        super().__init__(graph or create_chat_graph())


graph = create_chat_graph()
