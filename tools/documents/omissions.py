"""Text that is struck out or hidden. Its words do not stand, but that it was there changes what is round it."""

import re
from dataclasses import replace

from .document import ParsedFile
from .icons import unread_icons

# Readers leave these in its place. Unicode keeps them for a program's own use, so no font gives them a meaning.
STRUCK, HIDDEN = "\ufdd0", "\ufdd1"

_NAMES = {STRUCK: "struck-out text", HIDDEN: "hidden text"}


def marked(text: str, mark: str) -> str:
    """The spaces round it stay, so that its neighbours stay apart."""
    return text.replace(core, mark, 1) if (core := text.strip()) else text


def with_omissions_told(document: ParsedFile) -> ParsedFile:
    """The model is told in the text, and the user in `unread`."""
    for mark, name in _NAMES.items():
        if mark in document.text and not document.lines_kept:
            # Where a price was changed, its sign belongs to the new figure.
            run = rf"([$€£¥](?={mark}[ {mark}]*+\d))?{mark}(?:[ \n]*+{mark})*+(?(1) *)"
            text, count = re.subn(
                run, lambda found, name=name: f"[{name}] {found[1]}" if found[1] else f"[{name}]", document.text
            )
            document = replace(document, text=text, unread=(*document.unread, f"places with {name}: {count}"))
    icons = [] if document.lines_kept else unread_icons(document.text)
    return replace(document, unread=(*document.unread, *icons))
