"""A simulated model provider and search engine over real web pages, on loopback.

It speaks OpenAI chat completions and Tavily search, charges every system the same latency, and counts what each spends.
"""

import argparse
import asyncio
import html
import json
import runpy
import time
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from aiohttp import web
from corpus import Corpus, words

FIRST_TOKEN_S = 0.5
READ_TOKENS_PER_S = 20_000
WRITE_TOKENS_PER_S = 80
SEARCH_S = 1.0
PAGE_S = 0.5
CHARACTERS_PER_TOKEN = 4
CHARACTERS_PER_CHUNK = 32
SNIPPET_CHARACTERS = 500

Json = dict[str, Any]


class Call(NamedTuple):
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


def as_message(reply: Any) -> tuple[Json, str]:
    """An actor's reply as a message, and the text that it is billed as."""
    written = reply if isinstance(reply, str) else json.dumps(reply)
    if isinstance(reply, str | dict):
        return {"content": written}, written
    functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply)
    calls = [{"index": n, "id": uuid4().hex, "type": "function", "function": f} for n, f in enumerate(functions)]
    return {"tool_calls": calls}, written


class World:
    def __init__(self, corpus: Corpus, actor: str, port: int, speed: float) -> None:
        file, _, name = actor.rpartition(":")
        self.corpus, self.actor, self.speed = corpus, runpy.run_path(file)[name], speed
        self.pages = f"http://127.0.0.1:{port}/page/"
        self.job = corpus.job(0, self.pages)
        self.calls: list[Call] = []

    async def wait(self, seconds: float) -> None:
        await asyncio.sleep(max(0, seconds) / self.speed)

    async def new_job(self, request: web.Request) -> web.Response:
        self.job, self.calls = self.corpus.job(int(request.query["seed"]), self.pages), []
        return web.json_response(self.job)

    async def stats(self, _: web.Request) -> web.Response:
        figures = {
            "model_calls": len(self.calls),
            "tokens_in": sum(call.read for call in self.calls),
            "tokens_out": sum(call.wrote for call in self.calls),
            "evidence_seen": self.corpus.evidence_seen(self.job, "\n".join(call.prompt for call in self.calls)),
        }
        return web.json_response(figures)

    def result(self, page: int, query: str, whole: bool) -> Json:
        lines, terms = self.corpus.lines(page), set(words(query))
        best = max(range(len(lines)), key=lambda line: len(terms.intersection(words(lines[line]))))
        return {
            "url": f"{self.pages}{page}",
            "title": self.corpus.title(page),
            "content": " ".join(lines[best:])[:SNIPPET_CHARACTERS],
            "raw_content": "\n".join(lines) if whole else None,
            "score": 0.5,
        }

    async def search(self, request: web.Request) -> web.Response:
        body = await request.json()
        query = body["query"]
        pages = self.corpus.search(self.job, query, max(5, body.get("max_results") or 5))
        results = [self.result(page, query, body.get("include_raw_content")) for page in pages]
        await self.wait(SEARCH_S)
        return web.json_response({"query": query, "results": results, "images": [], "response_time": SEARCH_S})

    async def page(self, request: web.Request) -> web.Response:
        body = "".join(f"<p>{html.escape(line)}</p>\n" for line in self.corpus.lines(int(request.match_info["page"])))
        await self.wait(PAGE_S)
        return web.Response(text=f"<html><title>Page</title><body>{body}</body></html>", content_type="text/html")

    async def chat(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        prompt = text_of(body)
        message, written = as_message(self.actor(body, prompt, self.job))
        schemas = json.dumps([body.get("tools"), body.get("response_format")])
        read, wrote = len(prompt + schemas) // CHARACTERS_PER_TOKEN, len(written) // CHARACTERS_PER_TOKEN
        self.calls.append(Call(prompt, read, wrote))
        usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
        head = {"id": uuid4().hex, "created": 0, "model": body["model"]}
        ending = {"index": 0, "finish_reason": "stop" if "content" in message else "tool_calls"}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--actor", required=True, help="FILE:FUNCTION that plays the model")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--speed", type=float, default=1, help="divides every wait; quote times at 1 only")
    arguments = parser.parse_args()
    world = World(Corpus(arguments.data), arguments.actor, arguments.port, arguments.speed)
    app = web.Application(client_max_size=64 << 20)
    app.add_routes(
        [
            web.post("/v1/chat/completions", world.chat),
            web.post("/search", world.search),
            web.get("/page/{page}", world.page),
            web.get("/job", world.new_job),
            web.get("/stats", world.stats),
        ]
    )
    web.run_app(app, host="127.0.0.1", port=arguments.port, print=None, backlog=1024)


if __name__ == "__main__":
    main()
