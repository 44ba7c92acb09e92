"""A finding is a short statement and the passages behind it, and so its URL and its exact quote."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from typing_extensions import TypedDict

from ..runtime.text import one_line
from .markdown import without_syntax
from .passages import Passage
from .support import Support, check_support
from .support.document import read
from .text.rarity import best_first

_HOST = re.compile(r"https?://([^/?#:]+)")
# Below this share of its words in the evidence, a sentence is about something else. See bench/verdicts.py.
_LEAST_SHARED_WORDING = 0.25


class Finding(TypedDict):
    statement: str
    quote: str
    passages: list[Passage]


def evidence_text(passages: Iterable[Passage]) -> str:
    """Title, site and date count, because a passage often leaves its subject, author and time to them."""
    return "\n\n".join(dict.fromkeys(part for one in passages for part in (_heading(one), one["text"])))


def _heading(passage: Passage) -> str:
    dateline = f"\n# {passage['published']}" if "published" in passage else ""
    return f"# {passage['title']}\n# {_site(passage['url'])}{dateline}"


def _site(url: str) -> str:
    labels = host[1].split(".")[:-1] if (host := _HOST.match(url)) else []
    return ", ".join(label.title() for label in labels if label.isalpha() and label != "www")


# A verdict and its quote come from one check.
cached_check = lru_cache(maxsize=512)(check_support)


def check_against(statement: str, passages: Iterable[Passage]) -> Support:
    return cached_check(statement, evidence_text(passages))


def shared_wording(statement: str, evidence: str) -> float:
    """The share of the statement's content words that stand anywhere in the evidence."""
    words, source = read(statement).terms, read(evidence)
    return sum(bool(source.related_places(word)) for word in words) / len(words) if words else 1


def is_unrelated(statement: str, evidence: str, support: Support) -> bool:
    return not (support.supported or support.abstained) and shared_wording(statement, evidence) < _LEAST_SHARED_WORDING


def quote_from(passage: Passage, statement: str) -> str:
    """The part of the passage that bears on the statement, exactly as it stands there."""
    text = passage["text"]
    quotes = check_against(statement, [passage]).quotes
    if not all(quote in text for quote in quotes):  # The title has taken the place of a sentence.
        quotes = check_support(statement, text).quotes
    spans = [(start, start + len(quote)) for quote in quotes if (start := text.find(quote)) >= 0]
    return text[min(start for start, _ in spans) : max(end for _, end in spans)] if spans else text


def verbatim(passage: Passage) -> Finding:
    return Finding(statement=one_line(without_syntax(passage["text"])), quote=passage["text"], passages=[passage])


def checked_finding(statement: str, cited: Sequence[Passage], seen: Sequence[Passage]) -> Finding | None:
    """A statement that its passages contradict or never touch on gives way to their words. One with none is dropped."""
    if not cited:
        cited = [seen[place] for place in best_first(statement, [passage["text"] for passage in seen])[:1]]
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
