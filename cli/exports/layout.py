"""What an export shows, whatever its format."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token

from ...evidence.audit import UNCITED
from ...evidence.citing import Claim, reference_list
from ...evidence.markdown import escape_text
from ...evidence.text.language import language_of
from ...runtime.language import translate
from ...runtime.text import one_line
from ...runtime.usage import Usage
from .links import safe_link
from .tokens import label_of, read_tokens

MEANINGS = {
    "supported": "Its source was judged to state this.",
    "derived": "A sum, comparison or conclusion drawn from what is cited.",
    "weak": "Cited, but the source does not clearly state it.",
    "unsourced": "No source was found to support this.",
    "unreachable": "Its source could not be read, so this was not checked.",
}
_LAST_HEADING = re.compile(r"\n## ([^\n]+)\n\n\Z")
_PLACE = re.compile(r"https?://(?:www\.)?([^/?#]+)|file:.*/([^/#]+)", re.IGNORECASE)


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
    quotes: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class Layout:
    title: str
    audited: bool
    language: str
    tokens: list[Token]
    verdicts: dict[str, int]
    sources_heading: str
    sources: list[CitedSource]
    gaps: list[str]
    """Those that the report does not list itself."""
    usage: Usage | None
    timeline: Sequence[Mapping[str, Any]]
    run_id: str | None

    @property
    def right_to_left(self) -> bool:
        return self.language in ("ar", "he", "fa", "ur")

    def note_on(self, claim: Claim) -> str:
        """Its reasons, less those that the flag or the list of sources gives already."""
        told = {UNCITED, *(self.sources[citation["source"] - 1].problem for citation in claim["citations"])}
        return "; ".join(reason for reason in claim["reasons"] if reason not in told)

    def say(self, phrase: str, **fields: object) -> str:
        return translate(phrase, self.language, **fields)


def lay_out(output: Mapping[str, Any], title: str | None = None) -> Layout:
    report, claims, audited = output["report"], output.get("claims", []), "score" in output
    timeline = output.get("timeline", [])
    body, heading = _without_our_sources(report, output.get("sources", []))
    tokens = read_tokens(body, claims, audited=audited)
    question = next((step["label"] for step in timeline if step["step"] == "run"), "")
    counts = Counter(claim["verdict"] for claim in claims)
    sources = _sources(output.get("sources", []), claims)
    language = output.get("language") or language_of(None, " ".join(claim["text"] for claim in claims), body)
    told = {source.problem for source in sources}
    return Layout(
        title=one_line(title or _take_title(tokens) or question, 300) or translate("Report", language),
        audited=audited,
        language=language,
        tokens=tokens,
        verdicts={verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]},
        sources_heading=heading or translate("Sources checked" if audited else "Sources", language),
        sources=sources,
        gaps=[gap for gap in output.get("gaps", []) if gap not in told and escape_text(gap) not in report],
        usage=output.get("usage"),
        timeline=timeline,
        run_id=output.get("run_id"),
    )


def plain_text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or () if child.type in ("text", "code_inline"))


def _without_our_sources(report: str, sources: Sequence[Any]) -> tuple[str, str | None]:
    """Exports list the sources with their quotes, under the report's own heading, which may be translated."""
    before = report.rstrip().removesuffix(reference_list(sources))
    heading = _LAST_HEADING.search(before)
    return (before[: heading.start()], heading[1]) if heading else (report, None)


def _take_title(tokens: list[Token]) -> str:
    first = next((place for place, token in enumerate(tokens) if token.type == "heading_open"), None)
    if first is None or tokens[first].tag != "h1":
        return ""
    title = plain_text(tokens[first + 1])
    del tokens[first : first + 3]
    return title


def _sources(listed: Sequence[Mapping[str, Any]], claims: Sequence[Claim]) -> list[CitedSource]:
    sources = [
        CitedSource(
            label=str(number),
            title=source["title"],
            place=unquote(place[1] or place[2]) if (place := _PLACE.match(source["url"])) else "",
            url=source["url"],
            link=safe_link(source["url"]),
            retrieved=source.get("retrieved", "")[:10],
            problem=source.get("problem"),
        )
        for number, source in enumerate(listed, 1)
    ]
    for citation in (citation for claim in claims for citation in claim["citations"]):
        source = sources[citation["source"] - 1]
        source.label = label_of(citation)
        source.quotes.append(citation["quote"])
    for source in sources:
        distinct = list(dict.fromkeys(filter(None, source.quotes)))
        whole = "\0".join(distinct)
        source.quotes = [quote for quote in distinct if whole.count(quote) == 1]  # Not those inside another.
    return sources
