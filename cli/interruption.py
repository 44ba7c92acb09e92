"""Ctrl-C ends a command at once, even while a thread is deep in a large file."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

INTERRUPTED = 130
_GRACE_SECONDS = 0.3


class _Threads(ThreadPoolExecutor):
    """Python cannot stop a thread, and waits for each one as it exits. The only way past is to end the process.

    The loop shuts these down last, so by then the run is stored, and its connections and child processes are closed.
    """

    interrupted = False

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        timer = threading.Timer(_GRACE_SECONDS, _leave)
        if self.interrupted:
            timer.start()
        super().shutdown(wait, cancel_futures=cancel_futures or self.interrupted)
        timer.cancel()


def run_until_interrupted(
    work: Coroutine[Any, Any, int], loop_factory: Callable[[], asyncio.AbstractEventLoop] | None
) -> int:
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.get_loop().set_default_executor(threads := _Threads(thread_name_prefix="asyncio"))
        try:
            return runner.run(work)
        except KeyboardInterrupt:
            threads.interrupted = True
            raise


def _leave() -> None:
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(INTERRUPTED)
