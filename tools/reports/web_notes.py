"""Footnotes and endnotes in HTML. However a program styles them, a number links to the block that holds the note."""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

_NUMBER = re.compile(r"\[?(\d{1,4}|[ivxl]{1,6}|[a-z]|[*†‡]{1,3})\]?\.?")
_WAY_BACK = re.compile(r"[\s↑↩⤴^\ufe0e\ufe0f]+")
_NOTE_TAGS = ("li", "p", "div", "aside", "dd")


def label_notes(body: LexborNode) -> None:
    """Turns each note's number into `[^label]`, and gives its block that label as `data-note-label`."""
    targets = {node.attributes.get("id") or node.attributes.get("name"): node for node in body.css("[id], a[name]")}
    order = {node.mem_id: place for place, node in enumerate(body.traverse())}
    labels: dict[int, str] = {}
    taken: set[str] = set()
    replacements: list[tuple[LexborNode, str]] = []
    for link in body.css("a[href^='#']"):
        text, target = link.text().strip(), targets.get(unquote((link.attributes.get("href") or "")[1:]))
        number, holder = _NUMBER.fullmatch(text), _block_of(link)
        leads_back = target is not None and order[target.mem_id] < order[link.mem_id]
        if _WAY_BACK.fullmatch(text) or (number and leads_back and holder and holder.mem_id in labels):
            replacements.append((link, ""))
        elif number and target and not leads_back and (note := _block_of(target)) and _is_a_mark(link, note):
            if note.mem_id not in labels:
                label = number[1] if number[1].isalnum() and number[1] not in taken else f"n{len(taken) + 1}"
                note.attrs["data-note-label"] = labels[note.mem_id] = label
                taken.add(label)
            replacements.append((link, f"[^{labels[note.mem_id]}]"))
    for link, text in reversed(replacements):
        link.replace_with(text)


def _block_of(node: LexborNode | None) -> LexborNode | None:
    while node is not None and node.tag not in _NOTE_TAGS:
        node = node.parent
    return node


def _is_a_mark(link: LexborNode, note: LexborNode) -> bool:
    """Not as in "see section 3" or "table 2", which lead to more than a note."""
    if note.css_first("h1, h2, h3, h4, h5, h6, table, img"):
        return False
    around = link.parent if link.parent and link.parent.text().strip() == link.text().strip() else link
    is_set_apart = link.text().strip().startswith("[") or re.search("sup|note|cit", around.html or "", re.IGNORECASE)
    return bool(is_set_apart) or note.tag == "li"
