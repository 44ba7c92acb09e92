"""A PostgreSQL server of the test's own, on loopback, from Debian's binaries or from those on the PATH."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from tests.support.dev_server import free_port

PASSWORD = "postgres-test-password"


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"postgresql://fanfold:{PASSWORD}@127.0.0.1:{self._port}/postgres"

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid4().hex}"
        self._run("psql", self.url, "-c", f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name

    def create(self):
        (self._folder / "password").write_text(PASSWORD)
        self._run("initdb", "-D", "data", "-U", "fanfold", "--pwfile=password", "-A", "password", "-E", "UTF8", "-N")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off -c max_connections=200"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def _run(self, program, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        found = debian[-1] if debian else shutil.which(program)
        assert found, "PostgreSQL is not installed"
        done = subprocess.run(
            [found, *arguments],
            cwd=self._folder,
            env={"PATH": os.environ["PATH"], "LC_ALL": "C"},
            user=_user(),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr


@contextmanager
def postgres_server():
    # Not under pytest's tmp_path, which the server's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="fanfold-postgres-") as folder:
        if user := _user():
            shutil.chown(folder, user)
        server = Postgres(Path(folder))
        server.create()
        server.start()
        try:
            yield server
        finally:
            server.stop()


def _user():
    """The server refuses to run as root."""
    return "nobody" if os.geteuid() == 0 else None
