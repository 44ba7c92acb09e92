"""A real `langgraph dev`, with its blocking detector on."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.command import wait_until

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dev_server(folder, environment, config=None, arguments=()):
    """Serves the project's langgraph.json, with `config` laid over it, and yields its URL. It logs to server.log."""
    served = {**json.loads((ROOT / "langgraph.json").read_text()), "env": {}, **(config or {})}
    (folder / "langgraph.json").write_text(json.dumps(served))
    port, log = free_port(), folder / "server.log"
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    offline = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGSMITH_TRACING": "false", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *arguments],
            cwd=folder,
            env={**os.environ, **offline, "FANFOLD_HOME": str(folder / "home"), **environment},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def is_up():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/ok").is_success

    try:
        wait_until(is_up)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
