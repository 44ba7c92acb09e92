"""Markdown, other prose and source code, which are kept line for line. Notebooks become Markdown."""

import binascii
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .document import ParsedFile, Unreadable, fenced, from_pages, one_line, tidy_lines
from .pictures import stored_picture, unread_pictures
from .webpage import whole_page_text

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
        shown: list[dict[str, Any]] = [
            one for cell in cells for one in (*cell.get("attachments", {}).values(), *_outputs(cell))
        ]
        unread = unread_pictures(stored_picture(picture) for one in shown if (picture := _picture(one)))
        if charts := sum(
            any("plotly" in kind or "vega" in kind for kind in one) and not _picture(one) for one in shown
        ):
            unread.append(f"charts: {charts}")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("damaged, or not a Jupyter notebook") from error
    return replace(from_pages(_title(markdown), [markdown]), unread=tuple(unread))


def _outputs(cell: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (output.get("data", {}) for output in cell.get("outputs", []))


def _picture(forms: dict[str, Any]) -> bytes:
    """An output has several forms, by their media types."""
    for kind in (kind for kind in forms if kind.startswith("image/")):
        content = "".join(forms[kind]).encode()
        with suppress(binascii.Error):
            return content if "svg" in kind else binascii.a2b_base64(content)
    return b""


def _cell_blocks(cell: dict[str, Any], language: str) -> Iterator[str]:
    source = "".join(cell.get("source") or cell.get("input") or "")
    yield fenced(source, language) if cell["cell_type"] == "code" else source
    for output in cell.get("outputs", []):
        forms = output.get("data", {})
        plain = "".join(output.get("text") or forms.get("text/plain", ""))
        # Such as <IPython.core.display.HTML object>, which says nothing of what was shown.
        is_a_name = not plain or (plain.startswith("<") and plain.endswith(">"))
        if "ename" in output:
            yield fenced(f"{output['ename']}: {output.get('evalue', '')}", "output")
        elif markdown := forms.get("text/markdown") or (is_a_name and forms.get("text/latex")):
            yield "".join(markdown)
        elif is_a_name and "text/html" in forms:
            yield whole_page_text("".join(forms["text/html"]), "")
        else:
            yield fenced(plain, "output")
