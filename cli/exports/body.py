"""A report's text as HTML, each claim with its marks and its card."""

from collections.abc import Sequence
from itertools import pairwise

from markdown_it.token import Token
from markupsafe import Markup

from ...evidence.citing import Claim
from .cards import Cards
from .layout import Layout
from .links import safe_link
from .markup import HtmlWriter
from .tokens import has_card, label_of, plain_text

_CELL_OF_PROSE = 40


class Body(HtmlWriter):
    """Marks and flags are written twice: as buttons for the screen, and as text for paper and for `verify`."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._card_ids: dict[int, str] = {}
        self.cards = Cards(layout.language, shows_passages=layout.shows_passages)
        self.contents: dict[str, str] = {}
        self.title = Markup("").join(map(self.run, layout.title_runs))
        self.text = self.blocks(self._with_attributes(layout.tokens))

    def _with_attributes(self, tokens: Sequence[Token]) -> list[Token]:
        """A section gets an anchor. A cell gets its column's name, to show when a narrow screen stacks the row."""
        tokens, headers, column = [token.copy(attrs=dict(token.attrs)) for token in tokens], list[str](), 0
        levels = sorted(token.tag for token in tokens if token.type == "heading_open")
        for token, inline in pairwise(tokens):
            match token.type:
                case "heading_open" if token.tag <= max(levels[0], "h2"):
                    token.attrs["id"] = anchor = f"section-{len(self.contents) + 1}"
                    self.contents[anchor] = plain_text(inline)
                case "table_open":
                    headers, column = [], 0
                case "th_open":
                    headers.append(plain_text(inline))
                case "td_open":
                    token.attrs["data-column"] = headers[column % len(headers)]
                    column += 1
                    if len(plain_text(inline)) > _CELL_OF_PROSE:
                        token.attrs["class"] = "prose"
                case _:
                    pass
        return tokens

    def run(self, token: Token) -> Markup:
        claim: Claim | None = token.meta.get("claim")
        match token.type:
            case "link_open":
                link = safe_link(str(token.attrs["href"]))
                return Markup('<a href="{}" rel="noreferrer">').format(link) if link else Markup("<a>")
            case "link_close":
                return Markup("</a>")
            case "cite" if claim:
                return self._mark(token.content, claim)
            case "flag" if claim:
                return self._flag(claim)
            case "text" | "code_inline" if claim and has_card(claim):
                words = Markup('<span class="claim {}" data-card="{}">{}</span>')
                return words.format(claim["verdict"], self._card(claim), super().run(token))
            case _:
                return super().run(token)

    def _card(self, claim: Claim) -> str:
        if id(claim) not in self._card_ids:
            sources = self._layout.sources
            self._card_ids[id(claim)] = self.cards.add(
                claim["text"],
                claim["verdict"],
                reason=self._layout.note_on(claim),
                original=str(claim.get("original") or ""),
                citations=[
                    {**one, "label": label_of(one), "title": source.title, "problem": source.problem}
                    for one in claim["citations"]
                    for source in [sources[one["source"] - 1]]
                ],
            )
        return self._card_ids[id(claim)]

    def _mark(self, label: str, claim: Claim) -> Markup:
        if not any(label_of(one) == label for one in claim["citations"]):
            return Markup('<sup class="unlisted">[{}]</sup>').format(label)
        link = self._layout.link_of(label, claim)
        return Markup('<span class="cite">{}<a class="on-paper"{}>[{}]</a></span>').format(
            self.cards.mark(self._card(claim), label), Markup(' href="{}"').format(link) if link else "", label
        )

    def _flag(self, claim: Claim) -> Markup:
        verdict = claim["verdict"]
        flag = Markup(
            '<span class="cite">{button}</span><span class="on-paper verdict-in-words {verdict}"> {words}</span>'
            '<span class="note {verdict}" data-note="{note}" aria-hidden="true"></span>'
        )
        return flag.format(
            button=self.cards.flag(self._card(claim), verdict),
            verdict=verdict,
            words=self._layout.flag_of(claim),
            note=self._layout.note_on(claim),
        )
