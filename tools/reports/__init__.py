"""A report in DOCX, ODT, PDF or HTML as Markdown, with all that cites: links, notes and raised numbers.

The readers of sources drop those, and whatever looks like a page's furniture. Here, what is dropped goes unchecked.
"""

import re
from math import inf
from pathlib import PurePath

from ..documents import Unreadable, decode
from ..documents.icons import unread_icons
from ..documents.limits import MAX_TEXT_CHARACTERS
from ..documents.parse import html_text
from ..documents.pictures import Picture, unread_pictures
from .blocks import Missed, to_markdown
from .office import office_blocks
from .own_exports import without_apparatus
from .pdf import pdf_blocks
from .webpage import html_blocks

__all__ = ["Missed", "report_text"]

_NOT_READ = (".doc", ".rtf", ".pages", ".epub", ".pptx", ".xlsx", ".json")
_MARKDOWN_PICTURE = re.compile(r"!\[[^\[\]]*+\]\(([^()]++)\)")
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.IGNORECASE)


def report_text(
    data: bytes, name: str, most_characters: int = MAX_TEXT_CHARACTERS, missed: Missed | None = None
) -> str:
    """The format is told by the first bytes or the name. Anything else is taken for Markdown.

    What is not in the text is noted in `missed`.
    """
    missed = missed or Missed()
    suffix = PurePath(name).suffix.lower()
    if suffix in _NOT_READ:
        raise Unreadable(f"a {suffix} file: save the report as DOCX, PDF, HTML or Markdown")
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        blocks = pdf_blocks(data, most_characters, missed)
    elif data.startswith(b"PK\3\4") or suffix in (".docx", ".docm", ".odt"):
        blocks = office_blocks(data, "odt" if suffix == ".odt" else "docx", missed)
    elif _HTML_START.match(data) or suffix in (".html", ".htm", ".xhtml"):
        blocks = html_blocks(html_text(data), missed)
    else:
        text = decode(data)[0]
        missed.parts += unread_pictures(Picture(inf, inf, address) for address in _MARKDOWN_PICTURE.findall(text))
        return text
    text = to_markdown(without_apparatus(blocks))
    missed.parts += unread_icons(text)
    return text
