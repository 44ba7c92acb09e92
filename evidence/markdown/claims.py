"""Split a report into the sentences and table rows that can be checked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from .blocks import read_blocks
from .factual import is_factual
from .marks import Mark
from .notation import notation_of
from .prose import Prose
from .references import References
from .sentences import is_bold, sentence_spans

# A header is repeated in every row's text, so its length multiplies.
_MAX_HEADER_LENGTH = 200
_DISPLAY_MATH = re.compile(r"\$\$[^$]+\$\$")
_NO_WORDS_BUT_SOURCE = re.compile(r"\W*+(?:sources?|references?|see|(?:数据|资料)?来源|参见|出典)?\W*+", re.IGNORECASE)


@dataclass(frozen=True)
class ClaimSpan:
    """A sentence or a table row. `start` and `end` take in its trailing marks, and another may be put at `end`."""

    start: int
    end: int
    text: str
    """Plain words, without Markdown or marks. A row reads with its column headers."""
    factual: bool
    """False for what claims nothing, such as a question or a lead-in. Whatever is cited is factual."""
    cells: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    """Of a row: each header with its value."""


@dataclass(frozen=True, slots=True)
class MarkedClaim:
    span: ClaimSpan
    marks: list[Mark]
    link_urls: list[str]
    ends_in_citation: bool = False


@dataclass(frozen=True, slots=True)
class Paragraph:
    """The claims of a paragraph or a row. A heading is one without any."""

    claims: list[MarkedClaim]
    is_heading: bool = False
    closing: MarkedClaim | None = None
    """Set for a paragraph of nothing but citations, as writers put under a table or a list."""


def split_claims(markdown: str, *, draft: bool = False) -> list[ClaimSpan]:
    """Ordered spans that never overlap. Headings, code, table headers and reference lists give none."""
    paragraphs, _ = read_claims(markdown, draft)
    return [claim.span for paragraph in paragraphs for claim in paragraph.claims]


def read_claims(markdown: str, draft: bool = False) -> tuple[list[Paragraph], References]:
    """The claims, grouped by paragraph or row, and the references that their marks point to."""
    notation = notation_of(markdown, draft)
    proses = [Prose(block, notation) for block in read_blocks(markdown)]
    references = References(proses)
    paragraphs = [_outside(references, paragraph) for paragraph in _paragraphs(proses)]
    return paragraphs, references


def _outside(references: References, paragraph: Paragraph) -> Paragraph:
    def is_outside(claim: MarkedClaim) -> bool:
        return not references.hold(claim.span.start, claim.span.end)

    closing = paragraph.closing if paragraph.closing and is_outside(paragraph.closing) else None
    return Paragraph(list(filter(is_outside, paragraph.claims)), paragraph.is_heading, closing)


def _paragraphs(proses: list[Prose]) -> Iterator[Paragraph]:
    headers: dict[int, str] = {}
    for _, group in groupby(proses, key=lambda prose: prose.block.line):
        cells = list(group)
        match cells[0].block.kind:
            case "heading":
                yield Paragraph([], is_heading=True)
            case "paragraph" if _DISPLAY_MATH.fullmatch(cells[0].block.text):
                pass
            case "paragraph" if cells[0].marks and _NO_WORDS_BUT_SOURCE.fullmatch(cells[0].words()):
                yield Paragraph([], closing=_sentence(cells[0], 0, len(cells[0].block.text)))
            case "paragraph":
                yield Paragraph([_sentence(cells[0], *span) for span in sentence_spans(cells[0])])
            case "header_cell":
                headers = {cell.block.column: cell.words()[:_MAX_HEADER_LENGTH] for cell in cells}
            case "cell":
                yield Paragraph(_row(cells, headers))
            case _:
                pass


def _sentence(prose: Prose, start: int, end: int) -> MarkedClaim:
    text, marks, urls = prose.words(start, end), prose.marks_in(start, end), prose.urls(start, end)
    factual = bool(marks) or is_factual(text, bold=is_bold(prose.block.text[start:end]))
    span = ClaimSpan(*prose.block.locate(start, end), text, factual)
    return MarkedClaim(span, marks, urls, prose.ends_in_citation(start, end))


def _row(cells: list[Prose], headers: dict[int, str]) -> list[MarkedClaim]:
    visible = [cell for cell in cells if cell.block.kind == "cell" and cell.block.text]
    values = [(headers.get(cell.block.column, ""), words) for cell in visible if (words := cell.words())]
    if not any(character.isalnum() for _, words in values for character in words):
        return []
    text = "; ".join(f"{header}: {words}" if header else words for header, words in values)
    marks = [mark for cell in cells for mark in cell.marks]
    urls = [url for cell in cells for _, url in cell.links]
    is_subheading = len(visible) == 1 and is_bold(visible[0].block.text) and not is_factual(values[0][1], bold=True)
    start, end = visible[0].block.offsets[0], visible[-1].block.offsets[-1] + 1
    span = ClaimSpan(start, end, text, bool(marks) or not is_subheading, cells=tuple(values))
    return [MarkedClaim(span, marks, urls)]
