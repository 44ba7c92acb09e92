"""The graphs, with their types and errors. Each is imported when first named, so using one does not load the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..evidence.citing import Citation as Citation
    from ..evidence.citing import CitedSource as CitedSource
    from ..evidence.citing import Claim as Claim
    from ..evidence.verdicts import Verdict as Verdict
    from ..nodes.chat.orchestrator import OrchestratorProtocol as OrchestratorProtocol
    from ..nodes.chat.orchestrator import OrchestratorResult as OrchestratorResult
    from ..nodes.chat.state import ChatInput as ChatInput
    from ..nodes.chat.state import ChatOutput as ChatOutput
    from ..nodes.citation.standalone import CitationInput as CitationInput
    from ..nodes.citation.standalone import CitationOutput as CitationOutput
    from ..nodes.research.state import ResearchInput as ResearchInput
    from ..nodes.research.state import ResearchOutput as ResearchOutput
    from ..nodes.research.state import TypedResearchOutput as TypedResearchOutput
    from ..nodes.table.state import Cell as Cell
    from ..nodes.table.state import Row as Row
    from ..nodes.table.state import TableInput as TableInput
    from ..nodes.table.state import TableOutput as TableOutput
    from ..nodes.task.state import TaskInput as TaskInput
    from ..nodes.task.state import TaskOutput as TaskOutput
    from ..nodes.verify.state import VerifyInput as VerifyInput
    from ..nodes.verify.state import VerifyOutput as VerifyOutput
    from ..runtime.errors import FatalError as FatalError
    from ..runtime.errors import UsageError as UsageError
    from ..runtime.usage import Usage as Usage
    from .chat import Orchestrator as Orchestrator
    from .chat import create_chat_graph as create_chat_graph
    from .citation import create_citation_graph as create_citation_graph
    from .research import create_research_graph as create_research_graph
    from .table import create_table_graph as create_table_graph
    from .task import create_task_graph as create_task_graph
    from .tool import create_research_tool as create_research_tool
    from .verify import create_verify_graph as create_verify_graph

_NAMES = {
    ".chat": ["Orchestrator", "create_chat_graph"],
    ".citation": ["create_citation_graph"],
    ".research": ["create_research_graph"],
    ".table": ["create_table_graph"],
    ".task": ["create_task_graph"],
    ".tool": ["create_research_tool"],
    ".verify": ["create_verify_graph"],
    "..evidence.citing": ["Citation", "CitedSource", "Claim"],
    "..evidence.verdicts": ["Verdict"],
    "..nodes.chat.orchestrator": ["OrchestratorProtocol", "OrchestratorResult"],
    "..nodes.chat.state": ["ChatInput", "ChatOutput"],
    "..nodes.citation.standalone": ["CitationInput", "CitationOutput"],
    "..nodes.research.state": ["ResearchInput", "ResearchOutput", "TypedResearchOutput"],
    "..nodes.table.state": ["Cell", "Row", "TableInput", "TableOutput"],
    "..nodes.task.state": ["TaskInput", "TaskOutput"],
    "..nodes.verify.state": ["VerifyInput", "VerifyOutput"],
    "..runtime.errors": ["FatalError", "UsageError"],
    "..runtime.usage": ["Usage"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
