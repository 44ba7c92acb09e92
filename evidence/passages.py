"""A page as a tool returned it, and the passages that are cut from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ..runtime.text import clean, one_line
from .cutting import Layout, lay_out


@dataclass(frozen=True)
class Page:
    """`text` may separate the pages of a PDF with form feeds. `partial` marks an excerpt of a longer page.

    With `lines_kept` it is cited by lines, and with `code` it is cut into definitions rather than paragraphs.
    `unread` names the parts of a fetched document that are missing from `text`.
    """

    url: str
    title: str
    text: str
    published: date | None = None
    partial: bool = False
    lines_kept: bool = False
    code: bool = False
    ocr_pages: tuple[int, ...] = ()
    unread: tuple[str, ...] = ()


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
    unread: NotRequired[list[str]]


@dataclass(frozen=True)
class CutPage(Page):
    """A page that knows where its passages lie, so that it is cut only once."""

    layout: Layout = field(kw_only=True, compare=False, repr=False)

    @cached_property
    def is_paged(self) -> bool:
        return "\f" in self.text

    def passage(self, index: int) -> Passage:
        piece = self.layout.pieces[index]
        passage = Passage(
            url=self.url,
            title=one_line(self.title, 200) or self.url,
            text=self.layout.text_of(piece),
            index=index,
            page=piece.page if self.is_paged else None,
            retrieved=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        if self.published:
            passage["published"] = self.published.isoformat()
        if headings := self.layout.sections[piece.section]:
            passage["headings"] = list(headings)
        if self.lines_kept:
            passage["lines"] = [piece.line, piece.line + self.text.count("\n", piece.start, piece.end)]
        if piece.page in self.ocr_pages:
            passage["ocr"] = True
        if self.code:
            passage["code"] = True
        if self.unread:
            passage["unread"] = list(self.unread)
        return passage


def cut_page(page: Page) -> CutPage:
    if isinstance(page, CutPage) and page.layout.text is page.text:
        return page
    text = clean(page.text).replace("\r\n", "\n")
    given: dict[str, Any] = {part.name: getattr(page, part.name) for part in fields(Page)} | {"text": text}
    return CutPage(**given, layout=lay_out(text, one_line(page.title), code=page.code))


def cut(page: Page) -> list[Passage]:
    whole = cut_page(page)
    return [whole.passage(index) for index in range(len(whole.layout.pieces))]


def dated_title(passage: Passage, limit: int) -> str:
    """Its date lets a model tell which of two sources is current."""
    return ", ".join(filter(None, (one_line(passage["title"], limit), passage.get("published"))))


def unread_parts(passages: Iterable[Passage]) -> list[str]:
    """What is missing from their documents."""
    return list(dict.fromkeys(f"{one['url']}: {part}" for one in passages for part in one.get("unread", ())))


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
