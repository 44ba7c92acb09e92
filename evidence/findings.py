"""A finding is a short statement and the passages behind it, and so its URL and its exact quote."""

from collections.abc import Iterable, Sequence

from typing_extensions import TypedDict

from ..runtime.text import one_line
from .passages import Passage
from .ranking import best_first
from .support import Support, check_support


class Finding(TypedDict):
    statement: str
    quote: str
    passages: list[Passage]


def check_against(statement: str, passages: Iterable[Passage]) -> Support:
    """Titles count as evidence, because a passage often leaves its subject to the title."""
    return check_support(statement, "\n\n".join(f"{passage['title']}\n\n{passage['text']}" for passage in passages))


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
    """A statement that its passages contradict gives way to their own words; one with no passage is dropped."""
    if not cited:
        cited = [read[place] for place in best_first(statement, [passage["text"] for passage in read])[:1]]
        if not (cited and check_against(statement, cited).supported):
            return None
    quote = " … ".join(quote_from(passage, statement) for passage in cited)
    misread = check_against(statement, cited).mismatches
    return Finding(statement=one_line(quote if misread else statement), quote=quote, passages=list(cited))


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str, ...], Finding] = {}
    for finding in findings:
        first.setdefault((finding["statement"], *(passage["text"] for passage in finding["passages"])), finding)
    return list(first.values())
