"""Another product's Markdown, with its citations spelt as plain Markdown. Code is left as it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..urls import markdown_url
from .blocks import Block, read_blocks
from .mark_pattern import MARK
from .marks import find_marks
from .raw_html import urls_in_html

_Edit = tuple[int, int, str]

# Placeholders that a chat window draws as something else. Once copied out, they lead nowhere.
_LEFTOVER = re.compile(
    r"\\?\[cite\\?_(?:start|end)\\?\]| ?\ue200[^\ue200\ue201]{1,300}\ue201"
    r"| ?:?contentReference\[oaicite:\d+\]\{index=\d+\}"
)
_ESCAPED_BRACKETS = re.compile(r"\\\[[^\[\]\n]{1,200}\]")
_ANCHOR = re.compile(r"</?a[\s>]", re.IGNORECASE)


def with_plain_citations(markdown: str) -> str:
    if not (_LEFTOVER.search(markdown) or _ANCHOR.search(markdown) or _ESCAPED_BRACKETS.search(markdown)):
        return markdown
    blocks = [block for block in read_blocks(markdown) if block.kind not in ("code", "definition")]
    edits = [edit for block in blocks for edit in (*_links(block), *_leftovers(block))]
    escaped = [edit for block in blocks for edit in _escaped_marks(block)]
    # Pandoc and Google Docs escape every mark. Among plain marks, an escaped one is meant as text.
    if escaped and len(escaped) > sum(_cites_plainly(markdown, m.start) for m in find_marks(markdown) if m.labels):
        edits += escaped
    parts, position = list[str](), 0
    for start, end, replacement in sorted(edits):
        if start >= position:
            parts += [markdown[position:start], replacement]
            position = end
    return "".join([*parts, markdown[position:]])


def _cites_plainly(markdown: str, start: int) -> bool:
    """Not where a mark opens an entry of the list."""
    return markdown[start] == "[" and not re.search(r"(?:\A|\n)[\s*>-]*\Z", markdown[max(start - 20, 0) : start])


def _links(block: Block) -> Iterator[_Edit]:
    anchors = [piece for piece in block.pieces if piece.kind == "html" and _ANCHOR.match(piece.text)]
    for opening, closing in pairwise(anchors):
        if closing.text[1] == "/" and (urls := urls_in_html(opening.text)):
            yield *block.locate(opening.start, opening.end), "["
            yield *block.locate(closing.start, closing.end), f"]({markdown_url(urls[0])})"


def _leftovers(block: Block) -> Iterator[_Edit]:
    return ((*block.locate(*found.span()), "") for found in _outside(block, _LEFTOVER, "code"))


def _escaped_marks(block: Block) -> Iterator[_Edit]:
    for found in _outside(block, _ESCAPED_BRACKETS, "code", "link"):
        if (mark := MARK.fullmatch(found[0].replace("\\", ""))) and not mark["flag"]:
            yield *block.locate(*found.span()), mark[0] + (" " if block.text.startswith("(", found.end()) else "")


def _outside(block: Block, pattern: re.Pattern[str], *kinds: str) -> Iterator[re.Match[str]]:
    inside = {place for piece in block.pieces if piece.kind in kinds for place in range(piece.start, piece.end)}
    return (found for found in pattern.finditer(block.text) if found.start() not in inside)
