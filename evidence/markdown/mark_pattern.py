"""What a citation mark in brackets looks like: `[1]`, `[1, 2]`, `[1-3]`, `[cite: 1]`, `[^note]`, `【1】`, `[F3]`."""

import re
import unicodedata
from collections.abc import Iterator

_MAX_RANGE = 50
# Three digits at most and never zero, which leaves out years and intervals such as [2024] and [0, 1].
NUMBER = r"(?!0+(?!\d))\d{1,3}"
# Products put a word for "source" before the number, each its own. `[Table 1]` and `[port: 80]` cite nothing.
SOURCE_WORD = (
    r"(?:(?i:cit(?:e|ation)s?|sources?|src|ref(?:erence)?s?|doc(?:ument)?s?|web|quelle|fuente|fonte)"
    r"|来源|引用|文献|出典)"
)
_WORD_BEFORE = rf"{SOURCE_WORD}[.:：_-]? ?#?"
_ID = rf"(?:[Ff]\d{{1,5}}|(?:{_WORD_BEFORE})?{NUMBER})"
_IDS = rf"{_ID}(?:(?: ?[-–—~,;，、；] ?| and | (?=[Ff])){_ID})*"
PAGES = r"[,:] ?(?:pp?\.|pages?|slides?|S\.) ?\d{1,4}(?: ?[-–,] ?\d{1,4}){0,5}"
MARK = re.compile(
    rf"[\[【［] ?\^?(?P<ids>{_IDS})(?:(?::\d+)?†[^\[\]【】\n]{{0,80}}|{PAGES}|\^)? ?[\]】］]"
    r"|\[\^(?P<note>[^\s\[\]]{1,80})\]"
    r"|\[(?P<flag>unsourced|unreachable|derived|weak|contradicted)(?::(?:[^\[\]]|\[[^\[\]]*\])*)?\]"
)
_ID_OR_RANGE = re.compile(r"((?<![A-Z])F)?(\d+)(?: ?[-–—~] ?F?(\d+))?")


def labels_in(ids: str) -> list[str]:
    return list(dict.fromkeys(_labels(ids)))


def _labels(ids: str) -> Iterator[str]:
    for prefix, low, high in _ID_OR_RANGE.findall(unicodedata.normalize("NFKC", ids).upper()):
        first, last = int(low), int(high or low)
        numbers = range(first, last + 1) if 0 <= last - first < _MAX_RANGE else (first, last)
        yield from (f"{prefix}{number}" for number in numbers)
