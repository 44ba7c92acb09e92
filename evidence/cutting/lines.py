"""Cutting what is laid out in lines: source code by its indentation, and long tables by rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

_SHORTEST_CODE = 240
_LONGEST_CODE = 2800
_DEEPEST = 3
_AFTER_EMPTY_LINE = re.compile(r"\n[ \t]*+\n(?=([ \t]*+)[^\s)\]}])")
# Comments, decorators and attributes stand above the line that says what a definition is.
_OPENER = re.compile(r"^[ \t]*+(\w[^\n]{0,100})", re.MULTILINE)
_HEADER_RULE = re.compile(r"\n[ \t|+]*+[-=:]{3}[-=:|+ \t]*+(?=\n)")
_LONGEST_HEADER = 1200


def code_spans(
    text: str, start: int, end: int, within: tuple[str, ...] = ()
) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Whole definitions in any language, each with the opening lines of those that it stands in."""
    gaps = [(gap.end(), len(gap[1])) for gap in _AFTER_EMPTY_LINE.finditer(text, start, end)]
    if not gaps or len(within) > _DEEPEST:
        yield from ((*span, within) for span in line_spans(text, start, end, _LONGEST_CODE))
        return
    outermost = min(indent for _, indent in gaps)
    for first, last in pairwise([start, *(place for place, indent in gaps if indent == outermost), end]):
        if last - first > _LONGEST_CODE:
            yield start, first, within
            yield from code_spans(text, first, last, (*within, opening_line(text[first:last])))
            start = last
        elif last - start >= _SHORTEST_CODE or last == end:
            yield start, last, within
            start = last


def opening_line(code: str) -> str:
    return found[1].strip() if (found := _OPENER.search(code)) else ""


def line_spans(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Whole lines, but for one that is far longer than `size`."""
    while end - start > size:
        late, limit = start + size // 2, start + size
        stop = text.rfind("\n", late, limit) + 1 or text.find("\n", limit, min(limit + size, end)) + 1
        yield start, (start := stop or text.rfind(" ", late, limit) + 1 or limit)
    yield start, end


def header_end(text: str, start: int, end: int) -> int:
    """A table's header ends with the rule under it, or else with its first row. One too long to repeat is none."""
    limit = min(start + _LONGEST_HEADER, end)
    rule = _HEADER_RULE.search(text, start, limit)
    return rule.end() if rule else max(text.find("\n", start, limit), start)
