"""What a line says besides naming a source: `[Ferry](url), p. 4` says nothing, and `[Ferry](url): 85% full` does."""

import re

from ..text.function_words import FUNCTION_WORDS
from .bibliography import YEAR
from .factual import has_verb
from .prose import Prose

_FUNCTION_WORDS = frozenset[str]().union(*FUNCTION_WORDS.values())
_ITALICS = re.compile(r"(?<![*\w])([*_])(?![*_\s])[^*_\n]{1,300}\1(?![*\w])")
_DETAILS = re.compile(
    r"[“\"《「][^“”\"《》「」]{1,300}[”\"》」]|(?<!\S)\S*\w[./:]\w*[A-Za-z]\S*"
    r"|\b(?:last )?(?:accessed|retrieved|published|updated|archived|available)\b"
    r"(?= ?[:,]?(?: on| at| from)? ?(?-i:[^a-z ]|$))"
    r"|\b(?:pp?|vol|no|eds?|ch|pages?|section|chapter|table|figure)\b\.? ?[\d.–-]*|\b(?:et al|ibid|cf|see)\b"
    r"|\(\d+\)[,:] ?\d+(?:[–-]\d+)?(?=[,.](?!\d)|$)|\btop \d+",
    re.IGNORECASE,
)
_DATE = re.compile(rf"(?:\b\d\d? )?(?:[A-Z][a-z]+\.? (?:\d\d?, )?)?\b{YEAR}(?:[-/]\d\d?)*(?!\d)")
_FIGURE = re.compile(r"(?<![\w.,-])\d[\d.,]*+ ?(?:[%‰°]|[a-z]+\b(?<!st|nd|rd|th))|[$€£¥]\d|\d%|[:：] ?\d")
_LOWER_CASE_WORD = re.compile(r"\b[^\W\d_A-Z\u3040-\u9fff]{2,}\b|[\u3040-\u30ff\u3400-\u9fff]{3}")
_AUTHOR = re.compile(
    r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][\w'’-]+(?:, [^\W\d_a-z]\.| [A-Z]{1,2}[,.] )"
    rf"|[^.]{{3,200}}?(?: [A-Z]\.)*\.? \({YEAR}(?:, [^()]{{1,20}})?\)[.,]? [^a-z\d]"
    rf"|(?:[^\sa-z]\S* |and |van |de[rn]? |of ){{1,20}}(?<=\. ){YEAR}\.? "
)
_SHARE_OR_PRICE = re.compile(r"\d ?%(?![\dA-F]{2})|[$€£¥]\d")
_FEWEST_WORDS = 3


def remark_in(prose: Prose, start: int, end: int) -> str:
    """Its words without links, titles in italics or quotes, file names, pages and the date of access."""
    shown = ["" if prose.unbreakable[place] else prose.shown[place] for place in range(start, end)]
    for place, _ in prose.links_in(start, end):
        shown[place - start] = " "
    text = prose.block.text
    for title in _ITALICS.finditer(text, start, end):
        if not title[0][:-1].endswith(".") or title.end() < end:  # A whole remark may be set in italics.
            shown[title.start() - start : title.end() - start] = " " * len(title[0])
    return _DETAILS.sub(" ", "".join(shown))


def opens_with_author(words: str) -> bool:
    return _AUTHOR.match(words.lstrip(": ")) is not None


def content_words(remark: str) -> int:
    """Names and titles are capitalised, so only words in lower case count."""
    return sum(not word[0].isupper() and word not in _FUNCTION_WORDS for word in _LOWER_CASE_WORD.findall(remark))


def has_figure(remark: str) -> bool:
    return _FIGURE.search(_DATE.sub("", remark)) is not None


def has_share_or_price(words: str) -> bool:
    """Unlike other figures, these are seldom part of a title."""
    return _SHARE_OR_PRICE.search(words) is not None


def only_points(remark: str) -> bool:
    """As what is left of `The data is available at URL` does, once its address is gone."""
    return content_words(remark) <= _FEWEST_WORDS and not any(map(str.isdigit, remark))


def asserts(remark: str) -> bool:
    """Whether code can tell that it does. A judge is shown every remark that has words."""
    words = content_words(remark)
    if has_figure(remark) or (words and has_verb(remark)):
        return True
    is_dated = _DATE.search(remark) is not None
    return bool(re.search(r"[.!。！][\s)]*$", remark)) and words + is_dated >= _FEWEST_WORDS
