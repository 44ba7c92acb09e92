"""A finding is a short statement and the passages behind it, and so its URL and its exact quote."""

import re
from collections.abc import Iterable, Sequence

from typing_extensions import TypedDict

from ..runtime.text import one_line
from .passages import Passage
from .ranking import best_first
from .support import Support, check_support
from .support.check import read_source
from .support.document import Document

_HOST = re.compile(r"https?://([^/?#:]+)")
# Below this share of its words in the evidence, a sentence is about something else. See bench/verdicts.py.
_LEAST_SHARED_WORDING = 0.25


class Finding(TypedDict):
    statement: str
    quote: str
    passages: list[Passage]


def evidence_text(passages: Iterable[Passage]) -> str:
    """Titles and sites count, because a passage often leaves its subject to the one and its author to the other."""
    parts = (part for passage in passages for part in (passage["title"], passage["text"], _site(passage["url"])))
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _site(url: str) -> str:
    labels = host[1].split(".")[:-1] if (host := _HOST.match(url)) else []
    return ", ".join(label.title() for label in labels if label.isalpha() and label != "www")


def check_against(statement: str, passages: Iterable[Passage]) -> Support:
    return check_support(statement, evidence_text(passages))


def shared_wording(statement: str, evidence: str) -> float:
    """The share of the statement's content words that stand anywhere in the evidence."""
    words, source = Document(statement).terms, read_source(evidence)
    return sum(bool(source.related_places(word)) for word in words) / len(words) if words else 1


def is_unrelated(statement: str, evidence: str, support: Support) -> bool:
    return not (support.supported or support.abstained) and shared_wording(statement, evidence) < _LEAST_SHARED_WORDING


def quote_from(passage: Passage, statement: str) -> str:
    """The part of the passage that bears on the statement, exactly as it stands there."""
    text = passage["text"]
    spans = [
        (start, start + len(quote))
        for quote in check_support(statement, text).quotes
        if (start := text.find(quote)) >= 0
    ]
    return text[min(start for start, _ in spans) : max(end for _, end in spans)] if spans else text


def verbatim(passage: Passage) -> Finding:
    return Finding(statement=one_line(passage["text"]), quote=passage["text"], passages=[passage])


def checked_finding(statement: str, cited: Sequence[Passage], read: Sequence[Passage]) -> Finding | None:
    """A statement that its passages contradict or never touch on gives way to their words. One with none is dropped."""
    if not cited:
        cited = [read[place] for place in best_first(statement, [passage["text"] for passage in read])[:1]]
        if not (cited and check_against(statement, cited).supported):
            return None
    quote = " … ".join(quote_from(passage, statement) for passage in cited)
    support = check_against(statement, cited)
    misread = support.mismatches or is_unrelated(statement, evidence_text(cited), support)
    return Finding(statement=one_line(quote if misread else statement), quote=quote, passages=list(cited))


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str, ...], Finding] = {}
    for finding in findings:
        first.setdefault((finding["statement"], *(passage["text"] for passage in finding["passages"])), finding)
    return list(first.values())
