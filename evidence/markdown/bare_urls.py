"""The addresses in running text that GitHub-flavoured Markdown turns into links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .blocks import Block
from .mark_pattern import MARK

URL_START = re.compile(r"(?<![A-Za-z])(?:https?|ftp)://|(?<![A-Za-z0-9])www\.", re.IGNORECASE)
TRAILING_PUNCTUATION = "?!.,:;*_~'\""
# GitHub reads on to the next space, which in Chinese may be the whole paragraph. Stop where the writer did.
_STOP_OR_BRACKET = re.compile(
    rf"[\s<>`\"“”‘’…\u3001-\u3003\u3008-\u3011！（），：；？]|{MARK.pattern}|(?P<open>[(\[])|(?P<close>[)\]])"
)
_IDENTIFIER = re.compile(
    r"(?<![\w/.])(?:(?:doi: ?|(?:dx\.)?doi\.org/)?(10\.\d{4,9}/)|arXiv: ?(\d{4}\.\d{4,5}))", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class BareUrl:
    start: int
    end: int
    url: str


def bare_urls(block: Block) -> Iterator[BareUrl]:
    position = 0
    while opening := URL_START.search(block.masked, position):
        end = _end(block.text, opening.end())
        if end > opening.end():
            address = re.sub(r"\\(?=[\W_])", "", block.text[opening.start() : end])
            yield BareUrl(opening.start(), end, address if "/" in opening[0] else f"http://{address}")
        position = end


def identifiers(entry: str) -> list[str]:
    """The addresses of the DOIs and arXiv numbers in an entry of a list of sources."""
    return [
        f"https://doi.org/{entry[found.start(1) : _end(entry, found.end())]}"
        if found[1]
        else f"https://arxiv.org/abs/{found[2]}"
        for found in _IDENTIFIER.finditer(entry)
    ]


def _end(text: str, start: int) -> int:
    depth, end = 0, len(text)
    for match in _STOP_OR_BRACKET.finditer(text, start):
        depth += 1 if match["open"] else -1
        if depth < 0 or not (match["open"] or match["close"]):
            end = match.start()
            break
    return start + len(text[start:end].rstrip(TRAILING_PUNCTUATION))
