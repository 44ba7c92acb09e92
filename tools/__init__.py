"""Where evidence comes from."""

from ..evidence.passages import Page
from .sources.folder import Folder
from .sources.searxng import SearXNG
from .sources.source import Coverage, Scope, Source
from .sources.tavily import Tavily

__all__ = ["Coverage", "Folder", "Page", "Scope", "SearXNG", "Source", "Tavily"]
