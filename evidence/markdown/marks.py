"""A document's citation marks, in whichever way it writes them, and fanfold's own flags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .author_year import author_year_marks
from .blocks import Block, read_blocks
from .mark_pattern import MARK, SOURCE_WORD, labels_in
from .notation import Notation, notation_of
from .parser import Piece
from .unbracketed import unbracketed_marks

_KEYS = re.compile(r"\[([^\[\]]{2,200})\]")
_NAMES_ONLY_A_SITE = re.compile(rf"(?:[\w-]+\.)+[a-z]{{2,}}(?: ?\+\d+)?|[^‡]*‡.*|{SOURCE_WORD}|(?i:link)")
_AFTER_A_STOP = re.compile(r"(?:[.!?。！？][\"”*]{0,3}|\)) ?\Z")
_BEFORE_A_SENTENCE = re.compile(r"\s*(?:[^\sa-z,:;.'’]|\Z)")
_HOST = re.compile(r"https?://(?:www\.)?([^/?#:]+)")


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int
    labels: list[str]
    """What it cites, such as "1", "F3" or "Ito 2020". Empty for a flag."""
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
    marks += _linked_marks(block, notation)
    if not notation.draft:
        marks += _keyed_marks(block, notation)
        marks += _named_links(block)
        marks += (Mark(*found) for found in unbracketed_marks(block, notation))
        marks += (Mark(*found) for found in author_year_marks(block, notation.bibliography))
    apart: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.start):
        if not apart or apart[-1].end <= mark.start:
            apart.append(mark)
    return apart


def _keyed_marks(block: Block, notation: Notation) -> Iterator[Mark]:
    """`[S1]` and `[Ito20]` cite if the list of sources has entries by those names."""
    for brackets in _KEYS.finditer(block.masked) if notation.bibliography.keys else ():
        keys = re.split(" ?[,;] ?", brackets[1])
        if notation.bibliography.keys.issuperset(keys):
            yield Mark(*brackets.span(), keys)


def _named_links(block: Block) -> Iterator[Mark]:
    """`[[name]](url)` anywhere, and between two sentences a link that only names its site."""
    text, last_end = block.text, -2
    for link in block.links:
        label, host = text[link.start + 1 : link.label_end], _HOST.match(link.url)
        before = _AFTER_A_STOP.search(text, max(link.start - 5, 0), link.start)
        is_between = (
            before and (before[0][0] != ")" or link.start - last_end <= 1) and _BEFORE_A_SENTENCE.match(text, link.end)
        )
        if (named := _KEYS.fullmatch(label)) and not link.url.startswith("#"):
            yield Mark(link.start, last_end := link.end, [named[1]], link.url)
        elif host and is_between and _NAMES_ONLY_A_SITE.fullmatch(label):
            yield Mark(link.start, last_end := link.end, [host[1]], link.url)


def _linked_marks(block: Block, notation: Notation) -> Iterator[Mark]:
    text = block.text
    for link in block.links:
        label = MARK.fullmatch(text, link.start, link.label_end + 1)
        if second := MARK.fullmatch(text, link.label_end + 1, link.end):
            # Once `[2]` is defined, Markdown reads `[1][2]` as one link. The writer meant two marks.
            yield from (_mark(match) for match in (label, second) if match)
        elif label and text.startswith("(", label.end()) and notation.is_linked_figure(label, link.end):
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
    labels = [match["note"]] if match["note"] else labels_in(match["ids"] or "")
    return Mark(match.start(), match.end(), labels, flag=match["flag"])
