"""Opening a page: its encoding, its title, and what a browser would never show as text."""

import re
from collections import Counter
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..document import ParsedFile, Unreadable, from_pages
from ..limits import MAX_HTML_DEPTH
from ..omissions import STRUCK, marked
from ..pictures import unread_pictures
from .content import main_content
from .markdown import markdown
from .notices import comments_on, missing_from, notices_on
from .pictures import picture_of, write_icons

_HEAD_BYTES = 65_536
_CHARSET = re.compile(r"""(?:charset|encoding) ?= ?["']?([\w-]+)""", re.IGNORECASE)
_CLASS_RULE = re.compile(r"(?:^|})\s*+(?:span)?\.([\w-]++)\s*+\{([^{}]*+)(?=})")
_CHANGES_MEANING = re.compile(r"vertical-align|line-through|font-family: ?.?(?:Symbol|Wingdings)")
_FEW_TAGS = 6000
# All but the tags that need no end, or that old pages never end.
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:p|li|d[dt]|t[dhr]|opt\w+|r[pt]|[abiu]|font|[bh]r|wbr|img|input|meta|link|source|col|area|param)\b)"
    r"([a-z][\w:-]*+)(?![^<>]{0,2000}/>)"
)
_NEVER_TEXT = (
    "script:not([type^='math/tex']), style, template:not([shadowrootmode]), canvas, datalist, "
    "svg:not(:has(text)), rt, rp, .katex-html, .headerlink, sup.reference"
)
_EMBEDDED = ["iframe", "video", "audio"]
_STRUCK = "del, s, strike, [style*=line-through i]"


def declared_charset(data: bytes) -> str | None:
    """What the page's first `<meta>` on the subject, or its XML declaration, names."""
    start = data[:_HEAD_BYTES].decode("latin-1")
    metas = LexborHTMLParser(start).css("meta[charset], meta[http-equiv=content-type i]")
    labels = [
        f"charset={meta.attributes['charset']}"
        if "charset" in meta.attributes
        else meta.attributes.get("content") or ""
        for meta in metas
    ]
    if start.startswith("<?xml"):
        labels.append(start.partition(">")[0])
    label = next((found[1] for label in labels if (found := _CHARSET.search(label))), None)
    # A page in UTF-16 could not have been read this far.
    return "utf-8" if label and label.lower().startswith("utf") else label


def read_html(text: str) -> ParsedFile:
    page = _parsed(text)
    has_scripts = page.css_first("script") is not None
    if (body := _body(page)) is None:
        return ParsedFile("", "")
    title = page.css_first("head title") or page.css_first("h1") or page.css_first("title")
    name = title.text() if title else ""
    notices, comments = notices_on(body), comments_on(body)
    content = main_content(body, has_scripts=has_scripts)
    text = markdown(content)
    # A picture that is not written into the page is a file, which is read or named as such.
    unread = unread_pictures(map(picture_of, content.css("img[src^='data:image/']")))
    # A page with scripts fills its frames with advertisements and counters.
    if not has_scripts and (embedded := content.css(", ".join(_EMBEDDED))):
        unread.append(f"frames, sound or film: {len(embedded)}")
    unread += ["the comments under it"] if missing_from(text, comments) else []
    return replace(from_pages(name, ["\n\n".join([*missing_from(text, notices), text])]), unread=tuple(unread))


def whole_page_text(text: str, style_sheets: str) -> str:
    """For a chapter of a book, which has no furniture. In XHTML, a tag such as `<title/>` closes itself."""
    page = _parsed(re.sub(r"<(?:title|script|style|a)\b[^<>]*/>", "", text))
    return markdown(body) if (body := _body(page, style_sheets)) else ""


def _parsed(text: str) -> LexborHTMLParser:
    """The parser's time grows with the tags times their depth, so a long page must not be endlessly deep."""
    opened, counts = list[str](), Counter[str]()
    for closes, name in _NESTING_TAG.findall(text.lower()) if text.count("<") > _FEW_TAGS else ():
        if not closes:
            opened.append(name)
            counts[name] += 1
            if len(opened) > MAX_HTML_DEPTH:
                raise Unreadable(f"too large: its elements are nested more than {MAX_HTML_DEPTH:,} deep")
        elif counts[name]:
            while (last := opened.pop()) != name:
                counts[last] -= 1
            counts[name] -= 1
    return LexborHTMLParser(text)


def _body(page: LexborHTMLParser, style_sheets: str = "") -> LexborNode | None:
    if page.body is None:
        return None
    for node in reversed(page.body.css(", ".join(_EMBEDDED))):
        for fallback in list(node.iter(include_text=True)):
            fallback.decompose()
        if (written := node.attributes.get("srcdoc")) and (inside := _parsed(written).body):
            inside.strip_tags(_EMBEDDED)
            for part in inside.iter(include_text=True):
                node.insert_before(part)
            node.decompose()
    _apply_styles(page.body, style_sheets + "".join(sheet.text() for sheet in page.css("style")))
    write_icons(page.body)
    # Inside out, so that no node is touched after its parent has gone.
    for node in reversed({node.mem_id: node for node in page.body.css(_NEVER_TEXT)}.values()):
        if node.tag != "body":
            node.decompose()
    # The elements stay, since one may be a table's row or cell.
    pending, seen = page.body.css(_STRUCK), set[int]()
    while pending:
        if (node := pending.pop()).is_text_node:
            node.replace_with(marked(node.text_content or "", STRUCK))
        elif node.mem_id not in seen:
            seen.add(node.mem_id)
            pending += node.iter(include_text=True)
    return page.body


def _apply_styles(body: LexborNode, sheet: str) -> None:
    """Word processors raise, lower and strike out text by a class of its span."""
    styles = {rule[1]: rule[2] for rule in _CLASS_RULE.finditer(sheet) if _CHANGES_MEANING.search(rule[2])}
    for span in body.css("span[class]") if styles else ():
        if own := [styles[name] for name in (span.attributes["class"] or "").split() if name in styles]:
            span.attrs["style"] = ";".join([*own, span.attributes.get("style") or ""])
