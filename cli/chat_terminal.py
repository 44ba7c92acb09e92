"""The terminal side of `fanfold chat`. The conversation goes to stdout, and everything else to stderr."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

from ..runtime.text import clean, one_line


class Terminal:
    """With a person at it, lines can be edited and news is printed above the prompt. From a pipe, a line is a turn."""

    def __init__(self, status: Callable[[], str]) -> None:
        self.is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
        self._status, self._session, self._mid_line = status, None, False
        if self.is_interactive:
            from prompt_toolkit import PromptSession

            self._session = PromptSession[str]("> ", refresh_interval=0.5)

    async def read(self) -> str | None:
        """None at the end of input."""
        if not self._session:
            return await _next_line() or None
        from prompt_toolkit.patch_stdout import patch_stdout

        try:
            with patch_stdout():
                return await self._session.prompt_async(rprompt=self._status)
        except KeyboardInterrupt:
            self.aside("Ctrl-D or /exit leaves.")
            return ""
        except EOFError:
            return None

    def write(self, text: str) -> None:
        print(clean(text), end="", flush=True)
        self._mid_line = True

    def end_message(self) -> None:
        if self._mid_line:
            self._mid_line = False
            print("\n", flush=True)

    def aside(self, line: str) -> None:
        self.end_message()
        print(one_line(line), file=sys.stderr, flush=True)

    async def interruptible(self, work: Coroutine[Any, Any, object]) -> None:
        """For a person, Ctrl-C stops this work and not the program."""
        if not self.is_interactive:
            await work
            return
        task, loop = asyncio.create_task(work), asyncio.get_running_loop()
        handler = signal.signal(signal.SIGINT, lambda _number, _frame: loop.call_soon_threadsafe(task.cancel))
        try:
            await asyncio.wait([task])
        finally:
            signal.signal(signal.SIGINT, handler)
        if task.cancelled():
            self.aside("Stopped.")
        else:
            task.result()


async def _next_line() -> str:
    """In a daemon thread, since one of the loop's own would keep the process alive until the line came."""
    line = Future[str]()

    def read() -> None:
        line.set_running_or_notify_cancel()
        try:
            line.set_result(sys.stdin.readline())
        except UnicodeDecodeError:
            line.set_exception(OSError("The input is not UTF-8. Convert it, or set PYTHONIOENCODING."))

    threading.Thread(target=read, daemon=True).start()
    return (await asyncio.wrap_future(line)).removeprefix("\ufeff")
