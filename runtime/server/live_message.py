"""A run's progress and draft as the text of one passing message, for clients that show only `messages`.

Such a client joins all chunks that share an id, so the text can only grow. To start over takes a new message.
"""

import re
from typing import NamedTuple

from ..events import Event
from ..text import clean, one_line

_MOST_LINES = 40
_DRAFT_HEADING = "*Draft, not yet checked*\n\n"
_MARKDOWN = re.compile(r"[\\`*_\[\]<>~$|&#]")
_FINDING_IDS = re.compile(r" ?[\[【]\s*F\d[^\[\]【】\n]{0,40}[\]】]")
# The end of a draft that the next chunk may yet turn into a finding's id.
_UNDECIDED = re.compile(r" ?(?:[\[【][^\]】\n]{0,40})?\Z")
# Inside each way to write a link, an image or a tag, where a character of no width keeps it plain text.
_LEADS_AWAY = re.compile(r"(?<=\])(?=[(:])|(?<=<)(?=[\w/!?])|(?<=:)(?=/)|(?<=www)(?=\.)|(?<=\w)(?=@)", re.IGNORECASE)


class More(NamedTuple):
    text: str = ""
    starts_over: bool = False


class LiveMessage:
    def __init__(self) -> None:
        self._lines, self._planned, self._finished = 0, 0, 0
        self._labels: dict[str, str] = {}
        self._last = ""
        self._undecided: str = ""
        self._shown_last = ""

    def after(self, event: Event) -> More:
        match event["type"]:
            case "step_started":
                return self._heading(event["step"])
            case "planned":
                self._planned, self._finished = len(event["subtasks"]), 0
            case "worker_started":
                self._labels[event["worker"]] = event["label"]
                return self._item(f"→ {_plain(event['label'])}")
            case "tool_called":
                return self._item(f"*{_plain(event['tool'])}: {_plain(event['input'])}*")
            case "worker_finished":
                return self._outcome(self._labels.get(event["worker"], ""), event["summary"], failed=event["failed"])
            case "notice":
                return self._item(_plain(event["text"], 600), always=True)
            case "drafted":
                return self._draft(event["text"], starts_over=not event["offset"])
            case _:
                pass
        return More()

    def _heading(self, step: str) -> More:
        if self._finished < _MOST_LINES:
            self._lines = 0
        return self._line(f"\n\n**{_plain(step[:1].upper() + step[1:])}…**\n")

    def _outcome(self, label: str, summary: str, *, failed: bool) -> More:
        """Once a wide job's lines fill the screen, its workers are only counted."""
        self._finished += 1
        if self._lines < _MOST_LINES:
            return self._item(f"{'✗' if failed else '✓'} {_plain(label)} ({_plain(summary)})")
        if self._finished % (10 if self._finished < 200 else 100) == 0:
            total = f" / {self._planned}" if self._planned >= self._finished else ""
            return self._item(f"✓ {self._finished}{total}", always=True)
        return More()

    def _item(self, text: str, *, always: bool = False) -> More:
        self._lines += 1
        return self._line(f"\n- {text}") if always or self._lines <= _MOST_LINES else More()

    def _line(self, line: str) -> More:
        if line == self._last:
            return More()
        self._last, self._undecided = line, ""
        return More(line)

    def _draft(self, text: str, *, starts_over: bool) -> More:
        text = clean(text if starts_over else self._undecided + text)
        held = _UNDECIDED.search(text)
        end = held.start() if held else len(text)
        self._last, self._undecided = "", text[end:]
        # A link may begin in the last chunk and end in this one.
        joined = _without_links(self._shown_last + _FINDING_IDS.sub("", text[:end]))
        more, self._shown_last = joined[len(self._shown_last) :], joined[-3:]
        return More(_DRAFT_HEADING + more if starts_over else more, starts_over)


def _plain(text: str, limit: int = 200) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _without_links(one_line(text, limit)))


def _without_links(markdown: str) -> str:
    """No source backs a model's link yet, and a client would load an image at once."""
    return _LEADS_AWAY.sub("\u200b", markdown)
