"""A parsed file as evidence."""

from ...evidence.passages import Page
from .document import ParsedFile


def as_page(url: str, document: ParsedFile) -> Page:
    """Only a local file is cited by lines, since a web address cannot lead to them."""
    by_lines = document.lines_kept and url.startswith("file:")
    return Page(
        url, document.title, document.text, lines_kept=by_lines, code=document.code, ocr_pages=document.ocr_pages
    )
