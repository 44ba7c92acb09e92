"""Reading files for the index, on every core when there is enough to read.

The workers are plain subprocesses. Those of multiprocessing would run the user's main script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from ...evidence.cutting import lay_out
from ...runtime.text import clean
from .document import ParsedFile, SetupNeeded, Unreadable
from .parse import parse_file

# Workers take a while to start. They are worth it for this many bytes, or once reading has proved slow.
_MANY_BYTES = 20_000_000
_SLOW_SECONDS = 1
# A file that is read sooner than this costs as much to hand to a worker as to read.
_SLOW_SECONDS_A_FILE = 0.003
_MOST_WORKERS = 8


class Job(NamedTuple):
    """A file that the user `named` is read even if it looks like credentials."""

    path: Path
    size: int
    named: bool
    version: tuple[int, int] = (0, 0)
    skim: bool = False

    @classmethod
    def of(cls, path: Path, status: os.stat_result, named: bool) -> Self:
        return cls(path, status.st_size, named, (status.st_ino, status.st_mtime_ns))


class Read(NamedTuple):
    """A skimmed document has no `layout`."""

    document: ParsedFile
    layout: str


class Failure(NamedTuple):
    """One that `may_pass` is not the file's fault, so the file is tried again next time."""

    cause: str
    may_pass: bool


def read_all(jobs: Sequence[Job], *, known_slow: bool = False) -> Generator[Read | Failure]:
    """The outcomes in the order of the jobs."""
    cores = _cores()
    started, left, done = time.monotonic(), sum(job.size for job in jobs), 0
    for number, job in enumerate(jobs):
        count = min(cores, len(jobs) - number, _MOST_WORKERS)
        has_dragged = time.monotonic() - started > max(_SLOW_SECONDS, number * _SLOW_SECONDS_A_FILE)
        is_slow = known_slow or (has_dragged and left > 2 * done)
        if count > 1 and (left >= _MANY_BYTES or is_slow):
            yield from _read_in_workers(jobs[number:], count)
            return
        yield read(job)
        left, done = left - job.size, done + job.size


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _read_in_workers(jobs: Sequence[Job], count: int) -> Generator[Read | Failure]:
    workers: dict[int, _Worker] = {}

    def in_a_worker(job: Job) -> Read | Failure:
        return workers.setdefault(threading.get_ident(), _Worker(_cores() // count)).read(job)

    with ExitStack() as closing:
        pool = ThreadPoolExecutor(count)
        closing.callback(lambda: [worker.stop() for worker in workers.values()])
        closing.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(in_a_worker, jobs)


def read(job: Job) -> Read | Failure:
    try:
        document = parse_file(job.path, named=job.named, skim=job.skim)
    except (OSError, Unreadable) as error:
        return Failure(cause_of(error), isinstance(error, OSError | SetupNeeded))
    document = replace(document, text=clean(document.text))
    if document.skimmed:
        return Read(document, "")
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
    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._process: subprocess.Popen[bytes] | None = None
        self._can_start = not getattr(sys, "frozen", False)

    def read(self, job: Job) -> Read | Failure:
        if self._can_start and not self._process:
            self._start()
        if not self._can_start:  # As where Python is embedded in another program.
            return read(job)
        return self._ask(job) or Failure("the reader crashed on it", may_pass=True)

    def _start(self) -> None:
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={
                    **os.environ,
                    "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
                    "OMP_NUM_THREADS": str(self._cores),
                },
            )
        # A folder is no file, so a worker that is up answers this at once, with a failure.
        self._can_start = bool(self._ask(Job(Path(), 0, named=True)))

    def _ask(self, job: Job) -> Read | Failure | None:
        if not (self._process and self._process.stdin and self._process.stdout):
            return None
        try:
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            return None

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
