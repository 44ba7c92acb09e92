"""A document as a flat list of blocks, each able to map its text back to offsets in the original."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from markdown_it.token import Token
from markdown_it.utils import EnvType

from .parser import Parser, Piece

MASK = "\ufffc"
BlockKind = Literal["paragraph", "heading", "header_cell", "cell", "surplus_cell", "html", "definition", "code"]

# Without HTML blocks, so that the prose inside a <details> or a <div> is still read.
_PROSE_PARSER = Parser()
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_CONTAINER_PREFIX = re.compile(r"(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*")
_QUOTE_PREFIX = re.compile(r"[ \t>]*")
# An indented line is code to Markdown, but writers indent sentences too.
_PROSE = re.compile(r"(?=(?:[^\W_][\w,%.]* ){3}).*\w[%)]?(?: \[F?\d+\])?\.(?: ?\[[^\[\]\n]+\])*\n\Z", re.DOTALL)
_CELL = re.compile(r"(?:\\\||[^|])*")


@dataclass
class Block:
    """A paragraph, heading or cell without the `>`, bullets and indentation of its containers."""

    kind: BlockKind
    line: int
    text: str
    offsets: list[int]
    """Where each character of `text` stands in the document."""
    pieces: list[Piece] = field(default_factory=list[Piece])
    level: int = 0
    """Of a heading."""
    column: int = 0
    item: str | None = None
    """On the first block of a list item: its number, or "" for a bullet."""
    list_depth: int = 0
    label: str = ""
    url: str = ""
    """With `label`, of a link definition."""

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The document's offsets for a stretch of `text` that is not empty."""
        return self.offsets[start], self.offsets[end - 1] + 1

    @cached_property
    def links(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind == "link"]

    @cached_property
    def masked(self) -> str:
        """`text` with all but running prose blanked out: code, tags, escapes, images and whole links."""
        characters = list(self.text)
        for piece in self.pieces:
            if piece.kind not in ("opener", "closer"):
                characters[piece.start : piece.end] = MASK * (piece.end - piece.start)
        return "".join(characters)


def read_blocks(markdown: str, parser: Parser = _PROSE_PARSER) -> list[Block]:
    # Both replacements keep every offset. A byte order mark would hide a first heading.
    source = re.sub(r"\A\ufeff", " ", markdown).replace("\0", "\ufffd")
    env: EnvType = {}
    tokens = parser.parse(source, env)
    blocks = list(_blocks(tokens, _Lines(source)))
    for block in blocks:
        if parser is _PROSE_PARSER and block.label.startswith("^") and "。" in block.url:
            block.kind = "paragraph"  # Having no spaces, a footnote's sentence in Chinese parses as an address.
        if block.kind not in ("html", "definition", "code"):
            block.pieces = parser.pieces(block.text, env)
    return blocks


class _Lines:
    def __init__(self, source: str) -> None:
        self._lines = [(match.start(), match[1]) for match in _LINE.finditer(source)]

    def content(self, kind: BlockKind, first_line: int, content: str) -> Block:
        """Each line of a token's content is the tail of a source line, give or take white space."""
        parts: list[str] = []
        offsets: list[int] = []
        for number, part in enumerate(content.removesuffix("\n").split("\n"), first_line):
            line_start, line = self._lines[number]
            parts.append(part := part.lstrip(" \t"))
            start = line_start + line.rfind(part)
            offsets += [*range(start, start + len(part)), line_start + len(line)]
        return Block(kind, first_line, "\n".join(parts), offsets[:-1])

    def whole(self, kind: BlockKind, first_line: int, end_line: int) -> Block:
        lines = "\n".join(line for _, line in self._lines[first_line:end_line])
        return self.content(kind, first_line, lines[_prefix_length(_CONTAINER_PREFIX, lines) :])

    def cells(self, number: int, columns: int | None) -> Iterator[Block]:
        """A row's cells, with those past the last column, which renderers drop. A header has no `columns` yet."""
        line_start, line = self._lines[number]
        position = _prefix_length(_CONTAINER_PREFIX if columns is None else _QUOTE_PREFIX, line)
        position += line.startswith("|", position)
        line = line.rstrip()
        column = 0
        while position < len(line) and (cell := _CELL.match(line, position)):
            start = cell.end() - len(cell[0].lstrip())
            kept = [i for i in range(start, start + len(cell[0].strip())) if not line.startswith("\\|", i)]
            kind = "header_cell" if columns is None else "cell" if column < columns else "surplus_cell"
            yield Block(kind, number, "".join(line[i] for i in kept), [line_start + i for i in kept], column=column)
            position, column = cell.end() + 1, column + 1


def _prefix_length(prefix: re.Pattern[str], line: str) -> int:
    return match.end() if (match := prefix.match(line)) else 0


def _blocks(tokens: list[Token], lines: _Lines) -> Iterator[Block]:
    item: str | None = None
    list_depth = header_cells = 0
    columns: int | None = None
    for index, token in enumerate(tokens):
        match token.type:
            case "list_item_open":
                item, list_depth = token.info, list_depth + 1
            case "list_item_close":
                item, list_depth = None, list_depth - 1
            case "table_open":
                columns, header_cells = None, 0
            case "th_open":
                header_cells += 1
            case "tbody_open":
                columns = header_cells
            case "tr_open" if token.map:
                yield from lines.cells(token.map[0], columns)
            case _ if block := _leaf(tokens, index, lines):
                block.item, block.list_depth, item = item, list_depth, None
                yield block
            case _:
                pass


def _leaf(tokens: list[Token], index: int, lines: _Lines) -> Block | None:
    token = tokens[index]
    first_line, end_line = token.map or (0, 0)
    match token.type:
        case "paragraph_open":
            return lines.content("paragraph", first_line, tokens[index + 1].content)
        case "heading_open":
            heading = lines.content("heading", first_line, tokens[index + 1].content)
            heading.level = int(token.tag[1])
            return heading
        case "html_block":
            return lines.content("html", first_line, token.content)
        case "code_block" if _PROSE.match(token.content):
            return lines.content("paragraph", first_line, token.content)
        case "fence" | "code_block":
            return lines.whole("code", first_line, end_line)
        case "definition":
            definition = lines.whole("definition", first_line, end_line)
            definition.label, definition.url = token.meta["label"], token.meta["url"]
            return definition
        case _:
            return None
