"""A table's output as Markdown: the values, each linked to its source, and then what the reader must know."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ...evidence.markdown import escape_text
from ...evidence.verdicts import FLAGGED
from ...runtime.language import translate
from ...runtime.text import paragraphs
from ..phrases import say, section
from ..steps import Note
from .cells import as_text
from .state import Cell, Row

LINKED_SCHEMES = ("http://", "https://", "file://", "file:.")


def as_markdown(output: Mapping[str, Any]) -> str:
    language, rows = output["language"], output["rows"]
    named = needs_names(rows)
    headers = [*([translate("Row", language)] if named else []), *output["columns"]]
    lines = [_line(map(escape_text, headers)), _line("---" for _ in headers)]
    for row in (row for row in rows if row["status"] != "excluded"):
        cells = (_shown(row["cells"][name], language) for name in output["columns"])
        lines.append(_line([*([escape_text(row["row"])] if named else []), *cells]))
    excluded = [
        f"- {escape_text(row['row'])}: {_shown(row['condition'], language)}"
        for row in rows
        if row["status"] == "excluded"
    ]
    gaps = [f"- {escape_text(gap)}" for gap in (*output["gaps"], *_reasons(rows, language))]
    left_out = section("excluded", "\n".join(excluded), language)
    unjudged = sum(cell["verdict"] == "matched" for row in rows for cell in row["cells"].values())
    notice = say(Note(kind="cells_matched", detail=str(unjudged)), language) if unjudged else ""
    return paragraphs("\n".join(lines), notice, left_out, section("gaps", "\n".join(gaps), language)) + "\n"


def label(verdict: str, language: str) -> str:
    """A cell's verdict or a row's status, as the reader sees it."""
    return translate(verdict.replace("_", " "), language)


def needs_names(rows: Sequence[Row]) -> bool:
    """The user's own rows have their names in one of their own columns."""
    return not (
        rows
        and any(
            cell["verdict"] == "given" and as_text(cell["value"]) == rows[0]["row"]
            for cell in rows[0]["cells"].values()
        )
    )


def note_on(row: Row, language: str) -> str:
    """Why a row is not simply filled. Empty if it is."""
    if row["status"] == "excluded":
        return row["reason"]
    if row["status"] != "filled":
        return f"{label(row['status'], language)}: {row['reason']}"
    return row["reason"] and say(Note(kind="may_be_excluded", detail=row["reason"]), language)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _shown(cell: Cell, language: str) -> str:
    if cell["value"] is None:
        return "" if cell["verdict"] == "given" else f"*{label(cell['verdict'], language)}*"
    text = escape_text(as_text(cell["value"]))
    if cell["url"].startswith(LINKED_SCHEMES):
        text = f"[{text}]({quote(cell['url'], safe=':/?#@!$&*+,;=%~')})"
    return f"{text} ⚠ *{label(cell['verdict'], language)}*" if cell["verdict"] in FLAGGED else text


def _reasons(rows: Sequence[Row], language: str) -> Iterator[str]:
    """Rows that share a cause, as after a budget has run out, have it told once."""
    told: set[str] = set()
    for row in (row for row in rows if row["status"] != "excluded"):
        if (note := note_on(row, language)) and note not in told:
            told.add(note)
            yield f"{row['row']}: {note}"
        for name, cell in row["cells"].items() if row["status"] == "filled" else ():
            if cell["verdict"] in (*FLAGGED, "failed") and (reason := cell.get("reason")):
                yield f"{row['row']}, {name}: {reason}"
