"""A table's output as a file. Text that begins like a formula stays text in all of them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from ...nodes.table.cells import as_text
from ...nodes.table.markdown import as_markdown, needs_names
from .links import address_of
from .local_paths import as_relative_links

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*%?")
_PLACE = re.compile(r"#(?:page=(\d+)|L(\d+)(?:-L(\d+))?)$")
_EVIDENCE = {"verdict": "verdict", "quote": "quote", "url": "source", "reason": "reason"}


def render(output: Mapping[str, Any], suffix: str) -> bytes:
    if suffix in (".xlsx", ".html"):
        return import_module(".table_workbook" if suffix == ".xlsx" else ".table_page", __package__).render(output)
    if suffix == ".jsonl":
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in output["rows"])
    else:
        text = as_relative_links(as_markdown(output)) if suffix == ".md" else _as_csv(output)
    return text.encode(errors="replace")


def filled_columns(output: Mapping[str, Any]) -> list[str]:
    """All but the user's own, which have no evidence."""
    rows = output["rows"]
    return [name for name in output["columns"] if any(row["cells"][name]["verdict"] != "given" for row in rows)]


def where_in(url: str) -> str:
    """The page or lines that a cell's link ends in, such as "p. 4" or "lines 10-42"."""
    if not (place := _PLACE.search(url)):
        return ""
    return f"p. {place[1]}" if place[1] else f"lines {place[2]}-{place[3]}" if place[3] else f"line {place[2]}"


def _as_csv(output: Mapping[str, Any]) -> str:
    """The byte order mark tells Excel that it is UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(text) for text in line] for line in _lines(output))
    return "\ufeff" + file.getvalue()


def _lines(output: Mapping[str, Any]) -> Iterator[list[str]]:
    """The values come first, so that the evidence is out of the way until it is wanted."""
    columns, filled, named = output["columns"], filled_columns(output), needs_names(output["rows"])
    added = ["row status", "row reason", *(f"{name} {part}" for name in filled for part in _EVIDENCE.values())]
    first, *rest = (f"{name} (fanfold)" if name in columns else name for name in ("row", *added))
    yield [*([first] if named else []), *columns, *rest]
    for row in output["rows"]:
        values = (as_text(row["cells"][name]["value"]) for name in columns)
        cells = ({**row["cells"][name], "url": address_of(row["cells"][name]["url"])} for name in filled)
        evidence = (cell.get(part, "") for cell in cells for part in _EVIDENCE)
        yield [*([row["row"]] if named else []), *values, row["status"], row["reason"], *evidence]


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
