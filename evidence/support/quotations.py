"""Words that a claim puts in quotation marks must be the source's own."""

import re
from collections.abc import Iterator

from ..text.function_words import FUNCTION_WORDS
from ..text.plain import CJK
from .document import ParsedText
from .mismatches import Mismatch

_QUOTED = re.compile(r""""([^"]+)"|(?<!\w)'(\w.*?\S)'(?!\w)|《([^》]+)》""")
_OMISSION = re.compile(r"\. ?\. ?\.|…+|\[[^\]]*\]")
_SPEECH_BEFORE = re.compile("[说說称稱曰《]|表示|指出|写道|强调|认为")
_SPEECH_AFTER = re.compile("と(?:述|言|語|話|発言|書|説明)")
_IDEOGRAPHS = re.compile(f"[{CJK}]")
# Shorter spans are mostly terms and scare quotes, which quote nobody.
_SHORTEST_WORDS = 3
_SHORTEST_IDEOGRAPHS = 6


def quotation_mismatches(claim: ParsedText, source: ParsedText) -> Iterator[Mismatch]:
    for match in _QUOTED.finditer(claim.plain):
        start, end = match.span(match.lastindex or 0)
        quoted = claim.text[start:end]
        if _quotes_someone(claim, match, quoted) and not _is_in(claim, start, end, source):
            yield Mismatch("quotation", quoted.strip(" ,."), absent=True)


def _quotes_someone(claim: ParsedText, match: re.Match[str], quoted: str) -> bool:
    if ideographs := len(_IDEOGRAPHS.findall(quoted)):
        # Chinese and Japanese use quotation marks for emphasis all the time, so there has to be a speaker.
        before = claim.plain[max(match.start() - 6, 0) : match.start() + 1]
        is_speech = _SPEECH_BEFORE.search(before) or _SPEECH_AFTER.match(claim.plain, match.end()) or "。" in quoted
        return ideographs >= _SHORTEST_IDEOGRAPHS and bool(is_speech)
    return len(quoted.split()) >= _SHORTEST_WORDS and not _is_title(quoted)


def _is_title(quoted: str) -> bool:
    """Titles are shortened freely, so they are checked as names."""
    words = [word for word in re.findall("[A-Za-z]+", quoted) if word.lower() not in FUNCTION_WORDS["en"]]
    return sum(word[0].isupper() for word in words) > 1 and not any(word.islower() and word[3:] for word in words)


def _is_in(claim: ParsedText, start: int, end: int, source: ParsedText) -> bool:
    """Case, spacing and punctuation are free. An ellipsis or a bracket stands for any words."""
    cuts = [start, *(edge for gap in _OMISSION.finditer(claim.text, start, end) for edge in gap.span()), end]
    cursor = 0
    for first, last in zip(cuts[::2], cuts[1::2], strict=True):
        letters = re.sub(r"\W+", "", claim.lower[first:last])
        if (cursor := source.letters.find(letters, cursor)) < 0:
            return False
        cursor += len(letters)
    return True
