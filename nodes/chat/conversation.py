"""What the operator gave the graph, and whose conversation a run is."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast
from uuid import uuid4

from langchain_core.embeddings import Embeddings
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from ...evidence.text.language import language_of
from ...llm import Gateway
from ...llm.embeddings import Embedder, configured_embeddings
from ...llm.gateway import FALLBACK
from ...llm.models import address
from ...runtime.bus import EventBus
from ...runtime.graph import Graph, is_nested
from ...runtime.language import translate
from ...runtime.meter import Meter
from ...runtime.pool import WorkerPool
from ...runtime.queue import TaskQueue
from ...runtime.settings.chat import ChatSettings, EmbeddingOptions
from ...runtime.settings.fields import load
from ...runtime.upstream import checkpointer_in, on_dev_server, on_langgraph_server, threaded_saver
from ...runtime.workers.loop import background_loop
from ...tools import Scope
from ...tools.memory.memory import DEFAULT_USER, Memory
from ..resources import Resources
from .background.tasks import Tasks
from .history import turn_key
from .loopback import is_on_loopback
from .threaded import ThreadedStore

_UNNAMED = "unnamed-"


@dataclass(frozen=True)
class Assistant:
    """Shared by all conversations. `spare_store` holds the background tasks of a graph that was given no store."""

    resources: Resources
    research: Graph
    embeddings: Embeddings | EmbeddingOptions | None
    bus: EventBus
    pool: WorkerPool
    queue: TaskQueue
    spare_store: BaseStore = field(default_factory=InMemoryStore)


@dataclass(frozen=True)
class Conversation:
    """It outlives the turn that made it, for background work. `server_assistant` is set on a LangGraph server."""

    assistant: Assistant
    settings: ChatSettings
    named_user: str | None
    thread_id: str
    store: BaseStore | None
    checkpointer: BaseCheckpointSaver[Any] | None
    server_assistant: str | None = None

    @classmethod
    def of_this_run(cls, assistant: Assistant, settings: ChatSettings, state: Mapping[str, Any]) -> Self:
        runtime: Runtime[Any] = get_runtime()
        configurable = get_config().get("configurable", {})
        user = _authenticated(configurable) or settings.user_id or configurable.get("user_id")
        user = user or (on_dev_server() and DEFAULT_USER)
        thread_id = configurable.get("thread_id") or state.get("turn", {}).get("thread_id") or _stand_in(state, user)
        store, saver = runtime.store, checkpointer_in(get_config())
        if not (user or configurable.get("thread_id")):
            # The history that such a caller sends needs no recalling, and nobody else may recall it.
            settings = settings.model_copy(update={"memory_mode": False})
        if asyncio.get_running_loop() is background_loop():
            store, saver = store and ThreadedStore(store), saver and threaded_saver(saver)
        # Only LangGraph's own server lets a graph start runs, and as a subgraph this one has no assistant to run.
        server = runtime.server_info if on_langgraph_server() and not is_nested() else None
        named = str(user) if user else None
        return cls(assistant, settings, named, str(thread_id), store, saver, server and server.assistant_id)

    @property
    def user(self) -> str:
        return self.named_user or DEFAULT_USER

    @property
    def resources(self) -> Resources:
        return self.assistant.resources

    @property
    def tasks(self) -> Tasks:
        return Tasks(self.store or self.assistant.spare_store, self.user, self.thread_id)

    @property
    def remembers(self) -> bool:
        return self.settings.memory_mode and self.store is not None

    @property
    def scope(self) -> Scope:
        return Scope(self.settings.allowed_domains, self.settings.blocked_domains)

    async def ticket(self) -> str | None:
        """What a reply carries so that a caller with neither user nor thread finds their research again.

        There is none before that, as an application may open all its conversations with one stored reply.
        """
        return self.thread_id if self.thread_id.startswith(_UNNAMED) and await self.tasks.all() else None

    def with_settings(self, chosen: Mapping[str, Any]) -> Self:
        return replace(self, settings=self.resources.settings(ChatSettings, chosen))

    def gateway(self, role: str, meter: Meter, **options: Any) -> Gateway:
        return Gateway(role, self.resources.models, self.settings, self.resources.operator, meter, **options)

    def phrase(self, english: str, request: str, **fields: object) -> str:
        return translate(english, language_of(self.settings.language, request), **fields)

    async def is_local(self) -> bool:
        """Whether every model that may speak in it is on this machine."""
        roles = ["primary", FALLBACK] if self.settings.fallback_model else ["primary"]
        models = [await self.resources.models.get(role, self.settings) for role in roles]
        return all(map(is_on_loopback, models))

    async def embeddings(self) -> Embeddings | None:
        if isinstance(given := self.assistant.embeddings, Embeddings):
            return given
        url, _ = address(await self.resources.models.get("primary", self.settings))
        options = given or load(EmbeddingOptions, {})
        return await configured_embeddings(options, chats_with_openai=url.startswith("https://api.openai.com/"))

    async def memory(self, meter: Meter) -> Memory:
        assert self.store is not None
        model = await self.embeddings()
        # With no user named, threads may be different people's. The NUL keeps a thread from passing for a user.
        owner = self.named_user or f"\0{self.thread_id}"
        embedder = model and Embedder(model, self.settings, self.resources.operator, meter)
        given = self.assistant.embeddings or load(EmbeddingOptions, {})
        is_named = isinstance(given, Embeddings) or given.embedding_model or given.local_embeddings
        return Memory(self.store, owner, embedder, by_default=not is_named, local=await self.is_local())


def _stand_in(state: Mapping[str, Any], user: object) -> str:
    """For a thread's id. Strangers may begin with the same message, so only a user's conversation is named by it."""
    if user:
        return next(map(turn_key, state["messages"]), "")
    tickets = (str(message.response_metadata.get("ticket")) for message in reversed(state["messages"]))
    return next((ticket for ticket in tickets if ticket.startswith(_UNNAMED)), _UNNAMED + uuid4().hex)


def _authenticated(configurable: Mapping[str, Any]) -> str | None:
    """A server writes this key itself, over whatever the caller sent."""
    user: object = configurable.get("langgraph_auth_user")
    return cast("dict[str, str]", user).get("identity") if isinstance(user, dict) else getattr(user, "identity", None)
