"""Split a report into what can be checked: sentences, table rows, headings and blocks of code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import Literal

from .blocks import Block, read_blocks
from .factual import has_verb, is_factual
from .marks import Mark
from .notation import notation_of
from .prose import Prose
from .reference_lines import Line
from .references import References
from .remarks import asserts, content_words, has_figure, only_points, opens_with_author, remark_in
from .sentences import is_bold, sentence_spans

ClaimKind = Literal["sentence", "row", "heading", "code"]

# A header is repeated in every row's text, so its length multiplies.
_MAX_HEADER_LENGTH = 200
_FIGURE = re.compile(r"(?<![\d.])(?!(?:19|20)\d\d\b)\d")
_DISPLAY_MATH = re.compile(r"\$\$[^$]+\$\$")
_NO_WORDS_BUT_SOURCE = re.compile(r"\W*+(?:sources?|references?|see|(?:数据|资料)?来源|参见|出典)?\W*+", re.IGNORECASE)


@dataclass(frozen=True)
class ClaimSpan:
    """`start` and `end` take in its trailing marks, and another may be put at `end`."""

    start: int
    end: int
    text: str
    """Plain words, without Markdown or marks. A row reads with its column headers."""
    factual: bool
    """False for what seems to claim nothing, such as a heading, a label or code. Whatever is cited is factual."""
    cells: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)
    """Of a row: each header with its value."""
    kind: ClaimKind = field(default="sentence", kw_only=True)
    cells_after: int = field(default=0, kw_only=True)
    """Of a row: how many cells follow the one that holds its marks."""
    table: int | None = field(default=None, kw_only=True)
    """Of a row: a number that the rows of one table share."""
    is_header: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class MarkedClaim:
    span: ClaimSpan
    marks: list[Mark]
    link_urls: list[str]
    ends_in_citation: bool = False
    entry_urls: list[str] | None = None
    """Of a remark in a footnote or an entry: the addresses given there."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """The claims of a paragraph or a row."""

    claims: list[MarkedClaim]
    is_heading: bool = False
    closing: MarkedClaim | None = None
    """Set for a paragraph of nothing but citations, as writers put under a table or a list."""


def split_claims(markdown: str, *, draft: bool = False, everything: bool = False) -> list[ClaimSpan]:
    """Ordered spans that never overlap. A list of references gives only its remarks.

    Headings, table headers and code seldom assert anything. Those that do not seem to are left out, unless
    `everything` is asked for.
    """
    paragraphs, _ = read_claims(markdown, draft, everything)
    return [claim.span for paragraph in paragraphs for claim in paragraph.claims]


def read_claims(markdown: str, draft: bool = False, everything: bool = False) -> tuple[list[Paragraph], References]:
    """The claims, grouped by paragraph or row, and the references that their marks point to."""
    notation = notation_of(markdown, draft)
    proses = [Prose(block, notation) for block in read_blocks(markdown)]
    references = References(proses, draft=draft)
    paragraphs = [_outside(references, paragraph) for paragraph in _paragraphs(proses, references, everything)]
    return paragraphs, references


def _outside(references: References, paragraph: Paragraph) -> Paragraph:
    def is_outside(claim: MarkedClaim) -> bool:
        return claim.entry_urls is not None or not _entry_of(claim, references)

    closing = paragraph.closing if paragraph.closing and is_outside(paragraph.closing) else None
    return Paragraph(list(filter(is_outside, paragraph.claims)), paragraph.is_heading, closing)


def _entry_of(claim: MarkedClaim, references: References) -> Line | None:
    return references.line_at(claim.span.start) or references.line_at(claim.span.end - 1)


def _sentences(prose: Prose, references: References, everything: bool) -> Iterator[MarkedClaim]:
    addressed: Line | None = None
    for start, end in sentence_spans(prose):
        claim = _sentence(prose, start, end)
        if not (entry := _entry_of(claim, references)):
            yield claim
            continue
        remark = remark_in(prose, start, end) if entry is addressed else _early_remark(entry, prose, start, end)
        addressed = entry if claim.link_urls else addressed
        is_pointer = claim.link_urls and not claim.ends_in_citation and only_points(remark)
        if (factual := asserts(remark) and not is_pointer) or (everything and content_words(remark) > 1):
            span = replace(claim.span, text=claim.span.text.lstrip(": "), factual=factual)
            marks = [mark for mark in claim.marks if mark.labels != entry.labels]
            yield MarkedClaim(span, marks, claim.link_urls if factual else [], entry_urls=entry.urls)


def _early_remark(entry: Line, prose: Prose, start: int, end: int) -> str:
    """Up to its address an entry gives a title, which may read like a sentence. A note may open with a remark."""
    remark = remark_in(prose, start, end)
    if entry.cites_by_link or (entry.footnote and not opens_with_author(entry.words)):
        return remark
    if links := prose.links_in(start, end):
        return remark_in(prose, links[0][0], end)
    return remark if entry.footnote and has_figure(remark) and content_words(remark) > 1 else ""


def _paragraphs(proses: list[Prose], references: References, everything: bool) -> Iterator[Paragraph]:
    def wanted(claims: list[MarkedClaim]) -> list[MarkedClaim]:
        return [claim for claim in claims if everything or claim.span.factual]

    headers: dict[int, str] = {}
    table = 0
    for _, group in groupby(proses, key=lambda prose: prose.block.line):
        cells = list(group)
        match cells[0].block.kind:
            case "heading":
                yield Paragraph(wanted(_heading(cells[0])), is_heading=True)
            case "paragraph" if _DISPLAY_MATH.fullmatch(cells[0].block.text):
                pass
            case "paragraph" if cells[0].marks and _NO_WORDS_BUT_SOURCE.fullmatch(cells[0].words()):
                yield Paragraph([], closing=_sentence(cells[0], 0, len(cells[0].block.text)))
            case "paragraph":
                yield Paragraph(list(_sentences(cells[0], references, everything)))
            case "header_cell":
                headers = {cell.block.column: cell.words()[:_MAX_HEADER_LENGTH] for cell in cells}
                yield Paragraph(wanted(_row(cells, {}, table := table + 1, is_header=True)))
            case "cell":
                yield Paragraph(_row(cells, headers, table))
            case "code" if everything and cells[0].block.text.strip():
                yield Paragraph([_code(cells[0].block)])
            case _:
                pass


def _sentence(prose: Prose, start: int, end: int) -> MarkedClaim:
    text, marks, urls = prose.words(start, end), prose.marks_in(start, end), prose.urls(start, end)
    factual = bool(marks) or is_factual(text, bold=is_bold(prose.block.text[start:end]))
    span = ClaimSpan(*prose.block.locate(start, end), text, factual)
    return MarkedClaim(span, marks, urls, prose.ends_in_citation(start, end))


def _heading(prose: Prose) -> list[MarkedClaim]:
    if not (text := prose.words()):
        return []
    marks, end = prose.marks, len(prose.block.text)
    span = ClaimSpan(*prose.block.locate(0, end), text, bool(marks) or _states_a_figure(text), kind="heading")
    return [MarkedClaim(span, marks, prose.urls(0, end))]


def _states_a_figure(label: str) -> bool:
    """As "Sales rose 40%" does, and "Step 2" does not. Only a model can tell what other headings assert."""
    return has_verb(label) and bool(_FIGURE.search(label.lstrip("0123456789. "))) and not label.endswith(("?", "？"))


def _code(block: Block) -> MarkedClaim:
    text = block.text.rstrip()
    return MarkedClaim(ClaimSpan(*block.locate(0, len(text)), text, False, kind="code"), [], [])


def _row(cells: list[Prose], headers: dict[int, str], table: int, *, is_header: bool = False) -> list[MarkedClaim]:
    """Each cell with marks ends a claim. Cells after the last such cell belong to its claim."""
    visible = [cell for cell in cells if cell.block.kind != "surplus_cell" and cell.block.text]
    cited = [place + 1 for place, cell in enumerate(visible) if cell.marks and cell.words()]
    claims: list[MarkedClaim] = []
    for start, end in pairwise([0, *cited[:-1], len(visible)]):
        own = visible[start:end]
        if not any(character.isalnum() for cell in own for character in cell.words()):
            continue
        labelled = [*visible[: min(start, 1)], *own]
        values = [(headers.get(cell.block.column, ""), words) for cell in labelled if (words := cell.words())]
        text = "; ".join(f"{header}: {words}" if header else words for header, words in values)
        # Marks in cells that a renderer drops still say what the row cites.
        citing = [*own, *(cell for cell in cells if cell.block.kind == "surplus_cell" and end == len(visible))]
        marks = [mark for cell in citing for mark in cell.marks]
        is_label = is_header or (len(visible) == 1 and is_bold(own[0].block.text))
        factual = bool(marks) or not is_label or any(_states_a_figure(words) for _, words in values)
        marked = next((cell for cell in reversed(own) if cell.marks), own[-1])
        span = ClaimSpan(
            own[0].block.offsets[0],
            own[-1].block.offsets[-1] + 1,
            text,
            factual,
            cells=tuple(values),
            kind="row",
            cells_after=own[-1].block.column - marked.block.column,
            table=table,
            is_header=is_header,
        )
        claims.append(MarkedClaim(span, marks, [url for cell in citing for _, url in cell.links]))
    return claims
