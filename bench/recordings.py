"""A run's model calls and searches: passed on to real services and recorded, or played back at a fixed latency."""

import json
import os
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import NamedTuple

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer
from latency import PAGE_S, SEARCH_S, Json, PacedProvider, text_of

CHAT = "/v1/chat/completions"
_SEARCH_SECONDS = {"/search": SEARCH_S, "/extract": PAGE_S}
_NO_WAITS = 1e9


class Service(NamedTuple):
    url: str
    key: str


class Recorder(PacedProvider):
    """Each exchange is a dict of `path`, `request` and `reply`."""

    def __init__(self, model: Service, search: Service) -> None:
        super().__init__(_NO_WAITS)
        self._model, self._search = model, search
        self.exchanges: list[Json] = []

    async def handle(self, request: web.Request) -> web.StreamResponse:
        body, is_chat = await request.json(), request.path == CHAT
        service, path = (self._model, "/chat/completions") if is_chat else (self._search, request.path)
        unstreamed = {key: value for key, value in body.items() if not key.startswith("stream")}
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=None), trust_env=True) as session,
            session.post(
                service.url + path, json=unstreamed, headers={"authorization": f"Bearer {service.key}"}
            ) as got,
        ):
            if not got.ok:
                return web.Response(status=got.status, body=await got.read(), content_type=got.content_type)
            reply = await got.json()
        reply = reply["choices"][0]["message"] if is_chat else reply
        self.exchanges.append({"path": request.path, "request": text_of(body) if is_chat else body, "reply": reply})
        return await self.reply(request, *_billed(reply)) if is_chat else web.json_response(reply)


class Player(PacedProvider):
    """`began` is the time of the first request, so that timing from it leaves out a system's start-up."""

    def __init__(self, exchanges: list[Json]) -> None:
        super().__init__()
        self._searches = [one for one in exchanges if one["path"] != CHAT]
        self.unplayed = [one for one in exchanges if one["path"] == CHAT]
        self.began: float | None = None

    async def handle(self, request: web.Request) -> web.StreamResponse:
        self.began, body = self.began or time.monotonic(), await request.json()
        if request.path != CHAT:
            await self.wait(_SEARCH_SECONDS[request.path])
            return web.json_response(next(one["reply"] for one in self._searches if one["request"] == body))
        prompt = text_of(body)

        def likeness(exchange: Json) -> tuple[int, int]:
            return common_start(exchange["request"], prompt), -abs(len(exchange["request"]) - len(prompt))

        # Prompts hold the day's date and random ids, so the closest one is played.
        self.unplayed.remove(closest := max(self.unplayed, key=likeness))
        return await self.reply(request, *_billed(closest["reply"]))


@asynccontextmanager
async def serving(provider: Recorder | Player) -> AsyncGenerator[str]:
    app = web.Application(client_max_size=64 << 20)
    app.add_routes([web.post(path, provider.handle) for path in (CHAT, *_SEARCH_SECONDS)])
    async with TestServer(app, host="127.0.0.1") as server:
        yield str(server.make_url("")).rstrip("/")


def common_start(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (they are not paths)


def _billed(message: Json) -> tuple[Json, str]:
    if calls := message.get("tool_calls"):
        numbered = [{**call, "index": place} for place, call in enumerate(calls)]
        return {"tool_calls": numbered}, json.dumps([call["function"] for call in calls])
    return {"content": message["content"]}, message["content"]
