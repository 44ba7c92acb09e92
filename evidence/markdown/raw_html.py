"""Raw HTML that can link, load or run something."""

import html
import re
from collections.abc import Iterator

_ACTIVE_ELEMENTS = (
    "a|applet|area|audio|base|bgsound|button|embed|form|frame|frameset|iframe|image|img|input|isindex|link|math|meta"
    "|noembed|noframes|noscript|object|picture|plaintext|portal|script|select|source|style|svg|template|textarea"
    "|title|track|video|xmp"
)
_LAYOUT_ATTRIBUTES = "align|valign|class|colspan|rowspan|dir|lang|title|scope|start|width|height"
_SPACE = r"[ \t\n]"
# What is inert is listed, not what is dangerous: browsers accept far more than any pattern for the latter would.
_INERT_TAG = re.compile(
    rf"</?(?!(?:{_ACTIVE_ELEMENTS})(?![a-z0-9-]))[a-z][a-z0-9-]*+"
    rf"""(?:{_SPACE}++(?:(?:{_LAYOUT_ATTRIBUTES})=(?:"[^"<>]*"|'[^'<>]*'|[\w%]++)|[\w-]++))*+{_SPACE}*+/?>""",
    re.IGNORECASE | re.ASCII,
)
_TAG = re.compile(r"""</?[a-z](?:(?:"[^"<]*"|'[^'<]*'|[^<>])*+>|[^\s<>]*)""", re.IGNORECASE | re.ASCII)
_TAG_START = re.compile(r"</?[A-Za-z]")
_CODE_ELEMENT = re.compile(r"<(script|style)\b(?:(?!<(?:script|style)\b).)*?</\1\s*>", re.IGNORECASE | re.DOTALL)
_URL_ATTRIBUTE = re.compile(
    r"""\b(?:href|src|srcset|action|data|poster|background)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE
)


def active_html(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The active tags that begin in a stretch of raw HTML. A script or a style sheet is taken with its body."""
    while opening := _TAG_START.search(text, start, end):
        start = opening.end()
        if _INERT_TAG.match(text, opening.start()):
            continue
        if tag := _CODE_ELEMENT.match(text, opening.start()) or _TAG.match(text, opening.start(), end):
            yield tag.span()
            start = tag.end()


def urls_in_html(tag: str) -> list[str]:
    return [html.unescape("".join(spellings)) for spellings in _URL_ATTRIBUTE.findall(tag)]
