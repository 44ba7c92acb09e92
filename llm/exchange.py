"""One request to a model and its reply, within the time allowed."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import RunnableConfig

from ..runtime.text import clean
from .replies import without_reasoning

# Before its first words a model may think in silence. After them, this part of the timeout in silence is a stall.
_STALL_FRACTION = 0.2


@dataclass
class Exchange:
    """`chunks` and `text` are what has arrived, whether or not the reply ever ends."""

    timeout: float
    on_text: Callable[[str], None] | None
    chunks: list[Any] = field(default_factory=list[Any])
    text: str = ""

    async def run(
        self,
        model: BaseChatModel,
        messages: list[BaseMessage],
        tools: Sequence[dict[str, Any]],
        config: RunnableConfig,
    ) -> AIMessage:
        runnable = model.bind_tools(tools) if tools else model
        clock = asyncio.get_running_loop().time
        async with asyncio.timeout_at(end := clock() + self.timeout) as timer:
            if not self.on_text:
                return await runnable.ainvoke(messages, config)
            async for chunk in runnable.astream(messages, config):
                self.chunks.append(chunk)
                if more := clean(chunk.text):
                    self.text += more
                    self.on_text(without_reasoning(self.text))
                if self.text and not timer.expired():
                    timer.reschedule(min(end, clock() + self.timeout * _STALL_FRACTION))
        return cast("AIMessage", add_ai_message_chunks(*self.chunks) if len(self.chunks) > 1 else self.chunks[0])
