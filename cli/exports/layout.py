"""What an export shows, whatever its format."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from markdown_it.token import Token

from ...evidence.audit import UNCITED
from ...evidence.citing import Claim, reference_list
from ...evidence.markdown import escape_text
from ...evidence.text.language import language_of
from ...runtime.language import translate
from ...runtime.text import one_line
from ...runtime.usage import Usage
from .links import address_of, link_to_quote, place_of, safe_link
from .tokens import has_card, label_of, plain_text, read_tokens
from .verdicts import MEANINGS

_LAST_HEADING = re.compile(r"\n## ([^\n]+)\n\n\Z")
_LONGEST_QUESTION_AS_TITLE = 90


@dataclass
class CitedSource:
    label: str
    title: str
    place: str
    """Its site, or its file's name."""
    url: str
    link: str | None
    retrieved: str
    problem: str | None
    quotes: dict[str, str] = field(default_factory=dict[str, str])
    """Each with the passage that it is from, where that is known."""


@dataclass(frozen=True)
class Layout:
    title: str
    title_runs: list[Token]
    question: str
    """Empty if it is the title."""
    audited: bool
    language: str
    tokens: list[Token]
    verdicts: dict[str, int]
    with_cards: set[str]
    """The verdicts of the claims that have a mark or a flag."""
    sources_heading: str
    sources: list[CitedSource]
    gaps: list[str]
    """Those that the report does not list itself."""
    usage: Usage | None
    timeline: Sequence[Mapping[str, Any]]
    run_id: str | None
    shows_passages: bool

    @property
    def right_to_left(self) -> bool:
        return self.language in ("ar", "he", "fa", "ur")

    @property
    def claim_count(self) -> str:
        count = sum(self.verdicts.values())
        return self.say("1 claim" if count == 1 else "{count} claims", count=count)

    @property
    def summary(self) -> str:
        return " · ".join([self.claim_count, *(f"{n} {self.say(verdict)}" for verdict, n in self.verdicts.items())])

    @property
    def colophon(self) -> str:
        """The last line of every export, by which `verify` knows one."""
        return " · ".join(filter(None, ("fanfold", self.run_id)))

    def link_of(self, label: str, claim: Claim) -> str | None:
        return next((link_to_quote(c["url"], c["quote"]) for c in claim["citations"] if label_of(c) == label), None)

    def flag_of(self, claim: Claim) -> str:
        return f"[{': '.join(filter(None, (self.say(claim['verdict']), self.note_on(claim))))}]"

    def note_on(self, claim: Claim) -> str:
        """Its reasons, less those that the flag or the list of sources gives already."""
        told = {UNCITED, *(self.sources[citation["source"] - 1].problem for citation in claim["citations"])}
        return "; ".join(reason for reason in claim["reasons"] if reason not in told)

    def say(self, phrase: str, **fields: object) -> str:
        return translate(phrase, self.language, **fields)


def lay_out(output: Mapping[str, Any], title: str | None = None, shows_passages: bool = False) -> Layout:
    report, claims, audited = output["report"], output.get("claims", []), "score" in output
    timeline = output.get("timeline", [])
    body, heading = _without_our_sources(report, output.get("sources", []))
    tokens = read_tokens(body, claims, audited=audited)
    question = next((step["label"] for step in timeline if step["step"] == "run"), "")
    counts = Counter(claim["verdict"] for claim in claims)
    sources = _sources(output.get("sources", []), claims)
    language = output.get("language") or language_of(None, " ".join(claim["text"] for claim in claims), body)
    told = {source.problem for source in sources}
    own_title = None if title else _take_title(tokens)
    title = title or (plain_text(own_title) if own_title else _shortened(question))
    title = one_line(title, 300) or translate("Report", language)
    return Layout(
        title=title,
        title_runs=(own_title and own_title.children) or [Token("text", "", 0, content=title)],
        question="" if one_line(question) == title else question,
        audited=audited,
        language=language,
        tokens=tokens,
        verdicts={verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]},
        with_cards={claim["verdict"] for claim in claims if has_card(claim)},
        sources_heading=heading or translate("Sources checked" if audited else "Sources", language),
        sources=sources,
        gaps=[gap for gap in output.get("gaps", []) if gap not in told and escape_text(gap) not in report],
        usage=output.get("usage"),
        timeline=timeline,
        run_id=output.get("run_id"),
        shows_passages=shows_passages,
    )


def _without_our_sources(report: str, sources: Sequence[Any]) -> tuple[str, str | None]:
    """Exports list the sources with their quotes, under the report's own heading, which may be translated."""
    before = report.rstrip().removesuffix(reference_list(sources))
    heading = _LAST_HEADING.search(before)
    return (before[: heading.start()], heading[1]) if heading else (report, None)


def _take_title(tokens: list[Token]) -> Token | None:
    """The first heading, if it is of the first level. It may be a claim, with marks of its own."""
    first = next((place for place, token in enumerate(tokens) if token.type == "heading_open"), None)
    if first is None or tokens[first].tag != "h1":
        return None
    title = tokens[first + 1]
    del tokens[first : first + 3]
    return title


def _shortened(question: str) -> str:
    if len(line := one_line(question)) <= _LONGEST_QUESTION_AS_TITLE:
        return line
    opening = line[:_LONGEST_QUESTION_AS_TITLE]
    return (opening.rpartition(" ")[0] or opening).rstrip(",;:.") + "…"


def _sources(listed: Sequence[Mapping[str, Any]], claims: Sequence[Claim]) -> list[CitedSource]:
    sources = [
        CitedSource(
            label=str(number),
            title=source["title"],
            place=place_of(source["url"]),
            url=address_of(source["url"]),
            link=safe_link(source["url"]),
            retrieved=source.get("retrieved", "")[:10],
            problem=source.get("problem"),
        )
        for number, source in enumerate(listed, 1)
    ]
    for citation in (citation for claim in claims for citation in claim["citations"]):
        source = sources[citation["source"] - 1]
        source.label = label_of(citation)
        if citation["quote"]:
            source.quotes[citation["quote"]] = str(citation.get("passage") or "")
    for source in sources:
        whole = "\0".join(source.quotes)
        # Not those inside another.
        source.quotes = {quote: passage for quote, passage in source.quotes.items() if whole.count(quote) == 1}
    return sources
