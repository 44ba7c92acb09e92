"""Office, OpenDocument, RTF and EPUB files."""

from .ebook import read_epub
from .old_workbook import read_xls
from .reader import read_office
from .workbook import open_workbook, read_xlsx

__all__ = ["open_workbook", "read_epub", "read_office", "read_xls", "read_xlsx"]
