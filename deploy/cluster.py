"""PostgreSQL, Redis and instances of Aegra on loopback, all stopped and deleted afterwards."""

import os
import subprocess
import sys
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from tests.support.command import wait_until
from tests.support.dev_server import ROOT, free_port
from tests.support.postgres import postgres_server

# By default a dead instance's runs wait up to 45 s.
SHORT_LEASES = {"LEASE_DURATION_SECONDS": "10", "HEARTBEAT_INTERVAL_SECONDS": "2", "REAPER_INTERVAL_SECONDS": "1"}
NO_TELEMETRY = {"OTEL_TARGETS": "", "OTEL_SDK_DISABLED": "true", "LANGSMITH_TRACING": "false"}


@dataclass(frozen=True)
class Instance:
    url: str
    process: subprocess.Popen[bytes]
    log: Path

    def is_up(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"Aegra stopped:\n{self.log.read_text()}")
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/live").is_success
        return False


def install_aegra() -> Path:
    """Aegra needs Python 3.12, so it has an environment of its own, in the user's cache. Returns its uvicorn."""
    home = user_cache_path("fanfold") / "aegra"
    pyenv = Path.home().glob(".pyenv/versions/3.12*/bin")
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, *pyenv, os.environ["PATH"]]))
    for command in (
        ["venv", "--allow-existing", "--python", "3.12", home],
        ["pip", "install", "--compile-bytecode", "--python", home, "-c", "deploy/aegra.lock", "aegra-api", "-e", "."],
    ):
        subprocess.run(["uv", "--quiet", *command], cwd=ROOT, env={**os.environ, "PATH": path}, check=True)
    return home / "bin/uvicorn"


@contextmanager
def cluster(size: int, project: Path, scratch: Path, environment: Mapping[str, str]) -> Generator[list[Instance]]:
    """Serves `project`'s langgraph.json. The instances see `environment`, and none of the caller's own keys."""
    uvicorn, redis_port = install_aegra(), free_port()
    with ExitStack() as stack:
        postgres = stack.enter_context(postgres_server())
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
        stack.enter_context(_running(redis, scratch, {}, scratch / "redis.log"))
        wait_until(lambda: "Ready to accept" in (scratch / "redis.log").read_text(), 30)
        shared = {
            "DATABASE_URL": postgres.url,
            "REDIS_BROKER_ENABLED": "true",
            "REDIS_URL": f"redis://127.0.0.1:{redis_port}",
            "FANFOLD_HOME": str(scratch / "home"),
            "TMPDIR": str(scratch),
            **SHORT_LEASES,
            **NO_TELEMETRY,
            **environment,
        }
        instances: list[Instance] = []
        for number in range(size):
            port, log = free_port(), scratch / f"aegra-{number}.log"
            command = [uvicorn, "--app-dir", ROOT, "--factory", "deploy.aegra_app:create_app", "--port", str(port)]
            process = stack.enter_context(_running(command, project, shared, log))
            instances.append(Instance(f"http://127.0.0.1:{port}", process, log))
            wait_until(instances[-1].is_up)  # One at a time, since the first creates the tables.
        yield instances


@contextmanager
def _running(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str], log: Path
) -> Generator[subprocess.Popen[bytes]]:
    variables = {"PATH": os.environ["PATH"], **environment}
    with log.open("w") as out, subprocess.Popen(command, cwd=folder, env=variables, stdout=out, stderr=out) as process:
        try:
            yield process
        finally:
            process.kill()
