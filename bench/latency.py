"""The latency that every system is charged, and a chat completion that is sent at that pace."""

import asyncio
import json
import time
from typing import Any, NamedTuple
from uuid import uuid4

from aiohttp import web

FIRST_TOKEN_S = 0.5
READ_TOKENS_PER_S = 20_000
WRITE_TOKENS_PER_S = 80
SEARCH_S = 1.0
PAGE_S = 0.5
CHARACTERS_PER_TOKEN = 4
CHARACTERS_PER_CHUNK = 32

Json = dict[str, Any]


class Call(NamedTuple):
    """A model call: its prompt, tools first as providers cache it, and the tokens read and written."""

    prompt: str
    read: int
    wrote: int


def text_of(request: Json) -> str:
    parts: list[str] = []
    for message in request["messages"]:
        content = message.get("content") or ""
        parts.append(content if isinstance(content, str) else " ".join(part.get("text", "") for part in content))
        parts += [call["function"]["arguments"] for call in message.get("tool_calls") or ()]
    return "\n".join(parts)


class PacedProvider:
    """`speed` divides every wait."""

    def __init__(self, speed: float = 1) -> None:
        self.speed = speed
        self.calls: list[Call] = []

    async def wait(self, seconds: float) -> None:
        await asyncio.sleep(max(0, seconds) / self.speed)

    async def reply(self, request: web.Request, message: Json, written: str) -> web.StreamResponse:
        """Sends `message`, which is billed as the text `written`."""
        body = await request.json()
        prompt = json.dumps([body.get("tools"), body.get("response_format")]) + text_of(body)
        read, wrote = len(prompt) // CHARACTERS_PER_TOKEN, len(written) // CHARACTERS_PER_TOKEN
        self.calls.append(Call(prompt, read, wrote))
        usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
        head = {"id": uuid4().hex, "created": 0, "model": body["model"]}
        ending = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        await self.wait(FIRST_TOKEN_S + read / READ_TOKENS_PER_S)
        if body.get("stream"):
            return await self.stream(request, head, message, ending, usage)
        await self.wait(wrote / WRITE_TOKENS_PER_S)
        choice = {**ending, "message": {"role": "assistant", **message}}
        return web.json_response({**head, "object": "chat.completion", "choices": [choice], "usage": usage})

    async def stream(
        self, request: web.Request, head: Json, message: Json, ending: Json, usage: Json
    ) -> web.StreamResponse:
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        text, size = message.get("content", ""), CHARACTERS_PER_CHUNK
        deltas: list[Json] = [{"content": text[start : start + size]} for start in range(0, len(text), size)] or [
            message
        ]
        began, seconds = time.monotonic(), usage["completion_tokens"] / WRITE_TOKENS_PER_S

        async def send(**fields: object) -> None:
            chunk = json.dumps({**head, "object": "chat.completion.chunk", **fields})
            await response.write(f"data: {chunk}\n\n".encode())

        for number, delta in enumerate(deltas, 1):
            await self.wait(seconds * number / len(deltas) - (time.monotonic() - began) * self.speed)
            await send(choices=[{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}])
        await send(choices=[{**ending, "delta": {}}])
        await send(choices=[], usage=usage)
        await response.write(b"data: [DONE]\n\n")
        return response
