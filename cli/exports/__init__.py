"""Writing a report to a file: `export(output, "report.html")`, which is also what `-o` does."""

import argparse
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from os import W_OK, PathLike, access
from pathlib import Path
from typing import Any

from ...runtime.errors import UsageError
from ..flags import as_json

FORMATS = (".md", ".json", ".html", ".docx", ".pdf")
TABLE_FORMATS = (".csv", ".xlsx", ".jsonl", ".json", ".md", ".html")
_RENDERERS = {".html": "page", ".docx": "word", ".pdf": "pdf"}
_FOR_PROGRAMS = (".json", ".jsonl")
# The module that a format needs, and the extra that brings it.
_EXTRAS = {".docx": ("docx", "docx"), ".pdf": ("playwright", "pdf"), ".xlsx": ("openpyxl", "documents")}
ALL_FORMATS = tuple(dict.fromkeys((*FORMATS, *TABLE_FORMATS)))


def formats_of(graph: str) -> Sequence[str]:
    return TABLE_FORMATS if graph == "table" else FORMATS


def add_output_flag(parser: argparse.ArgumentParser, formats: Sequence[str] = FORMATS) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=f"Write the result to a file: {', '.join(formats)}."
    )
    if ".docx" in formats:
        parser.add_argument(
            "--passages", action="store_true", help="In a .html report, also give the passage around each quote."
        )


def check_destination(path: Path | None, formats: Sequence[str] = FORMATS) -> None:
    """Called before the run, so that a slip of the hand costs nothing."""
    if path is None:
        return
    suffix = path.suffix.lower()
    if suffix not in formats:
        raise UsageError(f"Cannot write {path.name}. End the name with one of {', '.join(formats)}.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}. Create it, or give -o another path.")
    if path.is_dir() or not access(path if path.exists() else path.parent, W_OK):
        raise UsageError(f"Cannot write to {path}. Give -o another path.")
    if suffix in _EXTRAS and not find_spec(_EXTRAS[suffix][0]):
        raise UsageError(f"Writing {suffix} needs an extra: pip install 'fanfold[{_EXTRAS[suffix][1]}]'.")
    if suffix == ".pdf":
        from .pdf import find_chromium

        find_chromium()


def export(
    output: Mapping[str, Any], path: str | PathLike[str], *, title: str | None = None, passages: bool = False
) -> None:
    """`output` is that of research, table, verify or the citation step. The name's ending picks the format.

    With `passages`, a page holds the text around each quote too, which whoever is given the page can then read.
    """
    from .local_paths import with_relative_paths

    check_destination(path := Path(path), TABLE_FORMATS if "rows" in output else FORMATS)
    if path.suffix.lower() not in _FOR_PROGRAMS:
        output = with_relative_paths(output, path.parent)
    path.write_bytes(_render(output, path.suffix.lower(), title, passages))


def _render(output: Mapping[str, Any], suffix: str, title: str | None, passages: bool) -> bytes:
    from .local_paths import as_relative_links

    if "rows" in output and suffix != ".json":
        from .table import render

        return render({**output, "title": title or output["title"]}, suffix)
    if suffix in _RENDERERS:
        from .layout import lay_out

        return import_module(f".{_RENDERERS[suffix]}", __package__).render(lay_out(output, title, passages))
    text = as_relative_links(output["report"]) if suffix == ".md" else as_json(output)
    return text.encode(errors="replace")
