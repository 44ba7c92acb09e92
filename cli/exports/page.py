"""One self-contained HTML page. Everything from a report or a source is escaped, and the page may load nothing."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from ...evidence.verdicts import FLAGGED
from .body import Body
from .excerpts import quote_html
from .layout import Layout
from .markup import asset, head, templates
from .verdicts import MEANINGS

_STEP_NAMES = {
    "run": "Opening the sources",
    "plan": "Round {round}: planning",
    "recall": "Rereading findings",
    "draft": "Writing the report",
    "citation": "Checking the citations",
}


def render(layout: Layout) -> bytes:
    environment = templates(layout.language)
    environment.filters |= {"dollars": dollars, "duration": duration}
    script = asset("card.js") + asset("page.js")
    seconds = max((step["start"] + step["seconds"] for step in layout.timeline), default=0)
    page = environment.from_string(asset("page.html")).render(
        page=layout,
        body=Body(layout),
        meanings=MEANINGS,
        quote_html=quote_html,
        flagged=FLAGGED,
        seconds=seconds,
        steps=list(_steps(layout, seconds)),
        head=head(layout.title, asset("theme.css") + asset("page.css") + asset("card.css"), script),
        script=Markup(script),
    )
    return page.encode(errors="replace")


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else "{} min {} s".format(*divmod(round(seconds), 60))


def _steps(layout: Layout, seconds: float) -> Iterator[dict[str, Any]]:
    for step in layout.timeline:
        if step["step"] == "run" and step["seconds"] < 0.1:
            continue
        name = _STEP_NAMES.get(step["step"])
        yield {
            "name": layout.say(name, round=step["round"]) if name else step["label"] or step["step"].capitalize(),
            "worker": step["step"] in ("subagent", "section", "read"),
            "seconds": step["seconds"],
            "left": 100 * step["start"] / (seconds or 1),
            "width": 100 * step["seconds"] / (seconds or 1),
        }
