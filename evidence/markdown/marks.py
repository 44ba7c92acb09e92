"""Citation marks: `[1]`, `[1, 2]`, `[1-3]`, `[^note]`, `【1】`, `[F3]`, `[[1]](url)` and fanfold's own flags."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .blocks import Block, read_blocks
from .notation import Notation, notation_of
from .parser import Piece

_MAX_RANGE = 50
# Three digits at most and never zero, which leaves out years and intervals such as [2024] and [0, 1].
_ID = r"(?:[Ff]\d{1,5}|(?!0+(?!\d))\d{1,3})"
_IDS = rf"{_ID}(?:(?: ?[-–—~,;，、；] ?| and | (?=[Ff])){_ID})*"
_PAGES = r"[,:] ?(?:pp?\.|pages?|slides?|S\.) ?\d{1,4}(?: ?[-–,] ?\d{1,4}){0,5}"
MARK = re.compile(
    rf"[\[【［] ?\^?(?P<ids>{_IDS})(?:(?::\d+)?†[^\[\]【】\n]{{0,80}}|{_PAGES})? ?[\]】］]"
    r"|\[\^(?P<note>[^\s\[\]]{1,80})\]"
    r"|\[(?P<flag>unsourced|unreachable|derived|weak|contradicted)(?::(?:[^\[\]]|\[[^\[\]]*\])*)?\]"
)
_ID_OR_RANGE = re.compile(r"(F?)(\d+)(?: ?[-–—~] ?F?(\d+))?")


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int
    labels: list[str]
    """What it cites, such as "1" or "F3". Empty for a flag."""
    url: str | None = None
    """Where it leads, if it is itself an inline link."""
    flag: str | None = None
    """Which flag it is: unsourced, unreachable, derived, weak or contradicted."""


def find_marks(markdown: str, *, draft: bool = False) -> list[Mark]:
    """The citation marks outside code, in order."""
    notation = notation_of(markdown, draft)
    return [_located(mark, block) for block in read_blocks(markdown) for mark in block_marks(block, notation)]


def block_marks(block: Block, notation: Notation) -> list[Mark]:
    """A block's marks, with offsets into its own text."""
    if block.kind in ("code", "html", "definition"):
        return []
    marks = [_mark(match) for match in MARK.finditer(block.masked) if not notation.is_text(match)]
    return sorted([*marks, *_linked_marks(block, notation)], key=lambda mark: mark.start)


def _linked_marks(block: Block, notation: Notation) -> Iterator[Mark]:
    text = block.text
    for link in block.links:
        label = MARK.fullmatch(text, link.start, link.label_end + 1)
        if second := MARK.fullmatch(text, link.label_end + 1, link.end):
            # Once `[2]` is defined, Markdown reads `[1][2]` as one link. The writer meant two marks.
            yield from (_mark(match) for match in (label, second) if match)
        elif label and text.startswith("(", label.end()) and notation.is_linked_figure(label):
            continue
        elif label := label or MARK.fullmatch(text, link.start + 1, link.label_end) or _escaped_label(block, link):
            leads_to_a_source = link.end > link.label_end + 1 and not link.url.startswith("#")
            url = link.url if leads_to_a_source else None
            yield replace(_mark(label), start=link.start, end=link.end, url=url)


def _escaped_label(block: Block, link: Piece) -> re.Match[str] | None:
    return MARK.fullmatch(block.text[link.start + 1 : link.label_end].replace("\\", ""))


def _located(mark: Mark, block: Block) -> Mark:
    start, end = block.locate(mark.start, mark.end)
    return replace(mark, start=start, end=end)


def _mark(match: re.Match[str]) -> Mark:
    labels = [match["note"]] if match["note"] else list(dict.fromkeys(_labels(match["ids"] or "")))
    return Mark(match.start(), match.end(), labels, flag=match["flag"])


def _labels(ids: str) -> Iterator[str]:
    for prefix, low, high in _ID_OR_RANGE.findall(unicodedata.normalize("NFKC", ids).upper()):
        first, last = int(low), int(high or low)
        numbers = range(first, last + 1) if 0 <= last - first < _MAX_RANGE else (first, last)
        yield from (f"{prefix}{number}" for number in numbers)
