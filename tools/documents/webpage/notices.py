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
# A paragraph that stands alone, right before the article or right after it.
_BESIDE_THE_ARTICLE = (
    ":is(article + p, article + div > p:only-child, p:has(+ article), div:has(+ article) > p:only-child)"
    ":not([class*=comment], [class*=comment] > *, [id*=comment] > *)"
)
_COMMENT = ".comment p, .comments p, .comment-body p, .comment-content p, #comments p"
_ABOUT_THE_SITE = re.compile(r"cookie|javascript|browser|newsletter", re.IGNORECASE)
_OUT_OF_SIGHT = f"{MARKED_AS_FURNITURE}, form:not(:has(h1)), #respond, .hidden, .hide, .d-none"
_SHORTEST, _LONGEST, _MOST = 15, 1000, 100


def notices_on(body: LexborNode) -> list[str]:
    texts = _texts(body, body.css(_NOTICE)) + _texts(body, [*filter(_is_a_remark, body.css(_BESIDE_THE_ARTICLE))])
    return [text for text in texts if len(text) < _LONGEST and not _ABOUT_THE_SITE.search(text)]


def comments_on(body: LexborNode) -> list[str]:
    return _texts(body, body.css(_COMMENT))


def missing_from(text: str, parts: list[str]) -> list[str]:
    missing, seen = list[str](), _letters(text) if parts else ""
    for part in parts:
        if _letters(part) not in seen:
            missing.append(part)
            seen += _letters(part)
    return missing


def _is_a_remark(paragraph: LexborNode) -> bool:
    """Whole sentences, of which links are a small part."""
    text, linked = paragraph.text().strip(), sum(len(link.text()) for link in paragraph.css("a"))
    return text.endswith((".", "!", "。")) and linked < len(text) * 0.3


def _texts(body: LexborNode, nodes: list[LexborNode]) -> list[str]:
    unseen = {node.mem_id for node in body.css(_OUT_OF_SIGHT)} if nodes else set[int]()
    shown = (node for node in nodes[:_MOST] if unseen.isdisjoint(_with_ancestors(node)))
    return [markdown(node) for node in shown if len(one_line(node.text())) >= _SHORTEST]


def _with_ancestors(node: LexborNode | None) -> Iterator[int]:
    while node is not None:
        yield node.mem_id
        node = node.parent


def _letters(text: str) -> str:
    """Its layout depends on what it stands in."""
    return re.sub(r"[\W\d]+", "", text)
