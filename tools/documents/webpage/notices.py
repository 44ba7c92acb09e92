"""What stands outside a page's main text, and may yet overturn it: a site's notices, and its readers' comments."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from ..document import one_line
from .content import MARKED_AS_FURNITURE
from .markdown import markdown

_NOTICE = (
    "[role=alert], [role=note], .alert, .warning, .notice, .caution, .admonition, .callout, "
    "[class*=withdraw], [class*=deprecat], [class*=outdated], [class*=retract], [class*=notification-banner]"
)
_COMMENT = ".comment p, .comments p, .comment-body p, .comment-content p, #comments p"
_ABOUT_THE_SITE = re.compile(r"cookie|javascript|browser|newsletter", re.IGNORECASE)
_OUT_OF_SIGHT = f"{MARKED_AS_FURNITURE}, form:not(:has(h1)), #respond, .hidden, .hide, .d-none"
_SHORTEST, _LONGEST, _MOST = 15, 1000, 100


def notices_on(body: LexborNode) -> list[str]:
    return [text for text in _texts(body, _NOTICE) if len(text) < _LONGEST and not _ABOUT_THE_SITE.search(text)]


def comments_on(body: LexborNode) -> list[str]:
    return _texts(body, _COMMENT)


def missing_from(text: str, parts: list[str]) -> list[str]:
    missing, seen = list[str](), _letters(text) if parts else ""
    for part in parts:
        if _letters(part) not in seen:
            missing.append(part)
            seen += _letters(part)
    return missing


def _texts(body: LexborNode, selector: str) -> list[str]:
    nodes = body.css(selector)[:_MOST]
    unseen = {node.mem_id for node in body.css(_OUT_OF_SIGHT)} if nodes else set[int]()
    shown = (node for node in nodes if unseen.isdisjoint(_with_ancestors(node)))
    return [markdown(node) for node in shown if len(one_line(node.text())) >= _SHORTEST]


def _with_ancestors(node: LexborNode | None) -> Iterator[int]:
    while node is not None:
        yield node.mem_id
        node = node.parent


def _letters(text: str) -> str:
    """Its layout depends on what it stands in."""
    return re.sub(r"[\W\d]+", "", text)
