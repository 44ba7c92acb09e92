"""Printed lines back into paragraphs, headings and tables, so that a sentence can be quoted whole."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from ....evidence.text.words import UNSPACED
from ..document import heading
from .columns import find_tables
from .lines import Line

# PDFium joins a word that was split at the end of a line, and leaves this where the hyphen was.
_SPLIT_WORD = re.compile(r"[\x02\ufffe](?=(\w*))")
_LAST_WORD = re.compile(r"\w*$")
_LIST_ITEM = re.compile(r"[•◦▪‣●·*\uf0b7–-]\s|\(?\d{1,2}[.)]\s")
_LONGEST_HEADING = 160
_DEEPEST_HEADING = 4


class Style(NamedTuple):
    """The greater one stands out more."""

    size: float
    capitals: bool


class Block(NamedTuple):
    """It has a `style` if it stands out as a heading does."""

    text: str
    style: Style | None = None


def reflow(lines: Sequence[Line], *, sizes_are_exact: bool = True) -> list[Block]:
    if not lines:
        return []
    gaps = [(above.bottom - below.top, below.text[0].islower()) for above, below in pairwise(lines)]
    within_sentences = [gap for gap, goes_on in gaps if goes_on]
    usual_gap = max(0, median_low(within_sentences or [gap for gap, _ in gaps] or [0]))
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.height, 1)] += len(line.text)
    large = sizes.most_common(1)[0][0] * (1.18 if sizes_are_exact else 1.6)
    blocks, done = list[Block](), 0
    for table in find_tables(lines):
        blocks += [*_prose(lines[done : table.start], usual_gap, large), Block(table.text)]
        done = table.end
    blocks += _prose(lines[done:], usual_gap, large)
    return with_words_rejoined(blocks)


def pages_as_markdown(pages: Sequence[Sequence[Block]]) -> Iterator[str]:
    """A heading's level is the rank of its style in the whole document. What tops many pages is no heading."""
    tops = Counter(block.text for page in pages for block in page[:2])
    running = {text for text, count in tops.items() if count > max(3, len(pages) / 5)}
    uses = Counter(block.style for page in pages for block in page if block.style and block.text not in running)
    # The styles of a cover would take up the first levels.
    common = [style for style, count in uses.items() if count > len(pages) / 25]
    levels = {style: min(1 + sum(other > style for other in common), _DEEPEST_HEADING) for style in uses}
    for page in pages:
        yield "\n\n".join(
            heading(text, levels[style]) if style and text not in running else text for text, style in page
        )


def _prose(lines: Sequence[Line], usual_gap: float, large: float) -> Iterator[Block]:
    groups = [[line] for line in lines[:1]]
    for above, below in pairwise(lines):
        height, gap = min(above.height, below.height), above.bottom - below.top
        starts_column = gap < -2 * height
        if starts_column or gap > min(usual_gap + 0.3 * height, 1.5 * height):
            groups.append([])
        groups[-1].append(below)
    for group in groups:
        runs = [(style, [*run]) for style, run in groupby(group, lambda line: _style(line, large))]
        waiting: list[Line] = []
        for number, (style, run) in enumerate(runs):
            text = " ".join(line.text for line in run) if style else ""
            goes_on = number + 1 < len(runs) and runs[number + 1][1][0].text[0].islower()
            if style and not goes_on and _reads_as_a_heading(text):
                if waiting:
                    yield Block(_unwrapped(waiting))
                yield Block(text, Style(style, text.isupper()))
                waiting = []
            else:
                waiting += run
        if waiting:
            yield Block(_unwrapped(waiting))


def _style(line: Line, large: float) -> int:
    """The size of a line that is bold or large, and otherwise 0."""
    return round(line.height) if (line.bold or line.height > large) and len(line.cells) < 3 else 0


def _reads_as_a_heading(text: str) -> bool:
    if len(text) > _LONGEST_HEADING or not text[0].isalnum() or text[0].islower() or text[-1] in ",;":
        return False
    return sum(map(str.isalpha, text)) > max(1, len(text) / 2) and (text[-1] != "." or len(text) < 70)


def _unwrapped(block: Sequence[Line]) -> str:
    margin = max(line.right for line in block)
    pieces = [block[0].text]
    for above, below in pairwise(block):
        if not _wraps(above, below, margin):
            pieces.append("\n")
        elif not (UNSPACED.match(above.text[-1]) or UNSPACED.match(below.text)):
            pieces.append(" ")
        pieces.append(below.text)
    return "".join(pieces)


def _wraps(above: Line, below: Line, margin: float) -> bool:
    """Whether the line ended for lack of room, as prose does and headings, list items and table rows do not."""
    if _LIST_ITEM.match(below.text):
        return False
    if below.text[0].islower():
        return not (above.cells and below.cells)
    if above.cells or below.cells:
        return False
    first_word = 1 if UNSPACED.match(below.text) else len(below.text.partition(" ")[0])
    room_needed = (first_word + 2) * above.height * 0.6
    return above.right + room_needed > margin and above.right - above.left > 10 * above.height


def with_words_rejoined(blocks: list[Block]) -> list[Block]:
    if not any("\x02" in block.text or "\ufffe" in block.text for block in blocks):
        return blocks
    unbroken = set(re.findall(r"(?<!\w)(?=(\w++-\w+))", " ".join(block.text for block in blocks)))

    def hyphen(split: re.Match[str]) -> str:
        """It stays in a range, a name, or a compound that the page also prints unbroken."""
        start = _LAST_WORD.findall(split.string[max(0, split.start() - 40) : split.start()])[0]
        only_split_a_word = start[-1:].isalpha() and split[1][:1].islower() and f"{start}-{split[1]}" not in unbroken
        return "" if only_split_a_word else "-"

    return [block._replace(text=_SPLIT_WORD.sub(hyphen, block.text)) for block in blocks]
