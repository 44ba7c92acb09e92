"""The sources that the operator's flags and environment ask for."""

import os

from ..runtime.settings import Operator
from .folder import Folder
from .source import Source
from .tavily import Tavily

HOW_TO_ADD_A_SOURCE = "Give a folder (--docs or FANFOLD_DOCS), set TAVILY_API_KEY, or use --web tavily with no key."


def configured_sources(operator: Operator) -> list[Source]:
    """Someone who names a folder may not want their question on the web, so then it takes `web` to send it there."""
    sources: list[Source] = [Folder(path, home=operator.home) for path in operator.docs]
    if operator.web == "tavily" or (not operator.web and not sources and os.environ.get("TAVILY_API_KEY")):
        sources.append(Tavily(url=operator.tavily_url, keyless=True))
    return sources
