"""Markdown, other prose and source code, which are kept line for line. Notebooks become Markdown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .document import ParsedFile, Unreadable, fenced, from_pages, one_line, tidy_lines

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)\n\1(?:\n|$)", re.DOTALL)
_TITLE_FIELD = re.compile(r"^(?:#\+)?title *+[:=] *+(.+)", re.MULTILINE | re.IGNORECASE)
_OPENING_HEADING = re.compile(r"\s*+(?:#{1,6}[ \t]++(.+)|(?:[=#*]{3,}+\n)?(.+)\n[=#*]{3,}+$)", re.MULTILINE)
# As at the top of a mail, or of a standard.
_OPENING_FIELDS = re.compile(r"(?:(?:#\+)?[\w-]++:.*+\n(?:[ \t].*+\n)*+)++")
_TARGETS_AND_COMMENTS = re.compile(r"(?:(?:\.\. .*+|[ \t].*+|)\n)*+")
_ASCIIDOC_HEADING = re.compile(r"^={1,6}(?= \S)", re.MULTILINE)
_ORG_HEADING = re.compile(r"^\*{1,6}(?= \S)", re.MULTILINE)
_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-9]|202[89])[0-9a-fA-F]{4})++")


def read_text(text: str) -> ParsedFile:
    return ParsedFile("", tidy_lines(text), lines_kept=True)


def read_code(text: str) -> ParsedFile:
    return ParsedFile("", tidy_lines(text), lines_kept=True, code=True)


def read_json(text: str) -> ParsedFile:
    r"""Letters are given as themselves, since nobody searches for Troms\u00f8."""
    return read_code(_ESCAPES.sub(lambda found: found[0] if found[0] == "\\\\" else json.loads(f'"{found[0]}"'), text))


def read_markup(text: str) -> ParsedFile:
    """Markdown or reStructuredText."""
    text = tidy_lines(text)
    return ParsedFile(one_line(_title(text)), text, lines_kept=True)


def read_asciidoc(text: str) -> ParsedFile:
    return read_markup(_ASCIIDOC_HEADING.sub(_as_hashes, text))


def read_org(text: str) -> ParsedFile:
    return read_markup(_ORG_HEADING.sub(_as_hashes, text))


def _as_hashes(marks: re.Match[str]) -> str:
    return "#" * len(marks[0])


def _title(text: str) -> str:
    fields = _FRONT_MATTER.match(text) or _OPENING_FIELDS.match(text)
    if fields and (field := _TITLE_FIELD.search(fields[0])):
        return field[1].strip("\"'")
    preamble = _TARGETS_AND_COMMENTS.match(text, fields.end() if fields else 0)
    heading = _OPENING_HEADING.match(text, preamble.end() if preamble else 0)
    return re.sub(r" #++$", "", heading[1] or heading[2]) if heading else ""


def read_notebook(text: str) -> ParsedFile:
    try:
        notebook = json.loads(text)
        language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        markdown = "\n\n".join(block for cell in cells for block in _cell_blocks(cell, language))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("damaged, or not a Jupyter notebook") from error
    return from_pages(_title(markdown), [markdown])


def _cell_blocks(cell: dict[str, Any], language: str) -> Iterator[str]:
    source = "".join(cell.get("source") or cell.get("input") or "")
    yield fenced(source, language) if cell["cell_type"] == "code" else source
    for output in cell.get("outputs", []):
        if "ename" in output:
            yield fenced(f"{output['ename']}: {output.get('evalue', '')}", "output")
        elif markdown := output.get("data", {}).get("text/markdown"):
            yield "".join(markdown)
        else:
            yield fenced("".join(output.get("text") or output.get("data", {}).get("text/plain", "")), "output")
