"""Finds a page's own text, and removes what its site has put round it."""

from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from .elements import DIGIT, HEADINGS, LONGEST_VALUE, Element, below, kind_of, measured
from .furniture import is_built_as_furniture, is_furniture

MARKED_AS_FURNITURE = (
    "nav, dialog, noscript, [aria-hidden=true]:not([role=tabpanel], [role=region]), "
    "[hidden]:not([hidden=until-found], [role=tabpanel], [role=region]), "
    "[style*='display:none' i], [style*='display: none' i], "
    "[role=navigation], [role=search], [role=dialog], [role=menu], "
    "button:not(h1 *, h2 *, h3 *, h4 *, h5 *, h6 *, dt *, th *, td *, p *, summary *, [aria-controls], [aria-expanded])"
)
# On a site these frame every page. In a document they hold its title, its amendments and its small print.
_FRAME = (
    "[role=banner], [role=contentinfo], :is(header, footer, aside):not(article *, main *, section *, [role=main] *)"
)
_CONTENT_TAGS = {"table", "pre", "p", "li", "dl", "blockquote", *HEADINGS}
_BOX_TAGS = {"div", "section", "article", "main", "body"}
_LINKS_OF_A_SITE = 15
_LONGEST_NAME = 30


def main_content(body: LexborNode, *, has_scripts: bool) -> LexborNode:
    """Removes the furniture from `body`, and returns the element that holds the rest."""
    page = measured(body)
    is_site = page.links >= _LINKS_OF_A_SITE and (has_scripts or body.css_first("nav, [role=navigation]") is not None)
    marked = {node.mem_id for node in body.css(MARKED_AS_FURNITURE + (f", {_FRAME}" if is_site else ""))}
    # What a button unfolds is hidden only until it is asked for.
    unfolded = {
        name for node in body.css("[aria-controls]") for name in (node.attributes["aria-controls"] or "").split()
    }
    marked -= {node.mem_id for node in body.css("div[id]:not([role]), dd[id], section[id]") if node.id in unfolded}
    # Both are settled first: a box of teasers looks like text once its links have gone.
    statements = {element.node.mem_id for element in below(page) if _is_a_statement(element)} if is_site else set[int]()
    bare = _bare_headings(body) if is_site else {}
    if _remove(page, lambda element: is_furniture(element, page, marked, is_site)):
        page = measured(body)
    if not is_site:
        return page.node
    content = _marked_as_main(page)
    if content.prose > content.linked / 2:
        own_lists = set(_lists_in_the_prose(content))
        _remove(content, lambda element: _is_mostly_links(element, own_lists))
        if has_scripts:  # A page without any is a plain document, and all of it is meant.
            _keep_the_article(measured(content.node), statements)
    for key, heading in _bare_headings(content.node).items():
        if key not in bare and not DIGIT.search(heading.text()):  # All that it headed has gone.
            heading.decompose()
    return content.node


def _remove(root: Element, is_unwanted: Callable[[Element], bool]) -> bool:
    """Returns whether anything went."""
    pending, any_went = list(root.children), False
    while pending:
        if is_unwanted(element := pending.pop()):
            element.node.decompose()
            any_went = True
        else:
            pending += element.children
    return any_went


def _is_a_statement(element: Element) -> bool:
    """A figure, or text without links, in the main content, which stays even if it stands apart from the article."""
    is_a_fact = element.has_figure and element.text < LONGEST_VALUE
    is_plain = (element.prose or element.has_paragraph) and not element.controls
    return element.in_main and bool(is_a_fact or is_plain) and not is_built_as_furniture(element)


def _bare_headings(root: LexborNode) -> dict[int, LexborNode]:
    """Those below the title that have nothing under them."""
    bare, last, pending = list[LexborNode](), None, [root]
    while pending:
        if (node := pending.pop()).tag in HEADINGS:
            if last is not None and str(last.tag) >= str(node.tag):
                bare.append(last)
            last = None if node.tag == "h1" else node
        elif not node.is_text_node:
            pending += reversed(list(node.iter(include_text=True)))
        elif (node.text_content or "").strip():
            last = None
    return {heading.mem_id: heading for heading in (*bare, last) if heading is not None}


def _marked_as_main(page: Element) -> Element:
    """What the page marks as its content, unless that is too small a part of it to be believed."""
    for selector in ("main, [role=main]", "article"):
        marked = page.node.css(selector)
        if (
            len(marked) == 1
            and (content := measured(marked[0])).text > page.text * 0.3
            and content.prose >= page.prose * 0.5
        ):
            return content
    return page


def _keep_the_article(element: Element, statements: set[int]) -> None:
    """It runs from the title to the end of the innermost element that holds nearly all of the prose."""
    whole, after_the_title = element.prose, False
    while element.children and whole:
        holder = max(element.children, key=lambda child: child.prose)
        if holder.prose < whole * 0.75 or holder.node.tag in _CONTENT_TAGS or not holder.children:
            return
        place = element.children.index(holder)
        for number, child in enumerate(element.children):
            after_the_title |= number < place and child.has_title
            opens_it = number < place and (after_the_title or child.prose > child.text * 0.6)
            is_its_like = child.prose and kind_of(child) == kind_of(holder)
            is_text = child.node.tag in _CONTENT_TAGS or child.node.mem_id in statements
            if not (child is holder or opens_it or is_its_like or is_text):
                child.node.decompose()
        element = holder


def _is_mostly_links(element: Element, own_lists: set[Element]) -> bool:
    """A list of other pages with its heading, or a line that only points to one."""
    if element.in_content or element.has_title or not element.linked:
        return False
    if element.node.tag == "a" and (box := element.parent):
        return box.node.tag in _BOX_TAGS and not (box.own or element.has_figure)
    if element.node.tag == "p":
        least = max(30, element.text * 0.75) if element.prose or element.has_figure else element.text * 0.6
        return element.linked > least and "://" not in element.node.text()
    is_group = element.node.tag in ("div", "ul", "ol", "section", "article", "aside", "center")
    is_linked = is_group and element.linked > (element.text - element.headed) * 0.6 and element.prose < 200
    return is_linked and element not in own_lists


def _lists_in_the_prose(content: Element) -> Iterator[Element]:
    """Those among the paragraphs: short names with more text to follow, or headed in an `<article>`."""
    in_article = {node.mem_id for node in content.node.css("article :is(ul, ol)")}
    for box in (content, *below(content)):
        parts = box.children
        paragraphs = [at for at, part in enumerate(parts) if part.node.tag == "p" and part.text > 2 * part.linked]
        first = next((at for at in paragraphs if parts[at].prose), len(parts))
        for at, part in enumerate(parts[first + 1 :], first + 1):
            has_names = at < paragraphs[-1] and part.linked < _LONGEST_NAME * part.links
            is_headed = part.node.mem_id in in_article and parts[at - 1].node.tag in HEADINGS
            if is_headed or (has_names and part.node.tag in ("ul", "ol")):
                yield from (part, *below(part))
