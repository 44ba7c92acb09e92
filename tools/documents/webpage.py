"""The main text of an HTML page."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...runtime.text import raised
from .document import ParsedFile, from_pages, one_line
from .tables import table_text

_NEVER_TEXT = (
    "script, style, noscript, template, svg, canvas, iframe, select, textarea, annotation, rt, rp, "
    "del, s, strike, [style*=line-through i]"
)
_FURNITURE = (
    "nav, dialog, button, [hidden]:not([hidden=until-found]), [aria-hidden=true], "
    "[style*='display:none' i], [style*='display: none' i], "
    "[role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], [role=menu], "
    ":is(header, footer, aside):not(article *, main *, section *, [role=main] *), "
    ".nav, .navbar, .navbox, .menu, .sidebar, .breadcrumb, .breadcrumbs, .footer, .cookie-banner, .headerlink, "
    "#nav, #navbar, #menu, #sidebar, #footer, #cookie-banner, sup.reference"
)
_PARAGRAPH_TAGS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "address"),
    *("ul", "ol", "dl", "figure", "figcaption", "details", "form", "fieldset", "center", "hr"),
    *("table", "caption", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_LINE_TAGS = {"li", "dt", "dd", "br", "summary"}
_HEAD_BYTES = 65_536
_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?([\w-]+)""", re.IGNORECASE)
_MAX_SPAN = 100
_LONG_CELL_CHARACTERS = 1000
_WHITESPACE = re.compile(r"\s+")
_PADDED_BREAK = re.compile(r" ?\n ?")


def declared_charset(data: bytes) -> str | None:
    """What the page's XML declaration or first `<meta>` on the subject names."""
    start = data[:_HEAD_BYTES].decode("latin-1")
    metas = LexborHTMLParser(start).css("meta[charset], meta[http-equiv=content-type i]")
    labels = [meta.attributes.get("content") or f"charset={meta.attributes.get('charset')}" for meta in metas]
    if start.startswith("<?xml"):
        labels.append(start.partition(">")[0])
    label = next((found[1] for label in labels if (found := _CHARSET.search(label))), None)
    # A page in UTF-16 could not have been read this far.
    return "utf-8" if label and label.lower().startswith("utf") else label


def read_html(text: str) -> ParsedFile:
    page = LexborHTMLParser(text)
    if page.body is None:
        return ParsedFile("", "")
    _remove(page.body, _NEVER_TEXT)
    heading = page.css_first("title") or page.css_first("h1")
    title = heading.text() if heading else ""
    content = _main_content(page.body)
    whole = _length(content)
    # Inside out, so that no node is touched after its parent has gone.
    for node in reversed(content.css(_FURNITURE)):
        # Some sites hide the whole page until a script runs, or give its wrapper a class such as "sidebar".
        holds_the_page = node.tag != "nav" and _length(node) - sum(map(_length, node.css("a"))) > whole * 0.7
        if not holds_the_page and node.mem_id != content.mem_id:
            node.decompose()
    return from_pages(title, [_text(content)])


def _remove(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(selector)):
        node.decompose()


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _main_content(body: LexborNode) -> LexborNode:
    """What the page marks as its content, unless that is too small a part of it to be believed."""
    whole = _length(body)
    for selector in ("main, [role=main]", "article"):
        marked = body.css(selector)
        if len(marked) == 1 and _length(marked[0]) > whole * 0.3:
            return marked[0]
    return body


def _text(root: LexborNode, tables: bool = True) -> str:
    """Walks with a stack, because unclosed tags nest deeper than Python can recurse."""
    blocks: list[str] = []
    flowing: list[str] = []
    stack: list[LexborNode | str] = _children_last_first(root)
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            flowing.append(node)
        elif node.is_text_node:
            flowing.append(_WHITESPACE.sub(" ", node.text_content or ""))
        elif node.tag == "sup":
            flowing.append(raised(_WHITESPACE.sub(" ", node.text())))
        elif node.tag == "pre":
            blocks += [_flow(flowing), node.text()]
            flowing = []
        elif node.tag == "table" and tables and _holds_data(node):
            flowing.append(f"\n\n{_table(node)}\n\n")
        elif node.tag in _PARAGRAPH_TAGS:
            stack += ["\n\n", *_children_last_first(node), "\n\n"]
        else:
            stack += [*_children_last_first(node), "\n" if node.tag in _LINE_TAGS else ""]
    return "\n\n".join([*blocks, _flow(flowing)])


def _children_last_first(node: LexborNode) -> list[LexborNode | str]:
    return [*reversed(list(node.iter(include_text=True)))]


def _flow(pieces: list[str]) -> str:
    return _PADDED_BREAK.sub("\n", re.sub(" {2,}", " ", "".join(pieces))).strip()


def _holds_data(table: LexborNode) -> bool:
    """Older pages use tables for layout."""
    if table.attributes.get("role") == "presentation" or len(table.css("table")) > 1 or len(table.css("tr")) < 2:
        return False
    return table.css_first("th") is not None or all(_length(cell) < _LONG_CELL_CHARACTERS for cell in table.css("td"))


def _table(table: LexborNode) -> str:
    caption = "".join(one_line(node.text()) + "\n" for node in table.css("caption"))
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
    pairs = [row for row in rows if len(row) > 1]
    # A fact box names each row, and has no column names.
    if pairs and all([cell.tag for cell in row] == ["th", "td"] for row in pairs):
        lines = (": ".join(one_line(_text(cell, tables=False)).rstrip(":") for cell in row) for row in rows)
        return caption + "\n".join(lines)
    return caption + table_text(_grid(rows), headed=table.css_first("thead, th + th") is not None)


def _grid(rows: list[list[LexborNode]]) -> Iterator[list[str]]:
    """Rows with every value under its own column, however cells are merged."""
    from_above: dict[int, dict[int, str]] = {}
    for number, row in enumerate(rows):
        cells = from_above.pop(number, {})
        column = 0
        for cell in row:
            while column in cells:
                column += 1
            text = _text(cell, tables=False)
            for offset in range(_span(cell, "colspan")):
                cells[column] = text if offset == 0 or (cell.tag == "th" and len(row) > 1) else ""
                for below in range(1, _span(cell, "rowspan")):
                    from_above.setdefault(number + below, {})[column] = cells[column]
                column += 1
        yield [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]


def _span(cell: LexborNode, attribute: str) -> int:
    digits = re.match(r"\s*([1-9][0-9]{0,3})", cell.attributes.get(attribute) or "")
    return min(int(digits[1]), _MAX_SPAN) if digits else 1
