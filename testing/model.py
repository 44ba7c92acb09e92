"""A chat model that plays each role from a script."""

import inspect
import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from ..runtime.errors import FatalError
from ..runtime.text import estimate_tokens
from ..runtime.workers.loop import run_sync


class Call(NamedTuple):
    role: str
    prompt: str


def tool_call(name: str, **arguments: Any) -> AIMessage:
    """A reply that calls one tool."""
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}])


class ScriptedModel(BaseChatModel):
    """`ScriptedModel(lead=[first, second], subagent=always)`: a list is played in order, anything else every time.

    A reply is text, a dict to send as JSON, an AIMessage, an exception to raise, or a function of the prompt, sync
    or async, that returns one of those.
    """

    script: dict[str, Any] = Field(default_factory=dict[str, Any], repr=False)
    calls: list[Call] = Field(default_factory=list[Call], repr=False)

    def __init__(self, **script: Any) -> None:
        super().__init__()
        self.script = script

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def prompts(self, role: str) -> list[str]:
        return [call.prompt for call in self.calls if call.role == role]

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        """The script decides which tools are called."""
        return self

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return run_sync(self._play(messages, run_manager.metadata if run_manager else {}))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return await self._play(messages, run_manager.metadata if run_manager else {})

    async def _play(self, messages: list[BaseMessage], metadata: dict[str, Any]) -> ChatResult:
        role, prompt = metadata.get("fanfold_role", "default"), "\n\n".join(message.text for message in messages)
        reply = self._next_reply(role)
        self.calls.append(Call(role, prompt))
        if callable(reply):
            reply = reply(prompt)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, BaseException):
            raise reply
        if not isinstance(reply, AIMessage):
            reply = AIMessage(reply if isinstance(reply, str) else json.dumps(reply))
        if not reply.usage_metadata:
            # With no count from the model, a budget would charge each call at its worst case.
            read, written = estimate_tokens(prompt), estimate_tokens(reply.text)
            usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
            reply = reply.model_copy(update={"usage_metadata": usage})
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _next_reply(self, role: str) -> Any:
        replies = self.script.get(role, list[Any]())
        if not isinstance(replies, list):
            return replies
        if (played := len(self.prompts(role))) >= len(self.script.get(role, ())):
            # Fatal, or the graph would take it for a provider's fault and carry on.
            raise FatalError(f"The script has no reply {played + 1} for the role {role!r}.")
        return self.script[role][played]
