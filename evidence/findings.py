"""A finding is a short statement and the passages behind it. It points at evidence, and never stands in for it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count

from typing_extensions import TypedDict

from ..runtime.text import one_line
from .markdown import without_syntax
from .passages import Passage
from .quotes import quotes_for
from .support import Support, check_support
from .text.rarity import best_first

_HOST = re.compile(r"https?://([^/?#:]+)")


class Finding(TypedDict):
    statement: str
    quote: str
    passages: list[Passage]


def evidence_text(passages: Iterable[Passage]) -> str:
    """Title, headings, site and date count, because a passage often leaves its subject, author and time to them."""
    return "\n\n".join(dict.fromkeys(part for one in passages for part in (_heading(one), one["text"])))


def _heading(passage: Passage) -> str:
    lines = [passage["title"], _site(passage["url"]), passage.get("published"), *passage.get("headings", ())]
    return "\n".join(f"# {line}" for line in lines if line)


def _site(url: str) -> str:
    labels = host[1].split(".")[:-1] if (host := _HOST.match(url)) else []
    return ", ".join(label.title() for label in labels if label.isalpha() and label != "www")


cached_check = lru_cache(maxsize=512)(check_support)


def check_against(statement: str, passages: Iterable[Passage]) -> Support:
    return cached_check(statement, evidence_text(passages))


def verbatim(passage: Passage) -> Finding:
    return Finding(statement=_plain(passage["text"]), quote=passage["text"], passages=[passage])


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return one_line(without_syntax(text))


def checked_finding(statement: str, cited: Sequence[Passage], seen: Sequence[Passage]) -> Finding | None:
    """A statement that names no passage gets the one that plainly says it, or else is dropped."""
    if not cited:
        cited = [seen[place] for place in best_first(statement, [passage["text"] for passage in seen])[:1]]
        if not (cited and check_against(statement, cited).supported):
            return None
    quote = " … ".join(quote.text for quote in quotes_for(statement, cited))
    return Finding(statement=one_line(statement), quote=quote, passages=list(cited))


def passages_of(ids: Iterable[int], findings: Mapping[int, Finding]) -> list[Passage]:
    cited = (passage for number in ids if number in findings for passage in findings[number]["passages"])
    return list({_key(passage): passage for passage in cited}.values())


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str, ...], Finding] = {}
    for finding in findings:
        first.setdefault((finding["statement"], *(passage["text"] for passage in finding["passages"])), finding)
    return list(first.values())


def by_passage(findings: Mapping[int, Finding]) -> dict[int, Finding]:
    """A finding for each passage, so that a writer can cite just that one.

    It has the number of the first finding to point to it, if that has no other passage. The rest are numbered from
    the next hundred, so that a later round's findings leave them as they are.
    """
    spare = count((max(findings, default=0) // 100 + 1) * 100 + 1)
    numbered: dict[tuple[str, str], tuple[int, Finding]] = {}
    for number, finding in findings.items():
        for passage in finding["passages"]:
            if _key(passage) not in numbered:
                numbered[_key(passage)] = next(spare) if finding["passages"][1:] else number, verbatim(passage)
    return dict(numbered.values())


def _key(passage: Passage) -> tuple[str, str]:
    return passage["url"], passage["text"]
