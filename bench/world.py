"""A simulated model provider and search engine over real web pages, on loopback.

It speaks OpenAI chat completions and Tavily search, charges every system the same latency, and counts what each spends.
"""

import argparse
import html
import json
import runpy
from pathlib import Path
from typing import Any
from uuid import uuid4

from aiohttp import web
from corpus import Corpus, words
from latency import PAGE_S, SEARCH_S, Json, PacedProvider, text_of

SNIPPET_CHARACTERS = 500


def as_message(reply: Any) -> tuple[Json, str]:
    """An actor's reply as a message, and the text that it is billed as."""
    written = reply if isinstance(reply, str) else json.dumps(reply)
    if isinstance(reply, str | dict):
        return {"content": written}, written
    functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply)
    calls = [{"index": n, "id": uuid4().hex, "type": "function", "function": f} for n, f in enumerate(functions)]
    return {"tool_calls": calls}, written


class World(PacedProvider):
    def __init__(self, corpus: Corpus, actor: str, port: int, speed: float) -> None:
        super().__init__(speed)
        file, _, name = actor.rpartition(":")
        self.corpus, self.actor = corpus, runpy.run_path(file)[name]
        self.pages = f"http://127.0.0.1:{port}/page/"
        self.job = corpus.job(0, self.pages)

    async def new_job(self, request: web.Request) -> web.Response:
        rounds = [int(count) for count in request.query.get("rounds", "3,2").split(",")]
        self.job, self.calls = self.corpus.job(int(request.query["seed"]), self.pages, rounds), []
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
        return await self.reply(request, *as_message(self.actor(body, text_of(body), self.job)))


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
