"""Where evidence comes from."""

from ..evidence.passages import Page
from .folder import Folder
from .searxng import SearXNG
from .source import Coverage, Scope, Source
from .tavily import Tavily

__all__ = ["Coverage", "Folder", "Page", "Scope", "SearXNG", "Source", "Tavily"]
