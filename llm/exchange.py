"""One request to a model and its reply, within the time allowed."""

import asyncio
import re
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
_WHOLE_SENTENCES = re.compile(r".*(?:\n|[.!?\]](?= [A-Z])|[。！？])", re.DOTALL)


@dataclass
class Exchange:
    """`chunks` and `text` are what has arrived, whether or not the reply ever ends."""

    timeout: float
    on_text: Callable[[str], None] | None
    chunks: list[Any] = field(default_factory=list[Any])
    text: str = ""
    _commentary: set[object] = field(default_factory=set[object])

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
                if more := clean(self._answer_in(chunk)):
                    self.text += more
                    self.on_text(without_reasoning(self.text))
                if self.text and not timer.expired():
                    timer.reschedule(min(end, clock() + self.timeout * _STALL_FRACTION))
        return cast("AIMessage", add_ai_message_chunks(*self.chunks) if len(self.chunks) > 1 else self.chunks[0])

    @property
    def whole_sentences(self) -> str:
        """What has arrived, without a last piece that might be half of a figure or of a statement."""
        found = _WHOLE_SENTENCES.match(without_reasoning(self.text))
        return found[0].strip() if found else ""

    def _answer_in(self, chunk: BaseMessage) -> str:
        """In a stream, only the first piece of a block says that it is commentary."""
        self._commentary |= {block.get("index") for block in _blocks(chunk) if _is_commentary(block)}
        return "" if any(block.get("index") in self._commentary for block in _blocks(chunk)) else chunk.text


def answer_text(message: BaseMessage) -> str:
    """OpenAI's models may comment on their work before they answer. That counts only if it is all that they said."""
    if not any(map(_is_commentary, _blocks(message))):
        return message.text
    answer = [block for block in _blocks(message) if not _is_commentary(block)]
    return message.model_copy(update={"content": answer}).text or message.text


def _blocks(message: BaseMessage) -> list[dict[str, Any]]:
    content: Any = message.content
    return [] if isinstance(content, str) else [block for block in content if isinstance(block, dict)]


def _is_commentary(block: dict[str, Any]) -> bool:
    return block.get("phase") == "commentary"
