"""The words that carry a text's meaning, reduced so that their forms compare equal."""

import re
from functools import lru_cache
from itertools import compress
from typing import cast

import Stemmer

from .languages import FUNCTION_WORDS
from .text import CJK, HAN, KATAKANA, NON_LATIN, SUPERSCRIPTS

# Chinese and Japanese have no spaces, so overlapping pairs of characters stand in for words. Hiragana is grammar.
_IDEOGRAPH = f"(?![的了和与及在是也都而])[{HAN}]"
_ALPHABETIC = r"[A-Za-z](?:(?<=[A-Z])\.(?:[A-Z]\.)+|[A-Za-z]*)|\d+"
_WORD = re.compile(
    rf"{_ALPHABETIC}|[^\W\d_A-Za-z{CJK}{SUPERSCRIPTS}]+|[{KATAKANA}]+|(?=((?:{_IDEOGRAPH}){{2}})).|(?<![{HAN}]){_IDEOGRAPH}"
)
_SPACED_WORD = re.compile(_ALPHABETIC)
_IRREGULAR_FORMS = """
    become:became begin:began,begun bear:born,birth break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came die:died,death,dead draw:drew,drawn drive:drove,driven
    fall:fell,fallen fight:fought fly:flew,flown get:got give:gave,given go:went,gone grow:grew,grown,growth hold:held
    keep:kept know:knew,known lead:led leave:left lose:lost,loss make:made man:men marry:marriage meet:met pay:paid
    rise:rose,risen run:ran say:said see:saw,seen sell:sold,sale,sales send:sent shoot:shot sing:sang,sung
    speak:spoke,spoken spend:spent stand:stood take:took,taken teach:taught tell:told think:thought win:won,winner
    woman:women write:wrote,written,writer
"""
_BASE_FORMS = {
    form: base for base, forms in (entry.split(":") for entry in _IRREGULAR_FORMS.split()) for form in forms.split(",")
}
_BRITISH_ENDING = re.compile(r"(?<=\w{3})our|(?<=\w\w[tb])re(?=s?$)")
_STEMMED_LANGUAGES = frozenset((*FUNCTION_WORDS, "russian", "greek"))
ROOT_LENGTH = 4


@lru_cache(maxsize=65_536)
def stem(word: str, language: str = "english") -> str:
    """The comparable form of a word; empty for a function word."""
    if language not in _STEMMED_LANGUAGES:
        language = "english"
    lower = word.replace(".", "").lower()
    is_acronym = len(word) > 1 and word.isupper()
    if lower in FUNCTION_WORDS.get(language, ()) and not is_acronym:
        return ""
    if language == "english":
        lower = _BRITISH_ENDING.sub(lambda match: "or" if match[0] == "our" else "er", lower)
    # A stemmer is not thread-safe, and is cheap to make.
    return cast(str, Stemmer.Stemmer(language, 0).stemWord(_BASE_FORMS.get(lower, lower)))


def same_root(one: str, other: str) -> bool:
    """Whether two stems differ only in a short ending that the stemmer leaves: "canada" and "canadian"."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if len(short) < ROOT_LENGTH or not short.isalpha():
        return one == other
    return long.startswith(short if len(short) < 6 else short[:-1]) and len(long) - len(short) <= 4


def find_terms(text: str, language: str) -> tuple[list[str], list[int]]:
    """The stems of a plain text's content words, and the offset of each."""
    if NON_LATIN.search(text):
        matches = list(_WORD.finditer(text))
        terms = [match[1] or stem(match[0], language) for match in matches]
    else:
        matches = list(_SPACED_WORD.finditer(text))
        terms = [stem(match[0], language) for match in matches]
    return list(filter(None, terms)), [match.start() for match in compress(matches, terms)]
