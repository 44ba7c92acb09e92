"""A scripted model and source, for tests that need no key and no network."""

from .model import Call, ScriptedModel, tool_call
from .source import ScriptedSource

__all__ = ["Call", "ScriptedModel", "ScriptedSource", "tool_call"]
