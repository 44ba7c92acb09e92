"""Every use of a dependency's private or beta parts. tests/test_upstream.py fails when one of them changes."""

import asyncio
import copy
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

# The commands that only open the store need no graph, which would double their start-up.
if TYPE_CHECKING:
    from langgraph.channels import DeltaChannel
    from langgraph.graph.state import CompiledStateGraph

G = TypeVar("G")

LANGGRAPH_SERVER, AEGRA_SERVER = "langgraph_api.server", "aegra_api.main"
DEV_RUNTIME = "langgraph_runtime_inmem"
# The checkpointers' tables of serialized values, and the column that holds them.
SQLITE_VALUES = {"checkpoints": "checkpoint", "writes": "value"}
POSTGRES_VALUES = {"checkpoint_blobs": "blob", "checkpoint_writes": "blob"}
SAVER_METHODS = ("get_tuple", "put", "put_writes", "get_delta_channel_history")
_NEVER = 100_000


def rebuilt_as(kind: Callable[..., G], compiled: "CompiledStateGraph[Any, Any, Any, Any]", **more: Any) -> G:
    """`StateGraph.compile` takes no class to build, so its result is built again as our subclass."""
    return kind(**vars(compiled), **more)


def _extend(items: list[Any], writes: Sequence[list[Any]]) -> list[Any]:
    return [*items, *(item for write in writes for item in write)]


def append_only() -> "DeltaChannel[Any]":
    """A list channel that stores each item once, not in every checkpoint. Parallel writes may reload in any order."""
    from langgraph.channels import DeltaChannel

    return DeltaChannel(_extend, snapshot_frequency=_NEVER)


def messages_stored_once() -> "DeltaChannel[Any]":
    """Like `add_messages`, with each message stored once. A snapshot every few turns keeps their loading short."""
    from langgraph.channels import DeltaChannel
    from langgraph.graph.message import _messages_delta_reducer  # pyright: ignore[reportPrivateUsage]

    return DeltaChannel[Any](_messages_delta_reducer, snapshot_frequency=16)  # pyright: ignore[reportArgumentType]


def checkpointer_in(config: RunnableConfig) -> BaseCheckpointSaver[Any] | None:
    """The checkpointer that a node runs under, which may be a parent graph's or a server's."""
    return config.get("configurable", {}).get(CONFIG_KEY_CHECKPOINTER)


def threaded_saver(saver: BaseCheckpointSaver[Any]) -> BaseCheckpointSaver[Any]:
    """A copy whose async methods run the sync ones in a thread, for a checkpointer that has only those."""
    threaded = copy.copy(saver)
    for name in SAVER_METHODS:
        setattr(threaded, f"a{name}", partial(asyncio.to_thread, getattr(saver, name)))
    return threaded


def chosen_recursion_limit(config: RunnableConfig) -> int | None:
    """None if there is no limit, or only the default that LangChain adds as it fills in a config's other keys."""
    limit = config.get("recursion_limit")
    return None if limit == DEFAULT_RECURSION_LIMIT and "callbacks" in config else limit


async def stop_batching(store: Any) -> None:
    """LangGraph leaves a store's batching task to the garbage collector, and asyncio then complains on stderr."""
    if task := store._task:
        task.cancel()
        await asyncio.wait([task])


def uses_responses_api(model: Any, tools: Sequence[dict[str, Any]] = ()) -> bool:
    """Whether a ChatOpenAI sends a request with these tools to the Responses API, and not to chat completions."""
    return model._use_responses_api({"tools": tools})


def chat_model_packages() -> dict[str, str]:
    """The package to install for each provider that LangChain's `init_chat_model` knows."""
    from langchain.chat_models.base import _BUILTIN_PROVIDERS  # pyright: ignore[reportPrivateUsage]

    return {name: module.split(".")[0].replace("_", "-") for name, (module, *_) in _BUILTIN_PROVIDERS.items()}


# A request's config is the caller's to write, so only the loaded modules can be trusted to show a server.
def on_langgraph_server() -> bool:
    return LANGGRAPH_SERVER in sys.modules


def server_authenticates() -> bool:
    """Whether a LangGraph server was given an `auth` of its operator's."""
    return bool(sys.modules["langgraph_api.config"].LANGGRAPH_AUTH)


def on_dev_server() -> bool:
    return on_langgraph_server() and DEV_RUNTIME in sys.modules


def on_aegra() -> bool:
    return AEGRA_SERVER in sys.modules


def on_a_server() -> bool:
    return on_langgraph_server() or on_aegra()
