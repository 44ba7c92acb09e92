"""Starting the simulated provider, and the environment that confines a system to it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
FANFOLD = [sys.executable, "-m", "fanfold.cli"]
_NOWHERE = "http://127.0.0.1:9"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command: Sequence[object], port: int, **options: Any) -> Generator[str]:
    with subprocess.Popen([str(word) for word in command], **options) as server:
        try:
            while not _listening(port):
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} ended before it listened")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def world(data: Path, actor: str = "actor.py:reply", speed: float = 1) -> Generator[str]:
    port = free_port()
    command = [sys.executable, BENCH / "world.py", data, "--actor", BENCH / actor, "--port", port, "--speed", speed]
    with serving(command, port) as address:
        yield address


def environment(address: str) -> dict[str, str]:
    """None of the user's keys or settings is passed on, and the proxy for every other host is a closed port."""
    return {
        **{name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ},
        **dict.fromkeys(("http_proxy", "https_proxy"), _NOWHERE),
        "no_proxy": "127.0.0.1",
        "OPENAI_BASE_URL": f"{address}/v1",
        "OPENAI_API_KEY": "none",
        "TAVILY_API_KEY": "none",
        "FANFOLD_TAVILY_URL": address,
        # gpt-researcher's: it may read the world's pages, and run all ten searches.
        "ALLOW_PRIVATE_URLS": "true",
        "MAX_ITERATIONS": "10",
    }


def confine_to(address: str) -> None:
    variables = environment(address)
    os.environ.clear()
    os.environ.update(variables)


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
