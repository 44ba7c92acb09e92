"""An icon may be all that says yes or no of a list's item or in a table's cell. A bullet or a logo says nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from .document import one_line
from .pictures import Picture

_TALLEST, _WIDEST, _THINNEST = 1.3, 2, 0.1
_LONGEST_NAME = 60
# Programs fill in the file's name, and authors say so when it is decoration.
_NO_NAME = re.compile(r".*\.[a-z]{3,4}|.*\b(?:bullet|logo)\b.*|(?:icon|image|picture)?[\s*•·>»-]*", re.IGNORECASE)
_MARK = re.compile(r"\[icon [A-Z]\]")


class Icon(NamedTuple):
    """It stands in `item`, a paragraph or a cell, of `group`, a list or a table. Copies have the same `content`."""

    content: Hashable
    group: Hashable
    item: Hashable
    alt: str = ""
    is_listed: bool = False
    """The file itself says that the item is one of a list, or a cell under a header."""
    fills_a_cell: bool = False
    """It is all that such a cell holds, in a row that starts with something else."""


def is_icon(picture: Picture) -> bool:
    return _THINNEST < picture.height < _TALLEST and _THINNEST < picture.width < _WIDEST


def words_for(icons: Sequence[Icon], letters: dict[Hashable, str]) -> list[str]:
    """For each its alt text, a mark that its copies share, or nothing. `letters` has the marks given so far."""
    copies, items = defaultdict[Hashable, Counter[Hashable]](Counter), defaultdict[Hashable, set[Hashable]](set)
    for icon in icons:
        copies[icon.group][icon.content] += 1
        items[icon.group].add(icon.item)
    singles = {group: [*counts.values()].count(1) for group, counts in copies.items()}

    def words(icon: Icon) -> str:
        counts, is_one_of_several = copies[icon.group], len(items[icon.group]) > 1
        name = one_line(icon.alt.strip().partition("\n")[0])
        if len(name) <= _LONGEST_NAME and not _NO_NAME.fullmatch(name) and (icon.is_listed or is_one_of_several):
            return name if icon.fills_a_cell else f"[{name}]"
        # Where each item has a picture of its own, they illustrate.
        is_a_sign = counts[icon.content] > 1 or singles[icon.group] <= 2
        if is_a_sign and (icon.fills_a_cell or (is_one_of_several and len(counts) > 1)):
            return letters.setdefault(icon.content, f"[icon {ascii_uppercase[len(letters) % 26]}]")
        return ""

    return [*map(words, icons)]


def unread_icons(text: str) -> list[str]:
    return [f"icons, which may say yes or no: {count}"] if (count := len(_MARK.findall(text))) else []
