"""A judge's correction may change a claim's words, and nothing else in the report."""

import re
from dataclasses import replace

from ..runtime.text import one_line
from .markdown import split_claims, strip_links, without_marks
from .markdown.blocks import read_blocks
from .statements import Statement

CELL_BORDER = re.compile(r"(?<!\\)\|")
_MOST_GROWTH = 300


def corrected(claim: Statement, wording: str) -> Statement | None:
    """The claim in its new wording. None if that would not fit its place, as a row with another number of cells."""
    markdown = one_line(without_marks(strip_links(one_line(wording), lambda _: False)[0]))
    if claim.kind == "code" or not claim.markdown or len(markdown) > len(claim.markdown) + _MOST_GROWTH:
        return None
    markdown = markdown.strip("| ") if claim.kind == "row" else markdown.lstrip("# ")
    cells = CELL_BORDER.split(markdown) if claim.kind == "row" else [markdown]
    if claim.kind == "row" and len(cells) != len(CELL_BORDER.split(claim.markdown)):
        return None
    # Emphasis may open in one sentence and close in the next.
    if markdown.count("**") % 2 != claim.markdown.count("**") % 2 or markdown == claim.markdown:
        return None
    blocks = read_blocks(markdown)
    if len(blocks) != 1 or blocks[0].kind != "paragraph" or blocks[0].text != markdown:
        return None
    text = "; ".join(" ".join(span.text for span in split_claims(cell.strip())) for cell in cells)
    return replace(claim, text=text, markdown=markdown, cells=()) if text.strip("; ") else None
