"""Progress on stderr: a live tree on a terminal, plain lines anywhere else."""

import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ..runtime.events import Event
from ..runtime.text import one_line
from ..runtime.usage import Charge, total, usage_line


@contextmanager
def progress(run_id: str, title: str) -> Generator[Callable[[Event], None]]:
    if not sys.stderr.isatty():
        yield _PlainLines().show
        return
    from .live_tree import live_tree

    with live_tree(run_id, title) as show:
        yield show


class _PlainLines:
    """The draft is left out: in a log it would stand beside the checked report as a second, unchecked one."""

    def __init__(self) -> None:
        self._charges: list[Charge] = []

    def show(self, event: Event) -> None:
        if line := self._line(event):
            print(one_line(line, 300), file=sys.stderr)

    def _line(self, event: Event) -> str | None:
        match event["type"]:
            case "run_started":
                return f"run {event['run_id']}: {event['title']}"
            case "planned":
                return f"round {event['round']}: {len(event['subtasks'])} to do"
            case "worker_started":
                return f"[{event['worker']}] {event['label']}"
            case "tool_called":
                return f"[{event['worker']}] {event['tool']}: {event['input']}"
            case "worker_finished":
                return f"[{event['worker']}] {event['seconds']:.1f} s: {event['summary']}"
            case "step_started" if self._charges:
                return f"{event['step']} ({total(self._charges)['total_tokens']:,} tokens so far)"
            case "notice":
                return event["text"]
            case "charged":
                return self._charges.append(event["charge"])
            case "run_finished":
                return f"{event['status']}: {usage_line(total(self._charges))}"
            case _:
                return None
