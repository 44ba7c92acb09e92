"""Reading files for the index, on every core when there is enough to read.

The workers are plain subprocesses. Those of multiprocessing would run the user's main script again.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...evidence.cutting import lay_out
from ...runtime.text import clean
from .document import ParsedFile, SetupNeeded, Unreadable
from .parse import parse_file

# Less than this is read sooner than the workers start.
_LEAST_BYTES = 4_000_000
_MOST_WORKERS = 8


class Job(NamedTuple):
    """A file that the user `named` is read even if it looks like credentials."""

    path: Path
    size: int
    named: bool


class Read(NamedTuple):
    document: ParsedFile
    layout: str


class Failure(NamedTuple):
    """One that `may_pass` is not the file's fault, so the file is tried again next time."""

    cause: str
    may_pass: bool


def read_all(jobs: Sequence[Job]) -> Generator[Read | Failure]:
    """The outcomes in the order of the jobs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores, len(jobs), _MOST_WORKERS)
    if count < 2 or sum(job.size for job in jobs) < _LEAST_BYTES:
        yield from map(read, jobs)
        return
    workers: dict[int, _Worker] = {}

    def in_a_worker(job: Job) -> Read | Failure:
        return workers.setdefault(threading.get_ident(), _Worker()).read(job)

    with ExitStack() as closing:
        pool = ThreadPoolExecutor(count)
        closing.callback(lambda: [worker.stop() for worker in workers.values()])
        closing.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(in_a_worker, jobs)


def read(job: Job) -> Read | Failure:
    try:
        document = parse_file(job.path, named=job.named)
    except (OSError, Unreadable) as error:
        return Failure(cause_of(error), isinstance(error, OSError | SetupNeeded))
    document = replace(document, text=clean(document.text))
    return Read(document, lay_out(document.text, document.title, code=document.code).stored())


def cause_of(error: Exception) -> str:
    return f"cannot be opened: {error.strerror}" if isinstance(error, OSError) else str(error)


def serve() -> None:
    """A worker's whole life. It ends when its input closes, so it never outlives its parent for long."""
    # Whatever a library prints must not reach the pipe.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError):
        while True:
            pickle.dump(read(pickle.load(sys.stdin.buffer)), replies)
            replies.flush()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, job: Job) -> Read | Failure:
        self._process = process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            return Failure("the reader crashed on it", may_pass=True)

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
