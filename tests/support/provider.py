"""OpenAI's chat completions and Tavily's search on loopback, for tests of the real clients."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fanfold.evidence.text.rarity import bm25
from tests.support import story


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
        return self.body.get("max_completion_tokens") or self.body.get("max_tokens")

    @property
    def prompt(self):
        return "\n\n".join(str(message.get("content") or "") for message in self.body.get("messages", []))


class Provider:
    """Replace `chat(request)` or `search(request)`, or add to `routes`. Any of them may return a Raw."""

    def __init__(self):
        self.requests = []
        self.pages = list(story.PAGES)
        self.chat = lambda request: story.reply(request.prompt)
        self.routes = {
            "/v1/chat/completions": self._complete,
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

    def _complete(self, request):
        reply = self.chat(request)
        if isinstance(reply, Raw):
            return reply
        if not isinstance(reply, Completion):
            reply = Completion(reply if isinstance(reply, str) else json.dumps(reply))
        text, finish = reply.text, reply.finish_reason
        if request.limit and len(text) > request.limit * 4:
            text, finish = text[: request.limit * 4], "length"
        request.billed = read, written = len(request.prompt) // 4, len(text) // 4
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        head = {"id": "chat-1", "created": 0, "model": request.body["model"]}
        indexed = [{"index": index, **call} for index, call in enumerate(reply.tool_calls)]
        calls = {"tool_calls": indexed} if indexed else {}
        if not request.body.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": text, **calls}, "finish_reason": finish}
            body = json.dumps({**head, "object": "chat.completion", "choices": [choice], "usage": usage})
            return Raw(200, self._broken(body, reply.breaks) if reply.breaks else body, {"content-length": len(body)})
        deltas = [{"role": "assistant", "content": text[start : start + 24]} for start in range(0, len(text), 24)]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        chunks.append({"choices": [{"index": 0, "delta": {"role": "assistant", **calls}, "finish_reason": finish}]})
        chunks.append({"choices": [], "usage": usage})
        events = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
        body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        body = self._broken(body.splitlines(keepends=True), reply.breaks) if reply.breaks else body
        return Raw(200, body, {"content-type": "text/event-stream"})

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
        route = provider.routes.get(self.path.split("?")[0])
        response = route(request) if route else Raw(404)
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
