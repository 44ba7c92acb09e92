"""Where evidence comes from."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..evidence.passages import Page
from .sources.folder import Folder
from .sources.source import Coverage, Scope, Source

if TYPE_CHECKING:
    from .sources.searxng import SearXNG
    from .sources.tavily import Tavily

__all__ = ["Coverage", "Folder", "Page", "Scope", "SearXNG", "Source", "Tavily"]


def __getattr__(name: str) -> object:
    """The web's sources take most of a second to import, which every process that reads files would pay."""
    if name not in ("SearXNG", "Tavily"):
        raise AttributeError(name)
    return getattr(import_module(f".sources.{name.lower()}", __name__), name)
