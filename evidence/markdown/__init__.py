"""Read and edit Markdown reports by offset, so that whatever is not edited stays byte for byte."""

from .citations import CitedClaim, dead_ends, read_citations
from .claims import ClaimKind, ClaimSpan, split_claims
from .escape import escape_text
from .fragments import without_syntax
from .links import strip_links
from .marks import Mark, find_marks
from .references import without_reference_list
from .unmarking import Unmarker, without_marks

__all__ = [
    "CitedClaim",
    "ClaimKind",
    "ClaimSpan",
    "Mark",
    "Unmarker",
    "dead_ends",
    "escape_text",
    "find_marks",
    "read_citations",
    "split_claims",
    "strip_links",
    "without_marks",
    "without_reference_list",
    "without_syntax",
]
