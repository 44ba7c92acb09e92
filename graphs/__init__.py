"""The graphs. Each is imported when it is first named, so that using one does not load the others."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .chat import create_chat_graph
    from .citation import create_citation_graph
    from .orchestrator import Orchestrator, OrchestratorProtocol, OrchestratorResult
    from .research import create_research_graph
    from .task import create_task_graph
    from .verify import create_verify_graph

_MODULES = {
    "Orchestrator": "orchestrator",
    "OrchestratorProtocol": "orchestrator",
    "OrchestratorResult": "orchestrator",
    "create_chat_graph": "chat",
    "create_citation_graph": "citation",
    "create_research_graph": "research",
    "create_task_graph": "task",
    "create_verify_graph": "verify",
}

__all__ = [
    "Orchestrator",
    "OrchestratorProtocol",
    "OrchestratorResult",
    "create_chat_graph",
    "create_citation_graph",
    "create_research_graph",
    "create_task_graph",
    "create_verify_graph",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
