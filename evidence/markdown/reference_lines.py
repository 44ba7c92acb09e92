"""A document as the lines, list items and rows that a reference list could be made of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from .bare_urls import identifiers
from .factual import has_verb
from .file_names import file_names
from .mark_pattern import MARK, SOURCE_WORD
from .marks import Mark
from .prose import Prose
from .remarks import remark_in

_LINE = re.compile(r".+")
_LABEL_WITHOUT_BRACKETS = re.compile(r"(?:\*\*)?(?:(F\d{1,5})\b|[(（]?(\d{1,3})(?:[)）、]|\.(?!\d)|(?:\*\*)?$))")
# As it shows, where the number is escaped or inside a link: `[1\. Title](url)`.
_LABEL_IN_WORDS = re.compile(rf"\[?(?:{SOURCE_WORD} ?)?(\d{{1,3}})(?:[\])）、]|[.:](?!\d))")
_LOWER_CASE_WORD = re.compile(r"(?<![\w./-])[a-z]+\b(?![./]\w)|[\u3040-\u30ff\u3400-\u9fff]{2}")
_ENDS_LIKE_A_SENTENCE = re.compile(r"[.!。！][\"”)）]?$")


@dataclass(slots=True)
class Line:
    start: int
    end: int
    words: str
    urls: list[str]
    labels: list[str] = field(default_factory=list[str])
    """The numbers or ids that it is listed under."""
    marked: bool = False
    """It opens with a mark or an id, not just a list's own number."""
    cites: list[str] = field(default_factory=list[str])
    """The labels of its other marks."""
    listed: bool = False
    continues: bool = False
    """It is a later line of the same paragraph or list item as the one before."""
    heading: int = 0
    footnote: bool = False
    definition: bool = False
    statement: bool = False
    """Outside its links, it reads as a sentence and not as a title."""
    remark: str = ""
    """What it says besides naming a source."""
    cites_by_link: bool = False
    """It ends as a claim does, in `([label](url))`."""
    ends_in_address: bool = False
    is_header: bool = False


def read_lines(proses: list[Prose]) -> list[Line]:
    lines: list[Line] = []
    for _, group in groupby(proses, key=lambda prose: prose.block.line):
        filled = [prose for prose in group if prose.block.text]
        if filled and filled[0].block.kind.endswith("cell"):
            lines.append(_row(filled[0], filled[1:]))
        elif filled:
            lines += _block_lines(filled[0])
    return lines


def _block_lines(prose: Prose) -> Iterator[Line]:
    block = prose.block
    if block.kind == "code":
        yield Line(*block.locate(0, len(block.text)), "", [], statement=True)
    elif block.kind == "definition":
        is_mark = MARK.fullmatch(f"[{block.label}]") is not None
        is_url = bool(re.search(r"[/:]|\.\w", block.url))
        labels = [block.label.removeprefix("^")]
        span = block.locate(0, len(block.text))
        urls = [_destination(block.url)] if is_url else []
        yield Line(*span, "", urls, labels, marked=is_mark, definition=True, statement=not is_mark)
    else:
        for match in _LINE.finditer(block.text):
            line = _line(prose, *match.span(), item=block.item if match.start() == 0 else None)
            line.heading = block.level
            line.continues = match.start() > 0 or (block.list_depth > 0 and block.item is None) or block.list_depth > 1
            yield line


def _destination(definition: str) -> str:
    """`[^1]: [Title](url)` parses as a definition whose URL is a whole link."""
    return link[1] if (link := re.fullmatch(r"\[[^\]]*\]\((.+)\)\.?", definition)) else definition.strip("`*")


def _row(first: Prose, rest: list[Prose]) -> Line:
    row = _line(first, 0, len(first.block.text))
    for cell in (_line(prose, 0, len(prose.block.text)) for prose in rest):
        row.end, row.words = cell.end, f"{row.words} {cell.words}"
        row.urls += cell.urls or (file_names(cell.words, anywhere=False) if row.labels else [])
        row.cites += cell.labels + cell.cites if cell.marked else cell.cites
        row.statement |= cell.statement
        row.remark += f": {cell.remark}" if cell.remark.strip() else ""
        row.ends_in_address = cell.ends_in_address
    row.is_header = first.block.kind == "header_cell"
    row.listed = not row.is_header
    return row


def _line(prose: Prose, start: int, end: int, item: str | None = None) -> Line:
    text, marks = prose.block.text, prose.marks_in(start, end)
    urls = [mark.url for mark in marks if mark.url] + prose.urls(start, end)
    line = Line(*prose.block.locate(start, end), prose.words(start, end), urls)
    if marks and _opens(marks[0], text, start):
        line.labels, line.marked = marks[0].labels, True
        line.footnote = text.startswith("[^", start) and text.startswith(":", marks[0].end)
        marks = marks[1:]
    elif label := _LABEL_WITHOUT_BRACKETS.match(text, start, end):
        line.labels, line.marked, line.listed = [label[1] or label[2]], bool(label[1]), True
    elif not item and (label := _LABEL_IN_WORDS.match(line.words)):
        line.labels, line.listed = [label[1]], True
    if item is not None:
        line.labels, line.listed = line.labels or ([item] if item else []), True
    line.urls = urls = urls or identifiers(line.words)
    if line.labels and not urls and (line.marked or not has_verb(line.words)):
        line.urls = file_names(line.words, anywhere=line.footnote)
    line.cites = [label for mark in marks for label in mark.labels]
    line.remark = remark_in(prose, start, end)
    line.cites_by_link = text[start:end].rstrip(".。 ").endswith(("))", ")）")) and prose.ends_in_citation(start, end)
    line.ends_in_address = not line.cites_by_link and "://" in "".join(text[start:end].split()[-1:])
    line.statement = _reads_as_statement(line, prose, start, end)
    return line


def _reads_as_statement(line: Line, prose: Prose, start: int, end: int) -> bool:
    unlinked = "".join(prose.shown[place] for place in range(start, end) if not prose.unbreakable[place])
    lower_case_words = len(_LOWER_CASE_WORD.findall(unlinked))
    if _ENDS_LIKE_A_SENTENCE.search(line.words):
        return lower_case_words > 0
    return lower_case_words >= 3 and (bool(line.cites) or line.cites_by_link or not line.urls)


def _opens(mark: Mark, text: str, line_start: int) -> bool:
    return bool(mark.labels) and not text[line_start : mark.start].removesuffix("<sup>").strip("*_")
