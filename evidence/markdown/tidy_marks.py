"""A writer's marks, however it dressed them, as plain `[F1][F2]`. Code in the draft is left as it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .blocks import read_blocks

CITES_A_FINDING = re.compile(r"\[F\d+")

_IDS = r"F\d{1,5}(?:[,;] ?F\d{1,5})*"
_MARKS = r"(?:\[F\d[^\[\]\n]{0,80}\] ?){1,30}"
_LEAD = r"(?i:sources?|see(?: also)?|cf\.|来源|出典)[:：]? ?"
_IN_ROUND_BRACKETS = {rf"\(({_IDS})\)(?=[.。]| ?\||[ \t]*$)": r"[\1]", rf"(?<=\. )\(({_IDS})\)": r"[\1]"}
_DRESSED = {
    rf"\*\*\[({_IDS})\]\*\*": r"[\1]",
    rf"<sup>\[({_IDS})\]</sup>": r"[\1]",
    rf"\[Sources?: ({_IDS})\]": r"[\1]",
    r"\[(F\d+)\] ?[-–] ?\[(F\d+)\]": r"[\1-\2]",
    r"(?<=\d\])(?: ?[,;，、] ?| and )(?=\[F\d)": "",
    rf"[(（\[](?:{_LEAD})?({_MARKS})[)）\]](?!\()": r"\1",
    rf"^[*_]{{0,2}}{_LEAD}[*_]{{0,2}} ?({_MARKS})\.?[*_]{{0,2}}$": r"\1",
}


def with_bare_marks(draft: str) -> str:
    """`(see [F1], [F2])` becomes `[F1][F2]`."""
    # Beside proper marks, "(F1)" is more likely a name.
    forms = _DRESSED if CITES_A_FINDING.search(draft) else _IN_ROUND_BRACKETS | _DRESSED
    parts = [draft[start:end] for start, end in pairwise([0, *_edges_of_code(draft), len(draft)])]
    for pattern, bare in forms.items():
        parts[::2] = [re.sub(pattern, bare, prose, flags=re.MULTILINE) for prose in parts[::2]]
    return "".join(parts)


def _edges_of_code(markdown: str) -> Iterator[int]:
    for block in read_blocks(markdown):
        if block.kind == "code" and block.text:
            yield from block.locate(0, len(block.text))
        for piece in block.pieces:
            if piece.kind == "code":
                yield from block.locate(piece.start, piece.end)
