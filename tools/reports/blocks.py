"""What every format is read into, and how that is written as Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

from ...evidence.urls import markdown_url
from ..documents.document import fenced, one_line, tidy

# Only what would turn words into syntax is escaped. Brackets and addresses stay as they are, since they cite.
_SYNTAX = re.compile(
    r"""(?P<address>https?://[^\s<>|`*]+)
    | [`*|] | \\(?![^\W_]) | (?<![^\W_])_ | _(?![^\W_]) | <(?=[A-Za-z/!?]) | &(?=\#?\w+;)
    | ~(?=~) | (?<=\])\((?=\S*\))""",
    re.VERBOSE,
)
_BLOCK_SYNTAX = re.compile(r"^(?=>|#{1,6}(?: |$)|[-=_ ]+$)", re.MULTILINE)
_BULLET = re.compile(r"\A[•◦▪■●○‣·\uf0a7\uf0b7]\s*")
_NUMBERS = re.compile(r"[-+−]?\d{1,3}(?: ?[,–-] ?\d{1,3})*")
_IN_BRACKETS = re.compile(r"\[[^\[\]]+\]")


@dataclass(frozen=True)
class Run:
    text: str
    link: str = ""
    raised: bool = False
    bold: bool = False
    code: bool = False


@dataclass
class Block:
    kind: Literal["paragraph", "heading", "code", "row"]
    cells: list[list[Run]] = field(default_factory=list[list[Run]])
    """Only a row has more than one."""
    level: int = 0
    """Of a heading. For a row, 1 says that it starts a table."""
    prefix: str = ""
    """The Markdown of the quotes and list items that it stands in."""

    @property
    def text(self) -> str:
        return one_line(" ".join("".join(run.text for run in cell) for cell in self.cells))


@dataclass
class Missed:
    """What a report shows that is not in its blocks: whole pages by their numbers, and smaller parts in words."""

    pages: list[int] = field(default_factory=list[int])
    parts: list[str] = field(default_factory=list[str])


def to_markdown(blocks: Sequence[Block]) -> str:
    groups: list[list[Block]] = []
    for block in blocks:
        if block.kind == "row" and not block.level and groups and groups[-1][0].kind == "row":
            groups[-1].append(block)
        elif block.text or block.kind == "row":
            groups.append([block])
    return "\n\n".join(map(_group, groups)) + "\n"


def _group(blocks: Sequence[Block]) -> str:
    first = blocks[0]
    match first.kind:
        case "row":
            lines = list(_table(blocks))
        case "code":
            lines = fenced(tidy("".join(run.text for run in first.cells[0]))).split("\n")
        case "heading":
            lines = [f"{'#' * first.level} {one_line(_inline([replace(run, bold=False) for run in first.cells[0]]))}"]
        case _:
            text = "\n".join(filter(None, map(one_line, _inline(first.cells[0]).split("\n"))))
            lines = _BULLET.sub("- ", _BLOCK_SYNTAX.sub(r"\\", text)).replace("\n", "  \n").split("\n")
    indent = re.sub(r"[^>]", " ", first.prefix)
    return first.prefix + f"\n{indent}".join(lines)


def _table(rows: Sequence[Block]) -> Iterator[str]:
    width = max(len(row.cells) for row in rows)
    for place, row in enumerate(rows):
        cells = [re.sub(r"(?<!\\)\|", r"\\|", one_line(_inline(cell))) for cell in row.cells]
        yield f"| {' | '.join(cells + [''] * (width - len(cells) if place == 0 else 0))} |"
        if place == 0:
            yield "|---" * width + "|"


def _inline(runs: Sequence[Run]) -> str:
    parts: list[str] = []
    for link, linked in groupby(runs, key=lambda run: run.link):
        styled = groupby(linked, key=lambda run: replace(run, text=""))
        merged = [replace(style, text="".join(run.text for run in same)) for style, same in styled]
        if link and parts and parts[-1].endswith("!"):  # It would make the link an image.
            parts[-1] = parts[-1][:-1] + r"\!"
        parts.append(_link(merged, link) if link else "".join(map(_styled, merged)))
    return tidy("".join(parts))


def _link(runs: Sequence[Run], url: str) -> str:
    text = "".join(run.text for run in runs)
    label = one_line(text)
    if _NUMBERS.fullmatch(label) and any(run.raised for run in runs):
        label = f"[{label}]"
    elif not _IN_BRACKETS.fullmatch(label):
        label = re.sub(r"[\[\]]", r"\\\g<0>", _escaped(label))
    # What follows `:~:` tells a browser where to scroll, and is no part of the address.
    return _padded(text, f"[{label}]({markdown_url(url.partition(':~:')[0].removesuffix('#'))})")


def _styled(run: Run) -> str:
    words = one_line(run.text)
    if run.raised and _NUMBERS.fullmatch(words):
        return _padded(run.text, f"<sup>{words}</sup>")
    if run.code:
        ticks, space = "`" * (_longest_backticks(words) + 1), " " if "`" in words else ""
        return _padded(run.text, f"{ticks}{space}{words}{space}{ticks}")
    return _padded(run.text, f"**{_escaped(words)}**") if run.bold and not run.raised else _escaped(run.text)


def _padded(text: str, markdown: str) -> str:
    """`markdown` in place of the words of `text`, between the same white space."""
    return text.replace(text.strip(), markdown, 1) if text.strip() else text


def _escaped(text: str) -> str:
    return _SYNTAX.sub(lambda syntax: syntax["address"] or f"\\{syntax[0]}", text)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
