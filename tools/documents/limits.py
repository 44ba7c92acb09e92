"""Sizes beyond which a document or a folder is refused."""

from .document import Unreadable

MEGABYTE = 1_000_000

MAX_FILES = 200_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_TEXT_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_TEXT_CHARACTERS = 100_000_000
MAX_PAGES = 20_000
MAX_OCR_PAGES = 500
# Of a PDF that was fetched or attached, for which a run is waiting.
MAX_FETCHED_OCR_PAGES = 5
MAX_HTML_DEPTH = 2000
MAX_CELLS = 20_000_000


def check_bytes(size: int, limit: int, measured: str = "") -> None:
    if size > limit:
        raise Unreadable(f"too large: {size / MEGABYTE:,.1f} MB{measured}, and the limit is {limit // MEGABYTE} MB")


def check_characters(count: int) -> None:
    if count > MAX_TEXT_CHARACTERS:
        raise Unreadable(f"too large: its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters")
