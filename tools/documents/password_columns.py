"""Finds the passwords under a column's header, in a Markdown table or in delimited text."""

import re
from collections.abc import Iterator

from .passwords import Span, has_label, is_key, is_made_up, is_password

_LONGEST_HEADER_ROW = 2000
_END_OF_A_HEADER = re.compile(r"""(?: \([^()\n]{1,30}\))?[*`":]{0,3} *(?:[|\t;,\r\n]|$)""")
_NAME = re.compile(r"\W{0,2}[\w.-]{1,30}(?: [\w.-]{1,30}){0,2} ?(?:\(.*\))?[*:]*")
_RULE = re.compile(r"\|? ?:?--[-:| ]*\r?\n")
# The last group is what ends the cell. A quoted one may hold separators and line ends.
_CELLS = {
    "|": re.compile(r"[ `]*+((?:\\\||[^|\r\n])*+)(\||\r?\n|\r|$)"),
    **{s: re.compile(rf' *+(?:"((?:[^"]|"")*+)" *|([^{s}\r\n]*+))({s}|\r?\n|\r|$)') for s in "\t;,"},
}


def values_under(labels: list[re.Match[str]], text: str, *, is_delimited: bool) -> Iterator[Span]:
    """With `is_delimited`, the whole text is a table."""
    read_to: dict[int, int] = {}  # by column, so that a table with a label in every row is still read once
    for label in sorted((one for one in labels if _END_OF_A_HEADER.match(text, one.end())), key=re.Match[str].start):
        start = text.rfind("\n", max(label.start() - _LONGEST_HEADER_ROW, 0), label.start()) + 1
        if (end := text.find("\n", label.end(), start + _LONGEST_HEADER_ROW)) < 0:
            continue
        line = text[start:end]
        separator = "|" if line.startswith("|") else max(_CELLS, key=line.count)
        if not is_delimited and separator in ";," and f"{separator} " in line:  # a list in a sentence or in code
            continue
        header, at = _row(text, start, separator)
        column = sum(first <= label.start() for first, _ in header) - 1
        name = text[slice(*header[column])]
        if start < read_to.get(column, 0) or not _NAME.fullmatch(name):
            continue
        at = rule.end() if (rule := _RULE.match(text, at)) else at
        # With its value beside it, the label names its row.
        is_paired = any(is_made_up(text[slice(*cell)]) for cell in header[column + 1 : column + 2])
        is_header = (bool(rule) or (is_delimited and not start)) and not is_paired
        if not header[1:] and text.startswith("\n", at):  # A label may be a paragraph of its own.
            at += 1
        cells: list[Span] = []
        while at < len(text):
            row, after = _row(text, at, separator)
            if not is_delimited and (len(row) != len(header) or (not row[1:] and not is_made_up(text[slice(*row[0])]))):
                break
            cells += [cell for cell in row[column : column + 1] if cell[0] < cell[1]]
            at = after
        read_to[column] = at
        if _are_passwords([text[slice(*cell)] for cell in cells], has_label(label[0]), is_header):
            yield from (cell for cell in cells if text[slice(*cell)].strip("-–—*"))


def _are_passwords(values: list[str], may_be_words: bool, is_header: bool) -> bool:
    """A column is judged as one, so that its weakest passwords go too. Remarks such as "required" are repeated."""
    made_up = sum(is_password(one) and is_made_up(one) if may_be_words else is_key(one) for one in values)
    if not (is_header and may_be_words):
        return made_up > len(values) / 2
    words = {one for one in values if one.isalnum() and is_password(one)}
    return made_up > 0 or len(words) > len(values) * 2 / 3


def _row(text: str, at: int, separator: str) -> tuple[list[Span], int]:
    """Its cells, and where the next row starts."""
    cells: list[Span] = []
    while found := _CELLS[separator].match(text, at):
        group = 1 if found[1] is not None else 2
        cells.append((found.start(group), found.start(group) + len(found[group].rstrip(" `"))))
        at = found.end()
        if found.groups()[-1] != separator:
            break
    return cells, at
