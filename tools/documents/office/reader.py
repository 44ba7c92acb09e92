"""Word processors' files, slides and ODS and XLSB spreadsheets, read by anydoc."""

import re
from collections.abc import Iterator
from dataclasses import replace

import anydoc

from ..document import ParsedFile, Unreadable, from_pages, one_line
from .markdown import MarkdownWriter
from .old_slides import OldSlides
from .old_word import repaired_doc, repaired_rtf, unread_in_doc, unread_in_rtf
from .package import Package, open_package, unless_damaged
from .pictures import unread_drawings, unread_old_drawings
from .repairs import HAS_PICTURE, NEW_SLIDE, repaired_docx, repaired_open_document, repaired_pptx
from .tracked import LEFT_OUT, NOTICE, old_word_has_changes, package_has_changes
from .unrounding import hidden_sheets, repaired_xlsb

_OLD_WORD = {"doc": (repaired_doc, unread_in_doc), "rtf": (repaired_rtf, unread_in_rtf)}
_SLIDE_START = re.compile(f"(?:#+ )?{NEW_SLIDE}")
_MARGINS = {"word/header": "Page header", "word/footer": "Page footer"}


def read_office(data: bytes, kind: anydoc.Format) -> ParsedFile:
    """To anydoc, XLSB is of the kind "xlsx"."""
    name = "XLSB" if kind == "xlsx" else kind.upper()
    title, margins, unread, is_tracked = "", list[str](), list[str](), False
    if kind not in (*_OLD_WORD, "ppt"):
        with open_package(data, name) as package:
            title, margins = package.title(), list(dict.fromkeys(_margins(package)))
            unread += unread_drawings(package)
            is_tracked = package_has_changes(package)
            unread += (f"sheet {sheet} is hidden" for sheet in hidden_sheets(package) if kind in ("xlsx", "ods"))
            data = _repaired(package, kind, unread)
    with unless_damaged(name):
        if kind in _OLD_WORD:
            repaired, unread_in = _OLD_WORD[kind]
            data, unread, is_tracked = repaired(data), unread_in(data), old_word_has_changes(data, kind)
        if slides := OldSlides(data) if kind == "ppt" else None:
            data, unread = slides.data, unread_old_drawings(data)
            unread += [] if slides.is_whole else ["some raised or lowered text is set on the line: save it as PPTX"]
        try:
            # Unlike its functions that give Markdown, this one has no way to send a file to a hosted service.
            document = anydoc.to_document(data, kind)
        except anydoc.EncryptedError as error:
            raise Unreadable("encrypted: save a copy without the password") from error
        except anydoc.ResourceLimitError as error:
            raise Unreadable(f"too large: {error}") from error
        writer = MarkdownWriter(document, is_spreadsheet=kind in ("xlsx", "ods"), struck_means_raised=kind in _OLD_WORD)
        text = "\n\n".join([slides.restored(writer.text()) if slides else writer.text(), *margins])
    if is_tracked:
        text, unread = f"{NOTICE}\n\n{text}", [LEFT_OUT, *unread]
    pages = _SLIDE_START.split(text)[1:] or [text]
    unread += [f"slide {number} is a picture" for number, page in enumerate(pages, 1) if page.strip() == HAS_PICTURE]
    return replace(
        from_pages(title, (page.removeprefix(HAS_PICTURE) for page in pages)), unread=tuple(dict.fromkeys(unread))
    )


def _repaired(package: Package, kind: anydoc.Format, unread: list[str]) -> bytes:
    """What a repair leaves out, it adds to `unread`."""
    if kind in ("docx", "pptx"):
        return repaired_docx(package) if kind == "docx" else repaired_pptx(package)
    return repaired_xlsb(package, unread) if kind == "xlsx" else repaired_open_document(package, unread)


def _margins(package: Package) -> Iterator[str]:
    """A Word file's page headers, footers and comments, which anydoc passes over."""
    for name in sorted(package.names):
        if label := _MARGINS.get(name.removesuffix(".xml").rstrip("0123456789")):
            parts = [(label, package.part(name))]
        elif name == "word/comments.xml":
            parts = [("Comment", comment) for comment in package.part(name)]
        else:
            continue
        for label, part in parts:
            paragraphs = ("".join(text.text or "" for text in each.iterfind(".//r/t")) for each in part.iter("p"))
            if any(map(str.isalpha, text := one_line(" ".join(dict.fromkeys(paragraphs))))):
                yield f"{label}: {text}"
