"""Markdown and plain text, which are kept as they were written."""

import re

from .document import ParsedFile, from_pages, tidy

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)\n\1(?:\n|$)", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title *[:=] *(.+)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*(?:#{1,6}[ \t]+(.+)|(.+)\n={3,}$)", re.MULTILINE)


def read_text(text: str) -> ParsedFile:
    return from_pages("", [text])


def read_markdown(text: str) -> ParsedFile:
    text = tidy(text)
    return from_pages(_title(text), [text])


def _title(text: str) -> str:
    front_matter = _FRONT_MATTER.match(text)
    if front_matter and (field := _TITLE_FIELD.search(front_matter[2])):
        return field[1].strip("\"'")
    heading = _OPENING_HEADING.match(text, front_matter.end() if front_matter else 0)
    return re.sub(r" #+$", "", heading[1] or heading[2]) if heading else ""
