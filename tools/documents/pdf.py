"""PDF: the text layer, page by page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from ...runtime.text import raised
from .document import MissingExtra, ParsedFile, Unreadable, from_pages
from .limits import MAX_PAGES, check_characters
from .reflow import Line, reflow

# PDFium may not be entered by two threads, even for different documents.
_PDFIUM_LOCK = threading.Lock()
_PLACEHOLDER_TITLE = re.compile(r"untitled.{0,12}|\(anonymous\)|PowerPoint Presentation", re.IGNORECASE)
_LINE_END = "\r\n"
_ATTACHED_DIGITS = re.compile(r"(?<=\S)[-−]?\d+")


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_raised_from(self, base: "_Box") -> bool:
        return self.height < 0.85 * base.height and 0.25 * base.height < self.bottom - base.bottom < base.height


def read_pdf(data: bytes) -> ParsedFile:
    try:
        import pypdfium2
    except ImportError as error:
        raise MissingExtra("PDF") from error

    with _PDFIUM_LOCK:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise Unreadable(f"too large: {len(pdf):,} pages, and the limit is {MAX_PAGES:,}")
                document = from_pages(_title(pdf), _pages(pdf))
        except pypdfium2.PdfiumError as error:
            if "password" in str(error) or "security" in str(error):
                raise Unreadable("encrypted: save a copy without the password") from error
            raise Unreadable("damaged, or not in the PDF format") from error
    # A scanner may stamp each page with its number, so digits alone do not count as text.
    if not any(map(str.isalpha, document.text)):
        raise Unreadable("scanned, or without a text layer: run it through OCR first")
    return document


def _title(pdf: Any) -> str:
    try:
        title: str = pdf.get_metadata_value("Title")
    except UnicodeDecodeError:
        return ""
    return "" if _PLACEHOLDER_TITLE.fullmatch(title) else title


def _pages(pdf: Any) -> Iterator[str]:
    characters = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            text = reflow(list(_lines(layer)))
        characters += len(text)
        check_characters(characters)
        yield text


def _lines(layer: Any) -> Iterator[Line]:
    last_character = layer.count_chars() - 1

    def box(position: int) -> _Box:
        return _Box(*layer.get_charbox(min(position, last_character), loose=True))

    def with_exponent(digits: re.Match[str]) -> str:
        before = box(digits.start() - 1)
        if not box(digits.end() - 1).is_raised_from(before):
            return digits[0]
        split = next(at for at in range(*digits.span()) if box(at).is_raised_from(before)) - digits.start()
        return digits[0][:split] + raised(digits[0][split:])

    start = 0
    for text in _ATTACHED_DIGITS.sub(with_exponent, layer.get_text_range()).split(_LINE_END):
        if text.strip():
            first, last = box(start), box(start + len(text.rstrip()) - 1)
            yield Line(text.strip(), first.left, last.right, first.top, last.bottom, first.height)
        start += len(text) + len(_LINE_END)
