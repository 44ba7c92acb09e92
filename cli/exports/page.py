"""One self-contained HTML page. Everything from a report or a source is escaped, and the page may load nothing."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markdown_it.token import Token
from markupsafe import Markup, escape

from ...evidence.citing import Claim
from .layout import MEANINGS, Layout, plain_text
from .links import link_to_quote, safe_link
from .tokens import label_of

_STEP_NAMES = {
    "run": "Opening the sources",
    "plan": "Round {round}: planning",
    "recall": "Rereading findings",
    "draft": "Writing the report",
    "citation": "Checking the citations",
}
_WITH_DIRECTION = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "blockquote")


def render(layout: Layout) -> bytes:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"dollars": dollars, "duration": duration, "say": layout.say}
    body, script = _Body(layout, environment.from_string(_asset("citation.html")).module), _asset("page.js")
    seconds = max((step["start"] + step["seconds"] for step in layout.timeline), default=0)
    page = environment.from_string(_asset("page.html")).render(
        page=layout,
        body=Markup("").join(body.blocks()),
        contents=body.contents,
        meanings=MEANINGS,
        seconds=seconds,
        steps=list(_steps(layout, seconds)),
        style=Markup(_asset("page.css") + _asset("citation.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else "{} min {} s".format(*divmod(round(seconds), 60))


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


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


class _Body:
    def __init__(self, layout: Layout, macros: Any) -> None:
        self._layout, self._macros, self._ids = layout, macros, count(1)
        self.contents: dict[str, str] = {}

    def blocks(self) -> Iterator[Markup]:
        tokens = self._layout.tokens
        for place, token in enumerate(tokens):
            match token.type:
                case "inline":
                    yield from self._inline(token.children or [])
                case "fence" | "code_block":
                    yield Markup('<pre dir="ltr"><code>{}</code></pre>\n').format(token.content)
                case "heading_open" if token.tag == "h2":
                    self.contents[anchor := f"section-{len(self.contents) + 1}"] = plain_text(tokens[place + 1])
                    yield Markup('<h2 dir="auto" id="{}">').format(anchor)
                case "table_open":
                    yield Markup('<div class="wide"><table>')
                case "table_close":
                    yield Markup("</table></div>\n")
                case _ if not token.hidden:
                    yield _tag(token) + ("\n" if token.nesting < 0 else "")
                case _:
                    pass

    def _inline(self, children: Sequence[Token]) -> Iterator[Markup]:
        for child in children:
            match child.type:
                case "text":
                    yield _words(child.content, child.meta["claim"])
                case "code_inline":
                    yield Markup("<code>{}</code>").format(child.content)
                case "softbreak":
                    yield Markup("\n")
                case "link_open":
                    link = safe_link(str(child.attrs["href"]))
                    yield Markup('<a href="{}" rel="noreferrer">').format(link) if link else Markup("<a>")
                case "cite":
                    yield self._cite(child.content, child.meta["claim"])
                case "flag":
                    note = self._layout.note_on(child.meta["claim"])
                    yield self._macros.flag(child.content, MEANINGS[child.content], note)
                case _:
                    yield _tag(child)

    def _cite(self, label: str, claim: Claim) -> Markup:
        cited = [citation for citation in claim["citations"] if label_of(citation) == label]
        if not cited:
            return Markup('<sup class="unlisted">[{}]</sup>').format(label)
        quotes = {one["quote"]: link_to_quote(one["url"], one["quote"]) for one in cited if one["quote"]}
        source = self._layout.sources[cited[0]["source"] - 1]
        return self._macros.cite(next(self._ids), label, source, quotes, claim)


def _words(text: str, claim: Claim | None) -> Markup:
    if not claim or claim["verdict"] == "supported":
        return escape(text)
    return Markup('<span class="claim {}">{}</span>').format(claim["verdict"], text)


def _tag(token: Token) -> Markup:
    """The parser made the tag and its attributes: a list's first number, or a column's alignment."""
    if token.nesting < 0:
        return Markup("</{}>").format(token.tag)
    attributes = {**token.attrs, **({"dir": "auto"} if token.tag in _WITH_DIRECTION else {})}
    return Markup("<{}{}>").format(
        token.tag, Markup("").join(Markup(' {}="{}"').format(*a) for a in attributes.items())
    )
