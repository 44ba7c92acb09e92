"""The words of a quote that a reader should look at first."""

import re
from collections.abc import Iterator

from ...evidence.text.language import language_of
from ...evidence.text.words import UNSPACED, stem

_WORD = re.compile(
    rf"\d+(?:[.,]\d+)*|{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+"
)
_SENTENCE_END = re.compile(r"[.;!?]\s|[。；！？]")
# Shared words this close together are marked as one phrase, with the small words between them.
_MOST_WORDS_BRIDGED = 2


def deciding_words(quote: str, claim: str) -> Iterator[tuple[int, int]]:
    """Those that it shares with the claim. If it lacks a figure of the claim, its own figures too: they may differ."""
    language = language_of(None, claim)
    claimed = {term for term, _, _ in _terms(claim, language)} - {""}
    quoted = list(_terms(quote, language))
    lacks_a_figure = any(term[0].isdigit() for term in claimed - {term for term, _, _ in quoted})
    phrase: tuple[int, int] | None = None
    skipped = 0
    for term, start, end in quoted:
        if term in claimed or (lacks_a_figure and term[:1].isdigit()):
            if phrase and (skipped > _MOST_WORDS_BRIDGED or _SENTENCE_END.search(quote, phrase[1], start)):
                yield phrase
                phrase = None
            phrase, skipped = (phrase[0] if phrase else start, end), 0
        else:
            skipped += _MOST_WORDS_BRIDGED + 1 if term else 1
    if phrase:
        yield phrase


def _terms(text: str, language: str) -> Iterator[tuple[str, int, int]]:
    """A function word's term is empty. Where no spaces part the words, each two characters stand in for one."""
    for word in _WORD.finditer(text):
        start, end = word.span()
        if word[0][0].isdigit():
            yield word[0].replace(",", ""), start, end
        elif not UNSPACED.match(word[0]):
            yield stem(word[0], language), start, end
        elif UNSPACED.match(text, end) and text[start : end + 1].isalnum():
            yield text[start : end + 1], start, end + 1
