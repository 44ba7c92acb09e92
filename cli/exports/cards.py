"""The card that shows why a claim got its verdict. `card.html`, `card.css` and `card.js` need only `theme.css`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from markupsafe import Markup

from .excerpts import passage_html, quote_html
from .links import link_to_quote, place_of, safe_link
from .markup import asset, templates
from .verdicts import MEANINGS


@dataclass(frozen=True)
class Evidence:
    """What one passage of one source says on a claim."""

    label: str
    title: str
    place: str
    link: str | None
    problem: str | None
    quotes: list[Markup]
    headings: Sequence[str]
    passage: Markup | None
    ocr: bool


class Cards:
    """Collects a page's cards. They stand apart from its text, so that they are never copied or read along with it."""

    def __init__(self, language: str, *, shows_passages: bool = False) -> None:
        self._shows_passages = shows_passages
        self._macros: Any = templates(language).from_string(asset("card.html")).module
        self._cards: list[Markup] = []

    def add(
        self,
        text: str,
        verdict: str,
        *,
        reason: str = "",
        original: str = "",
        citations: Sequence[Mapping[str, Any]] = (),
    ) -> str:
        """Returns the card's id. A citation has `url` and `quote`, and may have any key that `_evidence` reads."""
        card = f"card-{len(self._cards) + 1}"
        by_passage = groupby(citations, key=lambda one: (one.get("label"), one["url"], one.get("passage")))
        evidence = [_evidence(text, list(same), self._shows_passages) for _, same in by_passage]
        self._cards.append(self._macros.card(card, verdict, MEANINGS[verdict], reason, original, evidence))
        return card

    def mark(self, card: str, label: str) -> Markup:
        """A button that opens the card, with the evidence of that label first."""
        return self._macros.mark(card, label)

    def flag(self, card: str, verdict: str) -> Markup:
        return self._macros.flag(card, verdict)

    def html(self) -> Markup:
        return Markup("\n").join(self._cards)


def _evidence(claim: str, citations: Sequence[Mapping[str, Any]], shows_passage: bool) -> Evidence:
    first = citations[0]
    url, passage, where = first["url"], first.get("passage") or "", first.get("where") or ""
    title = first.get("title") or place_of(url) or url
    quotes = list(dict.fromkeys(one["quote"] for one in citations if one["quote"]))
    headings: Sequence[str] = first.get("headings") or ()
    if headings and passage.partition("\n")[0].lstrip("# ") == headings[-1]:
        passage = passage.partition("\n")[2]
    has_more = headings or passage.split() != " ".join(quotes).split()
    return Evidence(
        label=first.get("label") or "",
        title=title,
        place=" · ".join(part for part in (place_of(url), where) if part and not title.endswith(part)),
        link=link_to_quote(url, quotes[0]) if quotes else safe_link(url),
        problem=first.get("problem"),
        quotes=[quote_html(quote, claim, passage) for quote in quotes],
        headings=headings,
        passage=passage_html(passage, quotes) if shows_passage and passage and has_more else None,
        ocr=bool(first.get("ocr")),
    )
