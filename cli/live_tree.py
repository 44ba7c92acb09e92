"""The live view of a run: its rounds, workers, queries and tokens, and the answer as it is written."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text
from rich.tree import Tree

from ..runtime.events import Event
from ..runtime.text import clean, one_line
from ..runtime.usage import Charge, total, usage_line

_DRAFT_LINES = 8


@contextmanager
def live_tree(run_id: str, title: str) -> Generator[Callable[[Event], None]]:
    console = Console(stderr=True)
    view = _View(run_id, title, console)
    with Live(console=console, get_renderable=view.render, refresh_per_second=8, redirect_stdout=False, transient=True):
        yield view.update
    view.finished = True
    console.print(view.render(), "")


@dataclass
class _Worker:
    round: int
    label: str
    calls: list[str] = field(default_factory=list[str])
    outcome: str | None = None
    failed: bool = False


class _View:
    def __init__(self, run_id: str, title: str, console: Console) -> None:
        self.finished = False
        self._heading = Text.assemble(
            (f"{run_id} ", "dim"), (one_line(title), "bold"), no_wrap=True, overflow="ellipsis"
        )
        self._console, self._began = console, time.monotonic()
        self._workers: dict[str, _Worker] = {}
        self._charges: list[Charge] = []
        self._step, self._draft = "starting", ""
        self._spinner = Spinner("dots")
        self._lock = threading.Lock()  # rich draws from a thread of its own

    def update(self, event: Event) -> None:
        if event["type"] == "notice":
            return self._console.print(Text(one_line(event["text"]), "yellow"))
        with self._lock:
            match event["type"]:
                case "step_started":
                    self._step = event["step"]
                case "worker_started":
                    self._workers[event["worker"]] = _Worker(event["round"], event["label"])
                    self._step = "working"
                case "tool_called":
                    self._worker(event["worker"]).calls.append(f"{event['tool']}: {event['input']}")
                case "worker_finished":
                    worker = self._worker(event["worker"])
                    worker.outcome, worker.failed = f"{event['seconds']:.1f} s, {event['summary']}", event["failed"]
                case "charged":
                    self._charges.append(event["charge"])
                case "drafted":
                    self._draft = self._draft[: event["offset"]] + event["text"]
                case "run_finished":
                    self._step = event["status"]
                case _:
                    pass
        return None

    def render(self) -> RenderableType:
        with self._lock:
            status = f"{self._step} · {time.monotonic() - self._began:.0f} s · {usage_line(total(self._charges))}"
            if self.finished:
                return Group(self._tree(self._console.height * 2), _line(status, "dim"))
            self._spinner.update(text=_line(status, "dim"))
            draft = Text(clean(self._draft[-2000:])).wrap(self._console, self._console.width)[-_DRAFT_LINES:]
            shown = draft if self._draft else []
            return Group(self._tree(self._console.height - len(shown) - 2), self._spinner, *shown)

    def _worker(self, name: str) -> _Worker:
        """After a resume, a worker can report without having been seen to start."""
        return self._workers.setdefault(name, _Worker(0, f"worker {name}"))

    def _tree(self, height: int) -> Tree:
        workers = list(self._workers.values())
        roomy = sum(2 + len(worker.calls) for worker in workers) < height
        if len(workers) > (most := max(height - 6, 1) // 2):
            workers = sorted(workers, key=lambda worker: worker.outcome is None)[-most:]
        tree, rounds = Tree(self._heading, guide_style="dim"), dict[int, Tree]()
        for worker in sorted(workers, key=lambda worker: worker.round):
            if worker.round not in rounds:
                rounds[worker.round] = tree.add(f"round {worker.round}" if worker.round else "resumed")
            sign, colour = (
                ("…", "cyan") if worker.outcome is None else ("✗", "red") if worker.failed else ("✓", "green")
            )
            line = _line(f"{sign} {one_line(worker.label, self._console.width // 2)}", colour)
            branch = rounds[worker.round].add(line.append(f"  {one_line(worker.outcome or '')}", "dim"))
            for call in worker.calls if roomy else [] if worker.outcome else worker.calls[-1:]:
                branch.add(_line(call, "dim"))
        if hidden := len(self._workers) - len(workers):
            tree.add(_line(f"and {hidden} more", "dim"))
        return tree


def _line(text: str, style: str) -> Text:
    return Text(one_line(text), style, no_wrap=True, overflow="ellipsis")
