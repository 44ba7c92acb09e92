"""What the compiled chat graph does around each turn."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any, cast

from langchain_core.runnables import RunnableConfig, ensure_config

from ...runtime.graph import Graph
from ...runtime.telemetry import traced_turn
from .conversation import Assistant
from .state import ChatInput, ChatOutput


class ChatGraph(Graph[ChatInput, ChatOutput]):
    """Keeps its `assistant` within reach, and traces each turn."""

    narrates = False

    def __init__(self, *, assistant: Assistant, **compiled: Any) -> None:
        super().__init__(**compiled)
        self.assistant = assistant

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        with traced_turn(_with_user(input, config)) as traced:
            yield from super().stream(input, traced, **kwargs)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        with traced_turn(_with_user(input, config)) as traced:
            parts: Any = super().astream(input, traced, **kwargs)
            async with aclosing(parts):
                async for part in parts:
                    yield part


def _with_user(input: object, config: RunnableConfig | None) -> RunnableConfig | None:
    """A parent graph may keep `user_id` in its state. Were that dropped, all of its users would share one memory."""
    if not (user := isinstance(input, dict) and cast("dict[str, object]", input).get("user_id")):
        return config
    return {**(config or {}), "configurable": {"user_id": user, **ensure_config(config).get("configurable", {})}}
