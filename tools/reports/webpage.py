"""An HTML report: everything that a reader of it sees, but for its navigation."""

import re
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..documents import Unreadable
from ..documents.pictures import unread_pictures
from ..documents.webpage.pictures import picture_of, write_icons
from .blocks import Block, Missed, Run
from .web_notes import label_notes

_UNSEEN = (
    "script, style, noscript, template, select, textarea, annotation, rt, rp, del, s, strike, button, nav,"
    "dialog:not([open]), [popover], [hidden], [role=navigation], [style*='display:none' i], [style*='display: none' i]"
)
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "address", "figure", "figcaption", "hr"),
    *("ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "blockquote", "pre", "center", "form", "fieldset"),
    *("table", "caption", "tr", "td", "th", *_HEADINGS),
}
_RAISED = re.compile(r"vertical-align: ?super", re.IGNORECASE)
_CLASS_RULE = re.compile(r"\.([\w-]{1,60})\s?\{([^{}]*)\}")
_WHITE_SPACE = re.compile(r"\s+")
_MOST_SPANNED = 50


def html_blocks(html: str, missed: Missed) -> list[Block]:
    page = LexborHTMLParser(html)
    # Google Docs raises text by a class of its style sheet.
    rules = (rule for style in page.css("style") for rule in _CLASS_RULE.findall(style.text()))
    reader = _Reader({name for name, rule in rules if _RAISED.search(rule)})
    if (body := page.body) is None:
        return []
    write_icons(body)
    for node in reversed(body.css(_UNSEEN)):
        node.decompose()
    missed.parts += unread_pictures(map(picture_of, body.css("img, svg:has(text)")))
    if frames := body.css("iframe"):
        missed.parts.append(f"frames: {len(frames)}")
    body.strip_tags(["svg", "iframe"])
    label_notes(body)
    try:
        reader.children(body, Run(""))
    except RecursionError:
        raise Unreadable("nested too deeply to read: save it again from a browser, as PDF") from None
    return reader.blocks


class _Reader:
    def __init__(self, raised_classes: set[str]) -> None:
        self.blocks: list[Block] = []
        self._raised_classes = raised_classes
        self._runs: list[Run] | None = None
        """Those of the block being filled."""
        self._prefix = ""
        self._in_one_block = False
        """Inside a cell, a heading or a note, where paragraphs run on."""

    def children(self, node: LexborNode, style: Run) -> None:
        number = _integer(node, "start")
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(replace(style, text=_WHITE_SPACE.sub(" ", child.text_content or "")))
            elif child.tag == "br":
                self._write(Run(" " if self._in_one_block else "\n"))
            elif child.tag not in _BLOCKS:
                self.children(child, self._style_of(child, style))
            elif self._in_one_block:
                self._write(Run(" "))
                self.children(child, style)
                self._write(Run(" "))
            else:
                number = _integer(child, "value", number)
                self._runs = None
                self._block(child, style, f"{number}. " if node.tag == "ol" else "- ")
                self._runs = None
                if child.tag == "li":
                    number += 1

    def _block(self, node: LexborNode, style: Run, bullet: str) -> None:
        if label := node.attributes.get("data-note-label"):
            self.blocks.append(Block("paragraph", [[Run(f"[^{label}]: "), *self._one_block(node, style)]]))
        elif node.tag in _HEADINGS:
            self._add(Block("heading", [self._one_block(node, style)], level=int(str(node.tag)[1])))
        elif node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            self._add(Block("code", [[Run(node.text())]]))
        elif node.tag == "table" and _holds_data(node):
            for caption in node.css("caption"):
                self._add(Block("paragraph", [self._one_block(caption, style)]))
            for place, cells in enumerate(self._rows(node, style)):
                self._add(Block("row", cells, level=1 if place == 0 else 0))
        else:
            outer = len(self._prefix)
            self._prefix += {"li": bullet, "blockquote": "> "}.get(str(node.tag), "")
            self.children(node, style)
            self._prefix = self._prefix[:outer]

    def _rows(self, table: LexborNode, style: Run) -> Iterator[list[list[Run]]]:
        """A cell that spans rows is repeated in each, so that every row can be read alone."""
        from_above: dict[int, dict[int, list[Run]]] = {}
        for place, row in enumerate(table.css("tr")):
            cells, column = from_above.pop(place, {}), 0
            for cell in row.css("td, th"):
                while column in cells:
                    column += 1
                cells[column] = self._one_block(cell, style)
                for below in range(1, min(_integer(cell, "rowspan"), _MOST_SPANNED)):
                    from_above.setdefault(place + below, {})[column] = cells[column]
                column += min(_integer(cell, "colspan"), _MOST_SPANNED)
            yield [cells.get(column, []) for column in range(max(cells, default=0) + 1)]

    def _one_block(self, node: LexborNode, style: Run) -> list[Run]:
        self._runs = runs = list[Run]()
        self._in_one_block = True
        self.children(node, style)
        self._runs, self._in_one_block = None, False
        return runs

    def _style_of(self, node: LexborNode, outer: Run) -> Run:
        link = (node.attributes.get("href") or "").strip() if node.tag == "a" else ""
        classes, css = (node.attributes.get("class") or "").split(), node.attributes.get("style") or ""
        raised = node.tag == "sup" or bool(_RAISED.search(css)) or not self._raised_classes.isdisjoint(classes)
        return Run(
            "",
            link=link if link and not link.lower().startswith(("#", "javascript:")) else outer.link,
            raised=outer.raised or raised,
            bold=outer.bold or node.tag in ("b", "strong"),
            code=outer.code or node.tag in ("code", "tt", "kbd", "samp"),
        )

    def _write(self, run: Run) -> None:
        if self._runs is not None:
            self._runs.append(run)
        elif run.text.strip():
            self._runs = [run]
            self._add(Block("paragraph", [self._runs]))

    def _add(self, block: Block) -> None:
        """Only an item's first block has its bullet. The others are indented."""
        block.prefix, self._prefix = self._prefix, re.sub(r"[^>]", " ", self._prefix)
        self.blocks.append(block)


def _holds_data(table: LexborNode) -> bool:
    """Mail and older pages use tables for layout."""
    rows = table.css("tr")
    is_grid = len(rows) > 1 and any(len(row.css("td, th")) > 1 for row in rows)
    return is_grid and table.attributes.get("role") != "presentation" and len(table.css("table, h1, h2, h3")) == 1


def _integer(node: LexborNode, attribute: str, default: int = 1) -> int:
    return int(value) if re.fullmatch(r"[1-9][0-9]{0,5}", value := node.attributes.get(attribute) or "") else default
