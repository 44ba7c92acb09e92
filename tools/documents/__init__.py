"""Users' documents as text, and a full-text index over a folder of them."""

from .credentials import Withheld
from .document import ParsedFile, Unreadable
from .encoding import decode
from .index import FolderIndex
from .listing import list_files
from .parse import parse_document, parse_file

__all__ = [
    "FolderIndex",
    "ParsedFile",
    "Unreadable",
    "Withheld",
    "decode",
    "list_files",
    "parse_document",
    "parse_file",
]
