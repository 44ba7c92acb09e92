"""PDF: the text layer, page by page."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .document import Document, MissingExtra, Unreadable, from_pages
from .limits import MAX_PAGES, check_characters
from .reflow import Line, reflow

# PDFium may not be entered by two threads, even for different documents.
_PDFIUM_LOCK = threading.Lock()
_LINE_END = "\r\n"


def read_pdf(data: bytes) -> Document:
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
            raise Unreadable("damaged, or not a PDF file") from error
    # A scanner may stamp each page with its number, so digits alone do not count as text.
    if not any(map(str.isalpha, document.text)):
        raise Unreadable("scanned, or without a text layer: run it through OCR first")
    return document


def _title(pdf: Any) -> str:
    try:
        return pdf.get_metadata_value("Title")
    except UnicodeDecodeError:
        return ""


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
    start = 0
    for text in layer.get_text_range().split(_LINE_END):
        if text.strip():
            left, bottom, _, top = layer.get_charbox(min(start, last_character), loose=True)
            end = min(start + len(text.rstrip()) - 1, last_character)
            _, end_bottom, right, _ = layer.get_charbox(end, loose=True)
            yield Line(text.strip(), left, right, top, end_bottom, height=top - bottom)
        start += len(text) + len(_LINE_END)
