"""A table as one self-contained HTML page. Its columns sort, and each cell opens the card with its quote."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from ...evidence.verdicts import FLAGGED
from ...nodes.table.cells import as_text
from ...nodes.table.markdown import label, needs_names, note_on
from ...nodes.table.state import Cell
from .cards import Cards
from .markup import asset, head, templates
from .table import where_in
from .verdicts import MEANINGS


class _Shown(NamedTuple):
    """An empty cell has its verdict as `absence`. `number` is what it sorts by, if it has one."""

    text: str
    number: float | None
    verdict: str
    absence: str
    reason: str
    card: str | None
    button: Markup


def render(output: Mapping[str, Any]) -> bytes:
    language, rows, cards = output["language"], output["rows"], Cards(output["language"])

    def shown(name: str, cell: Cell) -> _Shown:
        value, verdict, reason, card, button = cell["value"], cell["verdict"], cell.get("reason", ""), None, Markup()
        if verdict in MEANINGS:
            citations = [{**cell, "where": where_in(cell["url"])}] if cell["url"] else []
            card = cards.add(f"{name} {as_text(value)}", verdict, reason=reason, citations=citations)
            button = cards.flag(card, verdict) if verdict in FLAGGED else cards.mark(card, "❝")
        absence = label(verdict, language) if value is None and verdict != "given" else ""
        return _Shown(
            as_text(value), value if type(value) in (int, float) else None, verdict, absence, reason, card, button
        )

    lines = [
        {
            **row,
            "cells": [shown(name, row["cells"][name]) for name in output["columns"]],
            "note": note_on(row, language),
            "condition": shown("", row["condition"]) if "condition" in row else None,
        }
        for row in rows
    ]
    counts = Counter(cell["verdict"] for row in rows for cell in row["cells"].values() if cell["verdict"] != "given")
    script = asset("card.js") + asset("table.js")
    page = (
        templates(language)
        .from_string(asset("table.html"))
        .render(
            output=output,
            named=needs_names(rows),
            kept=[line for line in lines if line["status"] != "excluded"],
            excluded=[line for line in lines if line["status"] == "excluded"],
            counts=[(verdict, label(verdict, language), count) for verdict, count in counts.most_common()],
            cards=cards.html(),
            head=head(output["title"], asset("theme.css") + asset("card.css") + asset("table.css"), script),
            script=Markup(script),
        )
    )
    return page.encode(errors="replace")
