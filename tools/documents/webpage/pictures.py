"""A page's pictures: how large they are, and the icons among them as words."""

import binascii
import re
from contextlib import suppress
from math import inf

from selectolax.lexbor import LexborNode

from ..icons import Icon, is_icon, words_for
from ..pictures import Picture, stored_picture

_CM_IN_A_PIXEL = 2.54 / 96
# A font's icon is an empty element. One in a link or a button only shows what that does.
_ICON = (
    ":is(li, td, th, dd, p) :is(img, svg:not(:has(text)), i[class]:empty, span:is([role=img], [class*=icon]):empty)"
    ":not(a *, button *, svg *, noscript *, [class*=emoji], [class*=math])"
)
_ITEMS = ("li", "td", "th", "dd")
_DEEPEST = 4


def picture_of(node: LexborNode) -> Picture:
    """Of a size that nothing tells, it is infinite."""
    attributes = node.attributes
    source = attributes.get("data-src") or attributes.get("src") or ""
    sides = [re.fullmatch(r"(\d{1,5})(?:px)?", attributes.get(side) or "") for side in ("width", "height")]
    if lengths := [int(side[1]) * _CM_IN_A_PIXEL for side in sides if side]:
        return Picture(lengths[0], lengths[-1], source or node.html)
    if source.startswith("data:image/"):
        with suppress(ValueError):
            return stored_picture(binascii.a2b_base64(source.partition(";base64,")[2]))
    return Picture(inf, inf, source or node.html)


def write_icons(body: LexborNode) -> None:
    nodes = {node.mem_id: node for node in body.css(_ICON)}.values()
    lengths: dict[int, int] = {}
    found = [(node, icon) for node in nodes if (icon := _icon(node, lengths))]
    for (node, _), words in zip(found, words_for([icon for _, icon in found], {}), strict=True):
        if words:
            node.replace_with(f" {words} ")


def _icon(node: LexborNode, lengths: dict[int, int]) -> Icon | None:
    """`lengths` keeps that of each item's text, since one item may hold thousands of pictures."""
    picture, around = picture_of(node), _around(node)
    item = next((one for tags in (_ITEMS, ("p",)) for one in around if one.tag in tags), None)
    if item is None or item.parent is None or not (picture.width == inf or is_icon(picture)):
        return None
    if item.tag == "p" and node.tag == "img" and picture.width == inf:  # More likely a photograph.
        return None
    title, attributes = node.css_first("title"), node.attributes
    alt = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or (title and title.text())
    if item.mem_id not in lengths:
        lengths[item.mem_id] = len(item.text(strip=True))
    is_empty = lengths[item.mem_id] == len(node.text(strip=True))
    if item.tag not in ("td", "th"):
        icon = Icon(picture.content, item.parent.mem_id, item.mem_id, alt or "", item.tag != "p")
        return None if is_empty and item.tag != "dd" else icon
    row = item.parent
    is_listed = _follows_another(row) or (row.parent is not None and _follows_another(row.parent))
    fills_it = is_listed and is_empty and _follows_another(item)
    return Icon(picture.content, (row.parent or row).mem_id, item.mem_id, alt or "", is_listed, fills_it)


def _around(node: LexborNode) -> list[LexborNode]:
    around = [node]
    while len(around) <= _DEEPEST and (parent := around[-1].parent) is not None:
        around.append(parent)
    return around[1:]


def _follows_another(node: LexborNode) -> bool:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before is not None
