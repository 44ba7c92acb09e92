"""Remove the images, raw HTML and unbacked links that could lead a reader, or a reader's browser, anywhere."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .bare_urls import TRAILING_PUNCTUATION, bare_urls
from .blocks import Block, read_blocks
from .escape import escape_text
from .mark_pattern import MARK
from .parser import Parser, Piece
from .raw_html import active_html, urls_in_html

_Keep = Callable[[str], bool]

# What is a tag to one renderer is Markdown to another, so the text has to be clean for both.
_WITH_HTML = Parser(html_blocks=True)
_WITHOUT_HTML = Parser(html_tags=False)
_MAX_PASSES = 8
_FOOTNOTE_LABEL = re.compile(r"^([ >]*)(\[\^[^\s\[\]]+\]:)", re.MULTILINE)
_ADDRESS = r"(?:(?:https?|file|data|javascript|vbscript):|//)"
_STRAY_DESTINATION = re.compile(rf"\](?:\(|:)\s*+<?({_ADDRESS}[^\s<>)]*)", re.IGNORECASE)
_HARMLESS_TAIL = re.compile(rf"[{re.escape(TRAILING_PUNCTUATION)})\]”’。！？）]*+")


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    end: int
    urls: tuple[str, ...] = ()
    replacement: str = ""


def strip_links(markdown: str, keep: Callable[[str], bool]) -> tuple[str, list[str]]:
    """Remove every image, all active HTML, and each link whose URL `keep` rejects; a link's label stays.

    Returns the text and the URLs removed, each once. The one thing ever added is a space, after a bare URL that is
    kept but would otherwise run on into the next word and so lead somewhere else.
    """
    removed: dict[str, None] = {}
    # A removal can join its neighbours into a new link, so repeat until a reading finds nothing.
    for _ in range(_MAX_PASSES):
        edits = next(filter(None, (_edits(blocks, keep) for blocks in _readings(markdown))), None)
        if not edits:
            return markdown, list(removed)
        removed.update((url, None) for edit in edits for url in edit.urls if url)
        markdown = _apply(edits, markdown)
    # Only text built to regrow links gets here. More passes would take quadratic time, so give up its formatting.
    return "\n".join(escape_text(line) for line in markdown.splitlines()), list(removed)


def _readings(markdown: str) -> Iterator[list[Block]]:
    yield read_blocks(markdown, _WITH_HTML)
    if "<" in markdown:
        yield read_blocks(markdown, _WITHOUT_HTML)
    if _FOOTNOTE_LABEL.search(markdown):
        # Where footnotes are known, what is indented under one is prose, not code: just as under a list item.
        as_list_items = _FOOTNOTE_LABEL.sub(lambda label: label[1] + "-   ".ljust(len(label[2]), "x"), markdown)
        yield read_blocks(as_list_items, _WITH_HTML)


def _edits(blocks: list[Block], keep: _Keep) -> list[_Edit]:
    edits: list[_Edit] = []
    for block in blocks:
        for edit in _block_edits(block, keep):
            start = block.offsets[edit.start]
            end = block.offsets[edit.end - 1] + 1 if edit.end > edit.start else start
            edits.append(_Edit(start, end, edit.urls, edit.replacement))
    return sorted(edits, key=lambda edit: edit.start)


def _block_edits(block: Block, keep: _Keep) -> Iterator[_Edit]:
    if block.kind == "html":
        yield from _html_edits(block.text, 0, len(block.text))
    elif block.kind == "definition":
        if not _is_one_word_footnote(block) and not keep(block.url):
            yield _Edit(0, len(block.text), (block.url,))
    elif block.kind != "code":
        for piece in block.pieces:
            yield from _piece_edits(piece, block.text, keep)
        yield from _bare_url_edits(block, keep)
        # Parsers disagree on malformed and deeply nested links, so one that this parser refused may still be live.
        for stray in _STRAY_DESTINATION.finditer(block.masked):
            if not keep(url := block.text[stray.start(1) : stray.end(1)]):
                yield _Edit(*stray.span(1), (url,))


def _is_one_word_footnote(definition: Block) -> bool:
    """`[^1]: Ibid.` parses as a link definition, and so does any footnote in Chinese."""
    return definition.label.startswith("^") and not set(definition.url) & set(":/\\<")


def _piece_edits(piece: Piece, text: str, keep: _Keep) -> Iterator[_Edit]:
    if piece.kind == "html":
        yield from _html_edits(text, piece.start, piece.end)
    elif piece.kind == "image" or (piece.kind == "autolink" and not keep(piece.url)):
        yield _Edit(piece.start, piece.end, (piece.url,))
    elif piece.kind == "link" and not keep(piece.url):
        yield from _unlink(piece, text)


def _unlink(link: Piece, text: str) -> Iterator[_Edit]:
    tail = link.label_end + 1
    if not MARK.fullmatch(text, link.start, tail):
        yield _Edit(link.start, link.start + 1, (link.url,))
        # In `[sic][2]` the second pair of brackets is a citation.
        yield _Edit(link.label_end, tail if MARK.fullmatch(text, tail, link.end) else link.end)
    elif tail < link.end and not MARK.fullmatch(text, tail, link.end):
        # A mark keeps its brackets. `[1]` and `[1][2]` need no edit: they are links only while a definition stands.
        yield _Edit(tail, link.end, (link.url,))


def _html_edits(text: str, start: int, end: int) -> Iterator[_Edit]:
    for tag_start, tag_end in active_html(text, start, end):
        yield _Edit(tag_start, tag_end, tuple(urls_in_html(text[tag_start:tag_end])))


def _bare_url_edits(block: Block, keep: _Keep) -> Iterator[_Edit]:
    text = block.text
    for bare in bare_urls(block):
        if not keep(bare.url):
            yield _Edit(bare.start, bare.end, (bare.url,))
        elif (tail := _HARMLESS_TAIL.match(text, bare.end)) and text[tail.end() : tail.end() + 1] not in "< \t\n":
            yield _Edit(tail.end(), tail.end(), replacement=" ")


def _apply(edits: Iterable[_Edit], markdown: str) -> str:
    parts: list[str] = []
    position = 0
    for edit in edits:
        parts += [markdown[position : edit.start], edit.replacement]
        position = max(position, edit.end)
    return "".join([*parts, markdown[position:]])
