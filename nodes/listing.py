"""Passages as every role's prompt shows them."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from textwrap import dedent

from ..evidence.names import file_name
from ..evidence.passages import Passage, dated_title, where
from ..llm.prompts import as_data, as_data_lines
from ..runtime.text import one_line

_SKIPPED = "[…]"
_LONGEST_TITLE = 120
_LONGEST_HEADING = 80
_HEADING_LINES = re.compile(r"#+ +(.+)\s*|(?:[^\w\s]{4,}\n *)?(.+)\n[^\w\s]{3,}\n\s*")

Labelled = tuple[str, Passage]


def source_name(passage: Passage) -> str:
    """The title, with what tells it from another of that title: its date, and its site or file."""
    scheme, _, rest = passage["url"].partition("://")
    name = dated_title(passage, _LONGEST_TITLE)
    origin = rest.partition("/")[0] if scheme in ("http", "https") else file_name(passage["url"])
    return as_data(name if origin in name else f"{name} ({origin})")


def list_passages(
    entries: Sequence[Labelled], opening: Callable[[Passage], str] = lambda passage: f"Source: {source_name(passage)}"
) -> str:
    """Each passage after its label, such as "[P3]", by source and in reading order. `opening` introduces a source.

    Sources come in the order of their first entries.
    """
    by_source: dict[str, list[Labelled]] = {}
    for entry in entries:
        by_source.setdefault(entry[1]["url"], []).append(entry)
    lines: list[str] = []
    for its_entries in by_source.values():
        lines += [opening(its_entries[0][1]), *_list_source(sorted(its_entries, key=lambda entry: entry[1]["index"]))]
    return "\n".join(lines)


def _list_source(entries: Sequence[Labelled]) -> list[str]:
    lines: list[str] = []
    previous, place = None, ""
    for run in _unbroken_runs(entries):
        first, last = run[0][1], run[-1][1]
        if previous and first["index"] > previous["index"] + 1:
            lines.append(_SKIPPED)
        if place != (place := _place(first, last)):
            lines.append(f"§ {place}".rstrip())
        for label, passage in run:
            # Code starts on a line of its own, so that its first line is indented like the others.
            lines.append(label + as_data_lines(("\n" if passage.get("code") else " ") + _without_its_headings(passage)))
        previous = last
    return lines


def _without_its_headings(passage: Passage) -> str:
    """A section's first passage opens with its heading, which the line above it already shows."""
    text = passage["text"] if passage.get("code") else dedent(passage["text"])
    shown = [heading for heading in passage.get("headings", ()) if len(heading) <= _LONGEST_HEADING]
    while (found := _HEADING_LINES.match(text)) and (found[1] or found[2]) in shown and text[found.end() :]:
        text = text[found.end() :]
    return text


def _unbroken_runs(entries: Sequence[Labelled]) -> list[list[Labelled]]:
    """Passages that follow each other on one page, under the same headings."""

    def run_of(numbered: tuple[int, Labelled]) -> object:
        number, (_, passage) = numbered
        return passage["index"] - number, passage["page"], passage.get("headings")

    return [[entry for _, entry in run] for _, run in groupby(enumerate(entries), run_of)]


def _place(first: Passage, last: Passage) -> str:
    whole = first.copy()
    if "lines" in first and "lines" in last:
        whole["lines"] = [first["lines"][0], last["lines"][-1]]
    headings = " > ".join(one_line(heading, _LONGEST_HEADING) for heading in first.get("headings", ()))
    return as_data(", ".join(filter(None, (headings, where(whole), "read by OCR" if first.get("ocr") else ""))))
