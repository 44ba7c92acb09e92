"""Where evidence comes from."""

from ..evidence.passages import Page
from .folder import Folder
from .source import Scope, Source
from .tavily import Tavily

__all__ = ["Folder", "Page", "Scope", "Source", "Tavily"]
