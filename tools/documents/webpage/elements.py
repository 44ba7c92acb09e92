"""A page's elements, each with how much text, prose and linked text it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from .markdown import LINE_TAGS, PARAGRAPH_TAGS

_BLOCK_TAGS = (PARAGRAPH_TAGS | LINE_TAGS | {"pre"}) - {"br"}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_NOT_TYPED_IN = {"hidden", "checkbox", "radio", "number"}
DIGIT = re.compile(r"\d")
LONGEST_VALUE = 200
SHORTEST_PROSE = 60


@dataclass(slots=True, eq=False)
class Element:
    """Counts are of characters, in the element and all below it. Prose is unlinked text in longer runs.

    `controls` counts links and buttons, with or without text, and `has_field` says that there is a place to type.
    """

    node: LexborNode
    parent: "Element | None"
    children: list["Element"] = field(default_factory=list["Element"])
    in_content: bool = False
    in_main: bool = False
    text: int = 0
    linked: int = 0
    links: int = 0
    prose: int = 0
    own: int = 0
    own_links: int = 0
    headed: int = 0
    controls: int = 0
    has_field: bool = False
    has_figure: bool = False
    has_paragraph: bool = False
    has_title: bool = False


def measured(body: LexborNode) -> Element:
    page = Element(body, None)
    elements, pending = [page], [(page, page, False)]
    while pending:
        element, block, in_link = pending.pop()
        for node in element.node.iter(include_text=True):
            if node.is_text_node:
                size = len(text := " ".join((node.text_content or "").split()))
                element.has_figure |= bool(DIGIT.search(text))
                element.text += size
                if in_link:
                    element.linked += size
                else:
                    block.own += size
            elif node.is_element_node:
                tag = node.tag
                element.controls += tag == "button" or (tag == "a" and "href" in node.attributes)
                element.has_field |= tag in ("input", "textarea") and node.attributes.get("type") not in _NOT_TYPED_IN
                if node.first_child is None:
                    continue
                is_link = tag == "a" and not (node.attributes.get("href") or "#").startswith("#")
                child = Element(node, element, has_paragraph=tag == "p", has_title=tag == "h1", links=int(is_link))
                block.own_links += is_link
                element.children.append(child)
                elements.append(child)
                pending.append((child, child if tag in _BLOCK_TAGS else block, in_link or is_link))
    for element in reversed(elements):
        if element.own >= SHORTEST_PROSE or element.node.tag in ("td", "pre"):
            element.prose += element.own
        if element.own >= SHORTEST_PROSE:  # A link in a sentence is no way round a site.
            element.links -= element.own_links
        if element.node.tag in HEADINGS:
            element.headed = element.text - element.linked
        if parent := element.parent:
            parent.headed += element.headed
            parent.text += element.text
            parent.linked += element.linked
            parent.links += element.links
            parent.prose += element.prose
            parent.controls += element.controls
            parent.has_field |= element.has_field
            parent.has_figure |= element.has_figure
            parent.has_paragraph |= element.has_paragraph
            parent.has_title |= element.has_title
    _place(elements, page)
    return page


def _place(outermost_first: list[Element], page: Element) -> None:
    """The main content is what the page marks as such, or whatever holds its paragraphs."""
    for element in outermost_first:
        tag = element.node.tag
        is_a_value = tag in ("td", "th", "dd") and element.text < LONGEST_VALUE
        is_content = element.in_content or is_a_value or tag in ("pre", "code", "math", "p")
        is_main = (
            element.in_main
            or tag in ("main", "article")
            or element.node.attributes.get("role") == "main"
            or sum(child.prose for child in element.children if child.node.tag == "p") > page.prose * 0.4
        )
        for child in element.children:
            child.in_content, child.in_main = is_content, is_main


def below(root: Element) -> Iterator[Element]:
    pending = list(root.children)
    while pending:
        yield (element := pending.pop())
        pending += element.children


def kind_of(element: Element) -> tuple[str | None, str | None]:
    return element.node.tag, element.node.attributes.get("class")
