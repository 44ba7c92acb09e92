"""An element's content as Markdown."""

import re
from collections.abc import Iterator
from itertools import takewhile

from selectolax.lexbor import LexborNode

from ..document import fenced, heading, one_line
from ..grid import Cell, spread
from ..numbering import list_marker
from ..symbols import in_font, is_symbol_font, lowered, raised, tick_box
from ..tables import table_text

PARAGRAPH_TAGS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "address", "nav"),
    *("ul", "ol", "dl", "figure", "figcaption", "details", "form", "fieldset", "center", "hr", "legend"),
    *("table", "caption", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"),
}
LINE_TAGS = {"li", "dt", "dd", "br", "summary", "text"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LONGEST_HEADING = 200
_LONG_CELL_CHARACTERS = 1000
_DEEPEST_FORMULA = 30
_FORMULAS = {"msup": "{}^{}", "msub": "{}_{}", "mfrac": "{}/{}", "msubsup": "{}_{}^{}", "munderover": "{}_{}^{}"} | {
    "munder": "{}_{}",
    "mover": "{}^{}",
    "mroot": "{}^(1/{})",
}
_WHITESPACE = re.compile(r"\s+")
_SPACES = re.compile(" {2,}")
_PADDED_BREAK = re.compile(r" ?\n ?")
_SHIFTED = re.compile(r"vertical-align: ?(super|sub)|relative;\s*top: ?(-)", re.IGNORECASE)
_LIST_STYLE = re.compile(r"(lower|upper)-(alpha|latin|roman)")
_LIST_STYLES = {("lower", False): "a", ("upper", False): "A", ("lower", True): "i", ("upper", True): "I"}
_FONT = re.compile(r"""font-family: ?["']?([\w ]+)""", re.IGNORECASE)
# Until the text is put together, these stand for the end of a list's marker, and for one level of indentation.
_MARKED, _INDENT = "\x01", "\x02"
_AFTER_MARKER = re.compile(f"{_MARKED}\\s*")


def markdown(root: LexborNode, *, inline: bool = False) -> str:
    """Walks with a stack, because unclosed tags nest deeper than Python can recurse.

    `inline` is for a cell or a heading, which can hold no table or heading of its own.
    """
    blocks: list[str] = []
    flowing: list[str] = []
    markers: dict[int, str] = {}
    stack = _children_last_first(root)
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            flowing.append(node)
        elif node.is_text_node:
            flowing.append(_WHITESPACE.sub(" ", node.text_content or ""))
        elif not node.is_element_node or node.tag == "br":
            flowing.append("\n" if node.tag == "br" else "")
        elif not inline and (block := _block(node)) is not None:
            blocks += [_flow(flowing), block]
            flowing = []
        elif (shown := _shown_otherwise(node, flowing[-1] if flowing else "")) is not None:
            flowing.append(shown)
        elif node.tag in PARAGRAPH_TAGS:
            indent = _indent(node) if node.tag in ("ul", "ol") else ""
            if node.tag in ("ul", "ol"):
                markers |= {item: indent + marker for item, marker in _markers(node)}
            stack += ["" if indent else "\n\n", *_children_last_first(node), "" if indent else "\n\n"]
        elif node.tag == "li" and node.mem_id in markers:
            stack += [*_children_last_first(node), f"\n{markers[node.mem_id]}{_MARKED}"]
        else:
            stack += ["\n" if node.tag == "summary" else "", *_children_last_first(node)]
            if node.tag in LINE_TAGS:
                flowing.append("\n")
    return "\n\n".join(filter(None, [*blocks, _flow(flowing)]))


def _children_last_first(node: LexborNode) -> list[LexborNode | str]:
    return [*reversed(list(node.iter(include_text=True)))]


def _flow(pieces: list[str]) -> str:
    text = _PADDED_BREAK.sub("\n", _SPACES.sub(" ", "".join(pieces)))
    if _MARKED in text:
        text = re.sub(f"(?m)^{_INDENT}*-{_MARKED}\\s*+(?=\\Z|{_INDENT}*-{_MARKED})", "", text)  # Empty items.
        text = _AFTER_MARKER.sub(" ", text).replace(_INDENT, "  ")
    return text.strip()


def _block(node: LexborNode) -> str | None:
    if node.tag == "pre":
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        return fenced(node.text())
    if node.tag == "table":
        return _table(node)
    if node.tag == "div" and node.attributes.get("role") in ("table", "grid"):
        return _table_by_roles(node)
    if node.tag in _HEADINGS:
        text = markdown(node, inline=True)
        return heading(text, _HEADINGS[node.tag]) if len(text) <= _LONGEST_HEADING else text
    return None


def _shown_otherwise(node: LexborNode, before: str) -> str | None:
    """What an element shows, where that is not simply the text in it."""
    tag, attributes = node.tag, node.attributes
    style = attributes.get("style") or ""
    shifted = _SHIFTED.search(style) if style and tag in ("span", "font") else None
    if tag in ("sup", "sub") or (shifted and (shifted[1] or "font-size" in style) and len(node.text()) < 10):
        text = _WHITESPACE.sub(" ", node.text())
        return lowered(text, before) if tag == "sub" or (shifted and shifted[1] == "sub") else raised(text)
    match tag:
        case "span" | "font":
            font = attributes.get("face") or (found[1] if (found := _FONT.search(style)) else "")
            return in_font(_WHITESPACE.sub(" ", node.text()), font) if font and is_symbol_font(font) else None
        case "math":
            source = node.css_first("annotation[encoding*=tex]")
            tex = source.text() if source else attributes.get("alttext")
            return f"${one_line(tex)}$" if tex else _formula(node)
        case "script":
            return f"${one_line(node.text())}$"
        case "input" if attributes.get("type") in ("checkbox", "radio"):
            return f" {tick_box('checked' in attributes)} "
        case "input":
            is_shown = attributes.get("type") not in ("hidden", "password", "submit", "button", "reset", "image")
            return f" {attributes.get('value') or ''} " if is_shown else ""
        case "select":
            return f" {', '.join(one_line(option.text()) for option in node.css('option[selected]'))} "
        case "img":
            # An emoji, a formula, or a tick that is a cell's whole answer.
            kind = attributes.get("class") or ""
            is_text = "emoji" in kind or "math" in kind or (node.parent is not None and node.parent.tag == "td")
            return f" {attributes.get('alt') or ''} " if is_text else ""
        case _:
            return None


def _formula(node: LexborNode, depth: int = 0) -> str:
    """MathML on one line."""
    children = [child for child in node.iter() if child.is_element_node and not (child.tag or "").startswith("annot")]
    if not children or depth > _DEEPEST_FORMULA:
        return one_line(node.text())
    parts = [_formula(child, depth + 1) for child in children]
    if (
        node.tag == "msup"
        and len(parts) == 2
        and len(exponent := raised(parts[1])) == len(parts[1])
        and exponent != parts[1]
    ):
        return _grouped(parts[0]) + exponent
    if (shape := _FORMULAS.get(node.tag or "")) and shape.count("{}") == len(parts):
        fraction_after_a_number = " " if node.tag == "mfrac" else ""
        return fraction_after_a_number + shape.format(*map(_grouped, parts))
    between = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}.get(node.tag or "", "")
    return {"msqrt": "√({})", "mfenced": "({})"}.get(node.tag or "", "{}").format(between.join(parts))


def _grouped(formula: str) -> str:
    return formula if formula.isalnum() else f"({formula.strip()})"


def _indent(items: LexborNode) -> str:
    depth, node = 0, items.parent
    while depth < 8 and node is not None and node.tag == "li" and node.parent is not None:
        depth, node = depth + 1, node.parent.parent
    return _INDENT * depth


def _markers(items: LexborNode) -> Iterator[tuple[int, str]]:
    children = [child for child in items.iter() if child.tag == "li"]
    step = -1 if "reversed" in items.attributes else 1
    number = _number(items, "start", len(children) if step < 0 else 1)
    styled = _LIST_STYLE.search(items.attributes.get("style") or "")
    style = _LIST_STYLES[styled[1], styled[2] == "roman"] if styled else items.attributes.get("type") or "1"
    for child in children:
        number = _number(child, "value", number)
        yield child.mem_id, list_marker(number, style) if items.tag == "ol" else "-"
        number += step


def _number(node: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,6})", node.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default


def _table(table: LexborNode) -> str | None:
    """None if it only lays out the page, as on older sites."""
    if table.attributes.get("role") == "presentation" or any(child.css_first("table") for child in table.iter()):
        return None
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return None
    if not table.css_first("th") and any(
        len(cell.text(strip=True)) > _LONG_CELL_CHARACTERS for row in rows for cell in row
    ):
        return None
    caption = "".join(one_line(markdown(node, inline=True)) + "\n" for node in table.css("caption"))
    # A fact box names each row, and has no column names.
    if all([cell.tag for cell in row] == ["th", "td"] for row in rows if len(row) > 1):
        lines = (": ".join(one_line(markdown(cell, inline=True)).rstrip(":") for cell in row) for row in rows)
        return caption + "\n".join(lines)
    header_rows = len(table.css("thead tr")) or len([*takewhile(_names_columns, rows)])
    # A heading that reaches down beside the rows below it names those rows.
    if header_rows > 1 and any(_number(cell, "rowspan", 1) > 1 for cell in rows[header_rows - 1]):
        header_rows -= 1
    cells = (
        [Cell(markdown(cell, inline=True), _number(cell, "colspan", 1), _number(cell, "rowspan", 1)) for cell in row]
        for row in rows
    )
    return caption + table_text(spread(cells), header_rows=header_rows)


def _table_by_roles(table: LexborNode) -> str | None:
    rows = [row.css("[role$=cell], [role$=header]") for row in table.css("[role=row]")]
    header_rows = 1 if table.css_first("[role=columnheader]") else 0
    return table_text(([markdown(cell, inline=True) for cell in row] for row in rows), header_rows=header_rows) or None


def _names_columns(row: list[LexborNode]) -> bool:
    return any(cell.tag == "th" for cell in row) and all(cell.tag == "th" or not cell.text(strip=True) for cell in row)
