"""The model APIs and Tavily's search on loopback, for tests of the real clients."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fanfold.evidence.text.rarity import bm25
from tests.support import story
from tests.support.apis import FORMATS

_LIMIT_NAMES = (
    "max_completion_tokens",
    "max_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "maxTokens",
    "num_predict",
)


@dataclass
class Raw:
    """A response sent as it is. A body that is an iterator is sent piece by piece."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Completion:
    """`breaks` ends the reply partway, with a "cut" connection or a "stall". It is billed all the same."""

    text: str
    finish_reason: str = "stop"
    tool_calls: list = field(default_factory=list)
    breaks: str | None = None
    commentary: str = ""
    # The model that answered, if not the one that was asked for.
    model: str | None = None
    # Tokens read from the cache, and written to it.
    cache: tuple = (0, 0)


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    # Tokens in and out, as the provider counted them.
    billed: tuple = (0, 0)

    @property
    def limit(self):
        places = [self.body, *(self.body.get(key, {}) for key in ("generationConfig", "options", "inferenceConfig"))]
        return next((place[name] for place in places for name in _LIMIT_NAMES if place.get(name)), None)

    @property
    def contents(self):
        """Each message as a list of blocks, whichever API it was sent to."""
        body = self.body
        system = body.get("system") or body.get("systemInstruction", {}).get("parts")
        messages = body.get("messages") or body.get("contents") or body.get("input") or []
        contents = [m.get("content") or m.get("parts") or "" for m in messages if isinstance(m, dict)]
        return [[{"text": one}] if isinstance(one, str) else one for one in ([system] if system else []) + contents]

    @property
    def prompt(self):
        return "\n\n".join("".join(block.get("text", "") for block in content) for content in self.contents)


class Provider:
    """Replace `chat(request)` or `search(request)`, or add to `routes`. Any of them may return a Raw."""

    def __init__(self):
        self.requests = []
        self.pages = list(story.PAGES)
        self.chat = lambda request: story.reply(request.prompt)
        self.routes = {
            "/v1/chat/completions": self.complete,
            "/search": lambda request: self.search(request),
            "/extract": self._extract,
        }
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "sk-test-model-key",
            "FANFOLD_TAVILY_URL": self.url,
            "TAVILY_API_KEY": "tvly-test-search-key",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def stall(self):
        """Blocks until the provider closes."""
        self._closing.wait()
        return Raw(504)

    def sent_to(self, path):
        return [request for request in self.requests if request.path.endswith(path)]

    @property
    def prompts(self):
        return [request.prompt for request in self.sent_to("/completions")]

    def search(self, request):
        scores = bm25(request.body["query"], [page.text for page in self.pages])
        ranked = sorted(zip(scores, self.pages, strict=True), key=lambda item: -item[0])
        return {"results": [_result(page) for score, page in ranked[:5] if score]}

    def _extract(self, request):
        return {"results": [_result(page) for page in self.pages if page.url in request.body["urls"]]}

    def complete(self, request):
        if not (in_format := next((FORMATS[end] for end in FORMATS if request.path.split("?")[0].endswith(end)), None)):
            return Raw(404)
        reply = self.chat(request)
        if isinstance(reply, Raw):
            return reply
        if not isinstance(reply, Completion):
            reply = Completion(reply if isinstance(reply, str) else json.dumps(reply))
        if request.limit and len(reply.text) > request.limit * 4:
            reply = replace(reply, text=reply.text[: request.limit * 4], finish_reason="length")
        request.billed = len(request.prompt) // 4, len(reply.text) // 4
        if isinstance(answer := in_format(request, reply), dict):
            parts = json.dumps(answer)
            headers = {"content-length": len(parts)}
        else:
            parts = "".join(answer).splitlines(keepends=True)
            headers = {"content-type": "text/event-stream"}
        return Raw(200, self._broken(parts, reply.breaks) if reply.breaks else "".join(parts), headers)

    def _broken(self, parts, how):
        yield "".join(parts[: len(parts) // 4 * 2])
        if how == "stall":
            self.stall()


def _result(page):
    return {"url": page.url, "title": page.title, "content": page.text[:80], "raw_content": page.text}


def _encoded(text):
    return text.encode() if isinstance(text, str) else text


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if len(sent := self.rfile.read(length)) < length:
            return  # the client was killed in mid-request
        request = Request(self.path, headers, json.loads(sent or "{}"))
        provider = self.server.provider
        provider.requests.append(request)
        response = provider.routes.get(self.path.split("?")[0], provider.complete)(request)
        if not isinstance(response, Raw):
            response = Raw(200, response)
        body, headers = response.body, {"content-type": "application/json"}
        if not isinstance(body, Iterator):
            whole = _encoded(body if isinstance(body, str | bytes) else json.dumps(body))
            body, headers["content-length"] = [whole], len(whole)
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {**headers, **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in body:
                self.wfile.write(_encoded(piece))

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
