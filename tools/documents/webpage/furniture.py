"""Whether an element belongs to the site, like a menu or a teaser: by what it is called, and by its links.

In the main content a name is never enough: "share-price" and "share-buttons" differ only in how they are built.
"""

import re

from .elements import SHORTEST_PROSE, Element, kind_of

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
_LONGEST_INVITATION = 600


def is_furniture(element: Element, page: Element, marked: set[int], is_site: bool) -> bool:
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
    if element.in_main and not (are_comments or is_built_as_furniture(element)):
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


def is_built_as_furniture(element: Element) -> bool:
    """It is there to be clicked or typed in, or it credits a photograph or signs off the article."""
    is_toolbar = element.controls > 1 and element.text - element.linked < element.controls * SHORTEST_PROSE
    if is_toolbar or element.has_field or element.linked > element.text * 0.3:
        return True
    return (element.node.tag == "footer" and not element.has_figure) or _captions_a_photograph(element)


def _invites_to_a_form(box: Element, page: Element) -> bool:
    """A few words round a form, as for a newsletter."""
    if not box.has_field or box.has_title or box.has_figure or box.node.tag not in ("div", "section", "aside"):
        return False
    return box.text < _LONGEST_INVITATION and box.prose <= page.prose * 0.1 and box.node.css_first("form") is not None


def _is_one_of_many(comment: Element) -> bool:
    """In a forum, the comments are the page. Under an article they have a wrapper of their own."""
    siblings = comment.parent.children[:50] if comment.parent else []
    return sum(kind_of(sibling) == kind_of(comment) for sibling in siblings) > 1


def _captions_a_photograph(caption: Element) -> bool:
    """A chart's or a table's caption has a number, or is long."""
    around = caption.parent
    if around is None or caption.text > 200 or (around.text > 2 * caption.text and not caption.node.css_first("img")):
        return False
    return around.node.css_first("img") is not None and not any(map(str.isdigit, caption.node.text(strip=True)[:20]))
