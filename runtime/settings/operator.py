"""What only the operator may set. A run's input and context can never reach these."""

import codecs
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from .fields import FROM_JSON, Names, load

# An unset shell variable leaves one, and as a path it would mean the whole working folder.
EMPTY_FOLDER_NAME = "a folder's name is empty (the working folder is '.')"


def _paths(value: Any) -> Any:
    paths: Any = value.split(os.pathsep) if isinstance(value, str) else [value] if isinstance(value, Path) else value
    if isinstance(paths, list | tuple) and "" in paths:
        raise ValueError(EMPTY_FOLDER_NAME)
    return paths  # pyright: ignore[reportUnknownVariableType]


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError("no encoding has that name (Western Windows uses cp1252)") from None
    return codecs.lookup(name).name


Paths = Annotated[list[Path], BeforeValidator(_paths)]


class Operator(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    docs: Paths = Field([], description="A folder of documents to search.")
    encoding: Annotated[str, AfterValidator(_codec)] | None = Field(
        None, description="The encoding of text files that are not Unicode. Read from the environment only."
    )
    web: Literal["tavily", "searxng"] | None = Field(
        None, description="Search the web with this. Unset: Tavily, if its key is set and nothing else is given."
    )
    source: Names = Field([], description="A LangChain retriever or a fanfold source, as MODULE:NAME or FILE.py:NAME.")
    tavily_url: str | None = Field(None, description="Address of the Tavily API, if not the public one.")
    searxng_url: str | None = Field(None, description="Address of your SearXNG instance.")
    allow_hosts: Names = Field([], description="Hosts that may be fetched although their address is not public.")
    trust_proxy: bool = Field(False, description="Leave it to the proxy to keep pages' requests from the intranet.")
    user_agent: str = Field(
        "Mozilla/5.0 (compatible; fanfold)", pattern="^[!-~][ -~]*$", description="What sites are told is fetching."
    )
    obey_robots: bool = Field(True, description="Fetch a search result only if its site's robots.txt allows it.")
    browser: bool = Field(False, description="Read pages that need JavaScript in headless Chromium.")
    mcp_config: Path | None = Field(None, description="JSON file that lists MCP servers.")
    mcp_tools: Names = Field([], description="The MCP tools that subagents may call, by name.")
    home: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("fanfold"), description="Where runs and indexes are kept."
    )
    database_url: str | None = Field(None, repr=False, description="PostgreSQL URL, to keep runs there.")
    ceilings: Annotated[dict[str, float], FROM_JSON] = Field({}, description="Highest value of each numeric setting.")
    allowed_models: Names = Field([], description="The model names that a run may choose. Unset: any.")
    prices: Annotated[dict[str, tuple[float, float]], FROM_JSON] = Field(
        {}, description="Dollars a million tokens, in and out, by model name."
    )
    credit_price: float = Field(0.008, ge=0, description="Dollars a search credit.")

    @classmethod
    def load(cls, **given: Any) -> Self:
        return load(cls, given)
