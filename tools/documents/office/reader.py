"""Word processors' files, slides and ODS and XLSB spreadsheets, read by anydoc."""

import re
from dataclasses import replace

import anydoc

from ..document import Encrypted, ParsedFile, Unreadable, from_pages
from .margins import Margin, labelled, package_margins
from .markdown import MarkdownWriter
from .old_margins import round_doc, round_rtf
from .old_slides import OldSlides
from .old_word import repaired_doc, repaired_rtf
from .package import Package, open_package, unless_damaged
from .pictures import unread_drawings, unread_old_drawings
from .repairs import HAS_PICTURE, NEW_SLIDE, repaired_docx, repaired_open_document, repaired_pptx
from .tracked import LEFT_OUT, NOTICE, old_word_has_changes, package_has_changes
from .unrounding import hidden_sheets, repaired_xlsb

_OLD_WORD = ("doc", "rtf")
_SLIDE_START = re.compile(f"(?:#+ )?{NEW_SLIDE}")
_SLIDE_COMMENT = re.compile(r"<(?:p|p188):cm |<officeooo:annotation[ >]")


def read_office(data: bytes, kind: anydoc.Format) -> ParsedFile:
    """To anydoc, XLSB is of the kind "xlsx"."""
    name = "XLSB" if kind == "xlsx" else kind.upper()
    title, margins, unread, is_tracked = "", list[Margin](), list[str](), False
    marks: dict[int, str] = {}
    if kind not in (*_OLD_WORD, "ppt"):
        with open_package(data, name) as package:
            title, margins = package.title(), list(package_margins(package))
            unread += unread_drawings(package)
            parts = (name for name in package.names if name.startswith(("ppt/comments/", "content.xml")))
            unread += _comments(sum(len(_SLIDE_COMMENT.findall(package.text(name))) for name in parts))
            is_tracked = package_has_changes(package)
            unread += (f"sheet {sheet} is hidden" for sheet in hidden_sheets(package) if kind in ("xlsx", "ods"))
            data = _repaired(package, kind, unread)
    with unless_damaged(name):
        if kind in _OLD_WORD:
            is_tracked = old_word_has_changes(data, kind)
            data, marks = repaired_doc(data) if kind == "doc" else (repaired_rtf(data), marks)
        if slides := OldSlides(data) if kind == "ppt" else None:
            data, margins, unread = (
                slides.data,
                slides.margins,
                [*unread_old_drawings(data), *_comments(slides.comments)],
            )
            unread += [f"charts and other embedded objects: {slides.objects}"] if slides.objects else []
            unread += [] if slides.is_whole else ["some raised or struck-out text is shown as plain: save it as PPTX"]
        text = slides.restored(_text(data, kind)) if slides else _text(data, kind)
        if kind in _OLD_WORD:
            margins, unread = round_doc(data) if kind == "doc" else round_rtf(data, lambda part: _text(part, kind))
        text = "\n\n".join([text, *labelled(margins)])
        text = text.translate(marks) if marks else text
    if is_tracked:
        text, unread = f"{NOTICE}\n\n{text}", [LEFT_OUT, *unread]
    pages = _SLIDE_START.split(text)[1:] or [text]
    unread += [f"slide {number} is a picture" for number, page in enumerate(pages, 1) if page.strip() == HAS_PICTURE]
    return replace(
        from_pages(title, (page.removeprefix(HAS_PICTURE) for page in pages)), unread=tuple(dict.fromkeys(unread))
    )


def _text(data: bytes, kind: anydoc.Format) -> str:
    try:
        # Unlike its functions that give Markdown, this one has no way to send a file to a hosted service.
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError as error:
        raise Encrypted from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"too large: {error}") from error
    return MarkdownWriter(
        document, is_spreadsheet=kind in ("xlsx", "ods"), struck_means_raised=kind in _OLD_WORD
    ).text()


def _comments(count: int) -> list[str]:
    return [f"comments: {count}"] if count else []


def _repaired(package: Package, kind: anydoc.Format, unread: list[str]) -> bytes:
    """What a repair leaves out, it adds to `unread`."""
    if kind in ("docx", "pptx"):
        return repaired_docx(package) if kind == "docx" else repaired_pptx(package)
    return repaired_xlsb(package, unread) if kind == "xlsx" else repaired_open_document(package, unread)
