"""A page as a tool returned it, and the passages that are cut from it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NotRequired

from typing_extensions import TypedDict

from ..runtime.text import clean, estimate_tokens, one_line

_LEAST_TOKENS = 60
_LONGEST_PARAGRAPH = 480
_LONGEST_SENTENCE = 700
_SHORT_TAIL = 100
_SECTION_START = re.compile(r"\n\n(?=#{1,6} )")
# A line that goes on in lower case was only wrapped, and the stop in "J.", "Dr." or "Jan. 5" ends nothing.
_PARAGRAPH_END = re.compile(r"\n\s*+(?=[^a-z])")
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\.[a-z]\.)["'”’)]*\s++(?![a-z\d])|[。！？][”」』]?\s*|"""
    + _PARAGRAPH_END.pattern
)


@dataclass(frozen=True)
class Page:
    """`text` may separate the pages of a PDF with form feeds. `partial` marks an excerpt of a longer page."""

    url: str
    title: str
    text: str
    published: date | None = None
    partial: bool = False


class Passage(TypedDict):
    """A span of a page, with its line breaks. `index` is its place among that page's passages.

    `headings` stand above it, outermost first. `lines` are its first and last line in a text file.
    """

    url: str
    title: str
    text: str
    index: int
    page: int | None
    retrieved: str
    published: NotRequired[str]
    headings: NotRequired[list[str]]
    lines: NotRequired[list[int]]
    ocr: NotRequired[bool]
    code: NotRequired[bool]


def cut(page: Page) -> list[Passage]:
    title = one_line(page.title, 200) or page.url
    retrieved = datetime.now(UTC).isoformat(timespec="seconds")
    # The title travels with every passage, so a heading that repeats it would only clutter the first quote.
    sheets = clean(page.text).removeprefix(f"# {title}\n").split("\f")
    texts = [(number, text) for number, sheet in enumerate(sheets, 1) for text in _runs_of_sentences(sheet)]
    passages = [
        Passage(
            url=page.url, title=title, text=text, index=index, page=number if sheets[1:] else None, retrieved=retrieved
        )
        for index, (number, text) in enumerate(texts)
    ]
    return [{**one, "published": page.published.isoformat()} for one in passages] if page.published else passages


def dated_title(passage: Passage, limit: int) -> str:
    """Its date lets a model tell which of two sources is current."""
    return ", ".join(filter(None, (one_line(passage["title"], limit), passage.get("published"))))


def locator(passage: Passage) -> str:
    """The URL to cite, with the passage's page or lines."""
    if passage["page"]:
        return f"{passage['url']}#page={passage['page']}"
    if lines := passage.get("lines"):
        return passage["url"] + "#" + "-".join(f"L{line}" for line in dict.fromkeys(lines))
    return passage["url"]


def where(passage: Passage) -> str:
    """Such as "p. 4" or "lines 10-42". Empty for a source that has neither."""
    if passage["page"]:
        return f"p. {passage['page']}"
    if lines := passage.get("lines"):
        return f"line {lines[0]}" if lines[0] == lines[-1] else f"lines {lines[0]}-{lines[-1]}"
    return ""


def _runs_of_sentences(text: str) -> Iterator[str]:
    """A Markdown heading opens a passage, and a short last sentence stays with those before it."""
    for section in _SECTION_START.split(text):
        start = 0
        for end in _sentence_ends(section):
            full = estimate_tokens(section[start:end]) >= _LEAST_TOKENS and len(section) - end > _SHORT_TAIL
            if end == len(section) or (full and not _paragraph_ends_soon(section, start, end)):
                if run := section[start:end].strip():
                    yield run
                start = end


def _paragraph_ends_soon(text: str, start: int, end: int) -> bool:
    """A paragraph's end is worth waiting for: it is never an abbreviation, and it leaves no pronoun stranded."""
    at_its_end = "\n" in text[start + len(text[start:end].rstrip()) : end]
    return not at_its_end and bool(_PARAGRAPH_END.search(text, end, start + _LONGEST_PARAGRAPH))


def _sentence_ends(text: str) -> Iterator[int]:
    """Rough and quick: a wrong break costs little here, and pages are long."""
    start = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        while end - start > _LONGEST_SENTENCE:
            late = start + _LONGEST_SENTENCE // 2, start + _LONGEST_SENTENCE
            start = text.rfind("\n", *late) + 1 or text.rfind(" ", *late) + 1 or late[1]
            yield start
        yield (start := end)
