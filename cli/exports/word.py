"""A Word document: the report in Word's own styles, then each source with its quotes."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from ...evidence.citing import Claim
from .excerpts import quote_lines
from .layout import CitedSource, Layout
from .links import safe_link
from .page import dollars
from .tokens import label_of
from .verdicts import MEANINGS
from .word_file import Look, Paragraph, WordFile

_COLOURS = {"weak": "855200", "contradicted": "AD3026", "unsourced": "AD3026", "unreachable": "625F57"}
_SHADES = {"weak": "FBEFD5", "contradicted": "FBE3E0", "unsourced": "FBE3E0"}
_QUIET = Look(colour="69665D", small=True)
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "struck"}


def render(layout: Layout) -> bytes:
    file = WordFile(layout.title, layout.language)
    body = _Body(file, layout)
    body.add_runs(file.paragraph("Title"), layout.title_runs)
    cost = [dollars(layout.usage["dollars"])] if layout.usage and layout.usage["dollars"] else []
    file.line(" · ".join([layout.summary, *cost]), look=_QUIET)
    body.add_blocks(SyntaxTreeNode(_flattened(layout.tokens)).children)
    if layout.gaps:
        file.line(layout.say("Gaps"), "Heading 1")
        for gap in layout.gaps:
            file.line(gap, "List Bullet")
    if layout.sources:
        file.line(layout.sources_heading, "Heading 1")
    for source in layout.sources:
        _add_source(file, source)
    file.line(layout.say("How this was made"), "Heading 1")
    if layout.question:
        file.line(f"{layout.say('The question')}: {layout.question}", look=_QUIET)
    for verdict in layout.verdicts:
        file.line(f"{layout.say(verdict)}: {layout.say(MEANINGS[verdict])}", look=_QUIET)
    file.line(layout.colophon, look=_QUIET)
    file.save(written := BytesIO())
    return written.getvalue()


def _flattened(tokens: Sequence[Token]) -> list[Token]:
    """Word has runs, not nested emphasis, so a block's inline tokens are kept out of the tree."""
    return [token.copy(children=None, meta={"runs": token.children or []}) for token in tokens]


class _Body:
    def __init__(self, file: WordFile, layout: Layout) -> None:
        self._file, self._layout = file, layout

    def add_blocks(self, nodes: Sequence[SyntaxTreeNode], style: str | None = None, depth: int = 0) -> None:
        for node in nodes:
            match node.type:
                case "heading":
                    self._add_runs(self._file.paragraph(f"Heading {max(int(node.tag[1]) - 1, 1)}"), node)
                case "paragraph":
                    self._add_runs(self._file.paragraph(style), node)
                case "blockquote":
                    self.add_blocks(node.children, "Quote", depth)
                case "bullet_list" | "ordered_list":
                    self._add_list(node, min(depth, 2))
                case "fence" | "code_block":
                    self._file.line(node.content.rstrip("\n"), "Source Code")
                case "table":
                    rows = [row.children for section in node.children for row in section.children]
                    for paragraphs, cells in zip(self._file.table(len(rows), len(rows[0])), rows, strict=True):
                        for paragraph, cell in zip(paragraphs, cells, strict=True):
                            self._file.fit_to_cell(
                                paragraph, str(cell.attrs.get("style", "")).removeprefix("text-align:")
                            )
                            self._add_runs(paragraph, cell, Look(bold=cell.type == "th"))
                case _:
                    pass

    def _add_list(self, node: SyntaxTreeNode, depth: int) -> None:
        level = f" {depth + 1}" if depth else ""
        style = f"List {'Number' if node.type == 'ordered_list' else 'Bullet'}{level}"
        numbering = self._file.numbering(style, int(node.attrs.get("start", 1)))
        for item in node.children:
            first, blocks = self._file.paragraph(style, numbering), item.children
            if blocks and blocks[0].type == "paragraph":
                self._add_runs(first, blocks[0])
                blocks = blocks[1:]
            self.add_blocks(blocks, f"List Continue{level}", depth + 1)

    def _add_runs(self, paragraph: Paragraph, block: SyntaxTreeNode, look: Look | None = None) -> None:
        self.add_runs(paragraph, block.children[0].meta["runs"], look)

    def add_runs(self, paragraph: Paragraph, runs: Sequence[Token], look: Look | None = None) -> None:
        look = look or Look()
        self._file.set_direction(paragraph, "".join(run.content for run in runs))
        for run in runs:
            claim: Claim | None = run.meta.get("claim")
            match run.type:
                case "text":
                    self._file.write(
                        paragraph, run.content, replace(look, shade=claim and _SHADES.get(claim["verdict"]))
                    )
                case "code_inline":
                    self._file.write(paragraph, run.content, replace(look, code=True))
                case "softbreak" | "hardbreak":
                    self._file.write(paragraph, " " if run.type == "softbreak" else "\n", look)
                case "link_open" | "link_close":
                    look = replace(look, link=safe_link(str(run.attrs.get("href", ""))))
                case "cite" if claim:
                    cited = next((one for one in claim["citations"] if label_of(one) == run.content), None)
                    tip = " ".join(quote_lines(cited["quote"])) if cited else ""
                    link = self._layout.link_of(run.content, claim)
                    self._file.write(paragraph, f"[{run.content}]", Look(raised=True, link=link, tip=tip))
                case "flag" if claim:
                    flag = self._layout.flag_of(claim)
                    self._file.write(paragraph, f" {flag}", Look(colour=_COLOURS[run.content], small=True))
                case _:
                    look = replace(look, **{_EMPHASIS[run.tag]: run.nesting > 0})


def _add_source(file: WordFile, source: CitedSource) -> None:
    file.line(f"[{source.label}] {source.title}", "Heading 3")
    address = file.line(source.url, look=Look(link=source.link, small=True))
    address.paragraph_format.keep_with_next = bool(source.quotes)
    file.write(address, f" · {source.problem or source.retrieved}", _QUIET)
    for quote, passage in source.quotes.items():
        file.line("\n".join(quote_lines(quote, passage)), "Quote")
