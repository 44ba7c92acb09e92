"""Tells a page's own text from its site's menus, teasers and notices: by what they are called, and by their links.

In the main content a name is never enough: "share-price" and "share-buttons" differ only in how they are built.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from .markdown import LINE_TAGS, PARAGRAPH_TAGS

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
# Parts of a class or an id. They are believed only on a page that has a site round it.
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|menu|ads?|advert\w*|tags?|meta|cta|skip|search|share|sharing|rating|"
    r"author|byline|credits?|paywall|login|signup|modal|popup|flyout|overlay|promo|banner|pager|respond|more|follow)(?![a-z])"
    r"|navigation|sidebar|breadcrumb|footer|cookie|consent|newsletter|subscri|related|recommend|social|sharedaddy"
    r"|pagination|copyright|disqus|outbrain|taboola|widget"
)
_PART_OF_A_SITE = re.compile(r"comments?(?:-\d+)?$|footer|sidebar|respond$", re.IGNORECASE)
_COMMENTS_NAME = re.compile(r"comment(?!ary)|kommentar")
# Such a class says what an article is about, or how the page is laid out.
_DESCRIBING_NAME = re.compile(r"(?<!\S)(?:tag|category|has|with|no|is|format)-\S+|elementor-widget\S*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FOLDED_NAME = re.compile(r"accordion|faq|answer|collaps|tab-?(?:pane|content)|toggle-content|spoiler")
_BLOCK_TAGS = (PARAGRAPH_TAGS | LINE_TAGS | {"pre"}) - {"br"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_CONTENT_TAGS = {"table", "pre", "p", "li", "dl", "blockquote", *_HEADINGS}
_BOX_TAGS = {"div", "section", "article", "main", "body"}
_NOT_TYPED_IN = {"hidden", "checkbox", "radio", "number"}
_DIGIT = re.compile(r"\d")
_LINKS_OF_A_SITE = 15
_LONGEST_NAME = 30
_LONGEST_VALUE = 200
_LONGEST_INVITATION = 600
_SHORTEST_PROSE = 60


@dataclass(slots=True, eq=False)
class _Element:
    """Counts are of characters, in the element and all below it. Prose is unlinked text in longer runs.

    `controls` counts links and buttons, with or without text, and `has_field` says that there is a place to type.
    """

    node: LexborNode
    parent: "_Element | None"
    children: list["_Element"] = field(default_factory=list["_Element"])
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


def main_content(body: LexborNode, *, has_scripts: bool) -> LexborNode:
    """Removes the furniture from `body`, and returns the element that holds the rest."""
    page = _measured(body)
    is_site = page.links >= _LINKS_OF_A_SITE and (has_scripts or body.css_first("nav, [role=navigation]") is not None)
    marked = {node.mem_id for node in body.css(MARKED_AS_FURNITURE + (f", {_FRAME}" if is_site else ""))}
    # What a button unfolds is hidden only until it is asked for.
    unfolded = {
        name for node in body.css("[aria-controls]") for name in (node.attributes["aria-controls"] or "").split()
    }
    marked -= {node.mem_id for node in body.css("div[id]:not([role]), dd[id], section[id]") if node.id in unfolded}
    # Both are settled first: a box of teasers looks like text once its links have gone.
    statements = (
        {element.node.mem_id for element in _below(page) if _is_a_statement(element)} if is_site else set[int]()
    )
    bare = _bare_headings(body) if is_site else {}
    if _remove(page, lambda element: _is_furniture(element, page, marked, is_site)):
        page = _measured(body)
    if not is_site:
        return page.node
    content = _marked_as_main(page)
    if content.prose > content.linked / 2:
        own_lists = set(_lists_in_the_prose(content))
        _remove(content, lambda element: _is_mostly_links(element, own_lists))
        if has_scripts:  # A page without any is a plain document, and all of it is meant.
            _keep_the_article(_measured(content.node), statements)
    for key, heading in _bare_headings(content.node).items():
        if key not in bare and not _DIGIT.search(heading.text()):  # All that it headed has gone.
            heading.decompose()
    return content.node


def _measured(body: LexborNode) -> _Element:
    page = _Element(body, None)
    elements, pending = [page], [(page, page, False)]
    while pending:
        element, block, in_link = pending.pop()
        for node in element.node.iter(include_text=True):
            if node.is_text_node:
                size = len(text := " ".join((node.text_content or "").split()))
                element.has_figure |= bool(_DIGIT.search(text))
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
                child = _Element(node, element, has_paragraph=tag == "p", has_title=tag == "h1", links=int(is_link))
                block.own_links += is_link
                element.children.append(child)
                elements.append(child)
                pending.append((child, child if tag in _BLOCK_TAGS else block, in_link or is_link))
    for element in reversed(elements):
        if element.own >= _SHORTEST_PROSE or element.node.tag in ("td", "pre"):
            element.prose += element.own
        if element.own >= _SHORTEST_PROSE:  # A link in a sentence is no way round a site.
            element.links -= element.own_links
        if element.node.tag in _HEADINGS:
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


def _place(outermost_first: list[_Element], page: _Element) -> None:
    """The main content is what the page marks as such, or whatever holds its paragraphs."""
    for element in outermost_first:
        tag = element.node.tag
        is_a_value = tag in ("td", "th", "dd") and element.text < _LONGEST_VALUE
        is_content = element.in_content or is_a_value or tag in ("pre", "code", "math", "p")
        is_main = (
            element.in_main
            or tag in ("main", "article")
            or element.node.attributes.get("role") == "main"
            or sum(child.prose for child in element.children if child.node.tag == "p") > page.prose * 0.4
        )
        for child in element.children:
            child.in_content, child.in_main = is_content, is_main


def _below(root: _Element) -> Iterator[_Element]:
    pending = list(root.children)
    while pending:
        yield (element := pending.pop())
        pending += element.children


def _remove(root: _Element, is_unwanted: Callable[[_Element], bool]) -> bool:
    """Returns whether anything went."""
    pending, any_went = list(root.children), False
    while pending:
        if is_unwanted(element := pending.pop()):
            element.node.decompose()
            any_went = True
        else:
            pending += element.children
    return any_went


def _is_furniture(element: _Element, page: _Element, marked: set[int], is_site: bool) -> bool:
    if not element.text or not (is_site or element.node.mem_id in marked):
        return False
    node = element.node
    attributes = node.attributes
    anchor = attributes.get("id") or ""
    # A manual names each section after its subject, which may well be cookies or subscriptions.
    if (
        element.prose > element.text * 0.3 or (element.headed and element.linked < element.text * 0.1)
    ) and not _PART_OF_A_SITE.match(anchor):
        anchor = ""
    names = _WORD_START.sub("-", f"{attributes.get('class') or ''} {anchor}").lower()
    # Some sites hide the whole page until a script runs, or give its wrapper a class such as "sidebar".
    holds_the_page = element.prose > page.prose * 0.4 or element.text - element.linked > page.text * 0.7
    if node.mem_id in marked:
        return node.tag == "nav" or not (holds_the_page or _FOLDED_NAME.search(names))
    if element.in_content or node.tag in ("td", "th", "tr", "dt", "dd"):
        return False
    names = _DESCRIBING_NAME.sub("", names)
    if node.tag == "figcaption":
        return False
    if "caption" in names:
        return _captions_a_photograph(element)
    if _invites_to_a_form(element, page):
        return True
    # Readers' comments must not pass for the article. These ones are named as unread.
    are_comments = element.has_paragraph and not {"comment", "comments"}.isdisjoint(names.split())
    if element.in_main and not (are_comments or _is_built_as_furniture(element)):
        return False
    if _COMMENTS_NAME.search(names):
        return not element.has_title and page.prose - element.prose > 800 and not _is_one_of_many(element)
    if element.has_title and element.prose > page.prose * 0.1:
        return False
    if element.linked > 10 and "teaser" in names and not holds_the_page:  # Without a link, it opens this very article.
        return True
    # An aside without links is a remark on the text: a warning, a footnote, a box of facts.
    is_frame = node.tag in ("footer", "form") or (node.tag == "aside" and element.linked > element.text * 0.3)
    return not holds_the_page and (is_frame or bool(_FURNITURE_NAME.search(names)))


def _is_built_as_furniture(element: _Element) -> bool:
    """It is there to be clicked or typed in, or it credits a photograph or signs off the article."""
    is_toolbar = element.controls > 1 and element.text - element.linked < element.controls * _SHORTEST_PROSE
    if is_toolbar or element.has_field or element.linked > element.text * 0.3:
        return True
    return (element.node.tag == "footer" and not element.has_figure) or _captions_a_photograph(element)


def _invites_to_a_form(box: _Element, page: _Element) -> bool:
    """A few words round a form, as for a newsletter."""
    if not box.has_field or box.has_title or box.has_figure or box.node.tag not in ("div", "section", "aside"):
        return False
    return box.text < _LONGEST_INVITATION and box.prose <= page.prose * 0.1 and box.node.css_first("form") is not None


def _is_a_statement(element: _Element) -> bool:
    """A figure, or text without links, in the main content, which stays even if it stands apart from the article."""
    is_a_fact = element.has_figure and element.text < _LONGEST_VALUE
    is_plain = (element.prose or element.has_paragraph) and not element.controls
    return element.in_main and bool(is_a_fact or is_plain) and not _is_built_as_furniture(element)


def _bare_headings(root: LexborNode) -> dict[int, LexborNode]:
    """Those below the title that have nothing under them."""
    bare, last, pending = list[LexborNode](), None, [root]
    while pending:
        if (node := pending.pop()).tag in _HEADINGS:
            if last is not None and str(last.tag) >= str(node.tag):
                bare.append(last)
            last = None if node.tag == "h1" else node
        elif not node.is_text_node:
            pending += reversed(list(node.iter(include_text=True)))
        elif (node.text_content or "").strip():
            last = None
    return {heading.mem_id: heading for heading in (*bare, last) if heading is not None}


def _is_one_of_many(comment: _Element) -> bool:
    """In a forum, the comments are the page. Under an article they have a wrapper of their own."""
    siblings = comment.parent.children[:50] if comment.parent else []
    return sum(_kind(sibling) == _kind(comment) for sibling in siblings) > 1


def _captions_a_photograph(caption: _Element) -> bool:
    """A chart's or a table's caption has a number, or is long."""
    around = caption.parent
    if around is None or caption.text > 200 or (around.text > 2 * caption.text and not caption.node.css_first("img")):
        return False
    return around.node.css_first("img") is not None and not any(map(str.isdigit, caption.node.text(strip=True)[:20]))


def _marked_as_main(page: _Element) -> _Element:
    """What the page marks as its content, unless that is too small a part of it to be believed."""
    for selector in ("main, [role=main]", "article"):
        marked = page.node.css(selector)
        if (
            len(marked) == 1
            and (content := _measured(marked[0])).text > page.text * 0.3
            and content.prose >= page.prose * 0.5
        ):
            return content
    return page


def _keep_the_article(element: _Element, statements: set[int]) -> None:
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
            is_its_like = child.prose and _kind(child) == _kind(holder)
            is_text = child.node.tag in _CONTENT_TAGS or child.node.mem_id in statements
            if not (child is holder or opens_it or is_its_like or is_text):
                child.node.decompose()
        element = holder


def _kind(element: _Element) -> tuple[str | None, str | None]:
    return element.node.tag, element.node.attributes.get("class")


def _is_mostly_links(element: _Element, own_lists: set[_Element]) -> bool:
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


def _lists_in_the_prose(content: _Element) -> Iterator[_Element]:
    """Those among the paragraphs: short names with more text to follow, or headed in an `<article>`."""
    in_article = {node.mem_id for node in content.node.css("article :is(ul, ol)")}
    for box in (content, *_below(content)):
        parts = box.children
        paragraphs = [at for at, part in enumerate(parts) if part.node.tag == "p" and part.text > 2 * part.linked]
        first = next((at for at in paragraphs if parts[at].prose), len(parts))
        for at, part in enumerate(parts[first + 1 :], first + 1):
            has_names = at < paragraphs[-1] and part.linked < _LONGEST_NAME * part.links
            is_headed = part.node.mem_id in in_article and parts[at - 1].node.tag in _HEADINGS
            if is_headed or (has_names and part.node.tag in ("ul", "ol")):
                yield from (part, *_below(part))
