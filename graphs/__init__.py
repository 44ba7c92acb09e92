"""The graphs. Each is imported when it is first named, so that using one does not load the others."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .research import create_research_graph

_MODULES = {"create_research_graph": "research"}

__all__ = ["create_research_graph"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
