"""What a chat turn adds to the model's first token, early and late in a conversation, and what it stores.

    python bench/chat.py [--memory words|MODEL]

The model is the real OpenAI client on a transport that answers at once. After each turn, the same messages and tools
are sent to it directly, and that time is subtracted. Turns are stored in SQLite, as on the command line.
"""

import argparse
import asyncio
import json
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from langchain_core.messages import convert_to_messages
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from fanfold.graphs import Orchestrator, create_chat_graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.chat import ChatSettings, EmbeddingOptions
from fanfold.runtime.storage.runs import open_storage
from fanfold.runtime.text import estimate_tokens

SAMPLES = 16
VOCABULARY = ["".join(letters) for letters in product("bdfgklmp", "aeiou", "lmnrt")]
_random = random.Random(0)


def words(count: int) -> str:
    return " ".join(_random.choices(VOCABULARY, k=count)) + "."


class InstantEndpoint(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self.last: dict[str, Any] = {}
        self._reply = words(90)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self.last = json.loads(request.content)
        message = {"role": "assistant", "content": self._reply}
        choice = {"index": 0, "finish_reason": "stop", "delta": message, "message": message}
        body = {"id": "1", "created": 0, "model": "instant", "choices": [choice]}
        if not self.last.get("stream"):
            return httpx.Response(200, json=body)
        return httpx.Response(200, text=f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n")


@dataclass(frozen=True)
class Turn:
    added_ms: float
    added_cpu_ms: float
    prompt_tokens: int
    is_plain: bool


async def one_turn(chat: Orchestrator, thread: str, model: ChatOpenAI, endpoint: InstantEndpoint) -> Turn:
    cpu = [time.process_time()]
    result = await chat.orchestrate(
        words(20),
        thread_id=thread,
        context={"user_id": thread},
        on_event=lambda event: event["type"] == "drafted" and cpu.append(time.process_time()),
    )
    sent = endpoint.last
    direct, messages = model.bind_tools(sent["tools"]), convert_to_messages(sent["messages"])
    started, started_cpu = time.perf_counter(), time.process_time()
    (first, first_cpu), *_ = [(time.perf_counter(), time.process_time()) async for _ in direct.astream(messages)]
    return Turn(
        added_ms=result.first_token_ms - (first - started) * 1000,
        added_cpu_ms=(cpu[1] - cpu[0] - (first_cpu - started_cpu)) * 1000,
        prompt_tokens=sum(estimate_tokens(message.text) for message in messages),
        is_plain=all(helper["worker_type"] != "summarizer" for helper in result.worker_results),
    )


def report(label: str, turns: list[Turn]) -> None:
    added = [turn.added_ms for turn in turns if turn.is_plain]
    cpu = median(turn.added_cpu_ms for turn in turns if turn.is_plain)
    print(
        f"{label}: median {median(added):.1f} ms added, {min(added):.1f} to {max(added):.1f}, over {len(added)} turns;",
        f"{cpu:.1f} ms of processor time",
    )


async def measure(home: Path, memory: str | None) -> None:
    endpoint = InstantEndpoint()
    model = ChatOpenAI(
        model="instant",
        api_key=SecretStr("unused"),
        base_url="http://127.0.0.1/v1",
        max_retries=0,
        http_async_client=httpx.AsyncClient(transport=endpoint),
    )
    async with open_storage(Operator(home=home)) as storage:
        graph = create_chat_graph(
            model,
            sources=[],
            settings={"memory_mode": memory is not None},
            embeddings=EmbeddingOptions(local_embeddings=None if memory == "words" else memory),
            checkpointer=storage.checkpointer,
            store=storage.store,
        )
        chat, long, stored = Orchestrator(graph), list[Turn](), list[int]()
        for number in range(1, 201 + SAMPLES // 2):
            long.append(await one_turn(chat, "long", model, endpoint))
            if number % 50 == 0:
                stored.append(stored_bytes(home))
        short = [await one_turn(chat, f"short {n}", model, endpoint) for n in range(SAMPLES) for _ in range(2)]
    report("turn 2", short[1::2])
    report("around turn 200", long[-SAMPLES:])
    print(f"turns that waited for the summarizer: {sum(not turn.is_plain for turn in long)} of {len(long)}")
    print(
        f"prompt: {long[0].prompt_tokens} tokens at turn 1, at most {max(turn.prompt_tokens for turn in long)};",
        f"history_tokens is {ChatSettings().history_tokens}",
    )
    print("MB stored after 50, 100, 150 and 200 turns:", *(f"{size / 1e6:.2f}" for size in stored))


def stored_bytes(home: Path) -> int:
    with closing(sqlite3.connect(home / "fanfold.sqlite")) as database:
        return database.execute("select page_count * page_size from pragma_page_count, pragma_page_size").fetchone()[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", help="Turn memory on: `words`, or a local embedding model.")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), parser.parse_args().memory))
