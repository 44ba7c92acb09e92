"""Words, reduced so that their forms compare equal: no case, no accents, no endings."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from .function_words import FUNCTION_WORDS
from .plain import CJK, HAN, KATAKANA, SUPERSCRIPTS, plain

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f\U00020000-\U000323af"
UNSPACED = re.compile(f"[{_UNSPACED}]")
# Korean has spaces, but joins its particles to the word before.
_BY_CHARACTER = re.compile(f"[{_UNSPACED}\uac00-\ud7a3]+")
# Hebrew and Arabic vowel marks are optional, so a query seldom has the same ones as the text.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640\ud800-\udfff]")
_GREEK_OR_CYRILLIC = re.compile("[\u0388-\u052f\u1f00-\u1ffc][\u0388-\u052f\u1f00-\u1ffc ]*(?<! )")
_LONGEST_WORD_BYTES = 80

_IDEOGRAPH = f"(?![的了和与及在是也都而])[{HAN}]"
_PLACED_WORD = re.compile(
    r"[A-Za-z](?:(?<=[A-Z])\.(?:[A-Z]\.)+|[A-Za-z]*)|\d+"
    rf"|[^\W\d_A-Za-z{CJK}{SUPERSCRIPTS}]+|[{KATAKANA}]+|(?=((?:{_IDEOGRAPH}){{2}})).|(?<![{HAN}]){_IDEOGRAPH}"
)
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
_PLAIN_FUNCTION_WORDS = {language: frozenset(map(plain, words)) for language, words in FUNCTION_WORDS.items()}
ROOT_LENGTH = 4


def _analyzer(*languages: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    builder = builder.filter(Filter.remove_long(_LONGEST_WORD_BYTES)).filter(Filter.ascii_fold())
    # Each stemmer leaves the other scripts alone.
    for language in languages:
        builder = builder.filter(Filter.stemmer(language))
    return builder.build()


ANALYZER = _analyzer("english")
# Kept apart, since offering every English word to these two would double the time that indexing it takes.
_GREEK_AND_RUSSIAN = _analyzer("russian", "greek")


def prepared(text: str) -> str:
    """What `ANALYZER` is given. Greek and Russian are stemmed, and each character of an unspaced script is a word."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = _GREEK_OR_CYRILLIC.sub(lambda run: " ".join(_GREEK_AND_RUSSIAN.analyze(run[0])), text)
    return _BY_CHARACTER.sub(lambda run: f" {' '.join(run[0])} ", text)


def index_terms(text: str) -> list[str]:
    """The terms in order, as the index holds them. There, a word of an unspaced script is matched as a phrase."""
    return ANALYZER.analyze(prepared(text))


def terms(text: str) -> list[str]:
    """The terms to count. Each two neighbouring characters of an unspaced script stand in for a word."""
    if text.isascii():
        return index_terms(text)
    runs = _BY_CHARACTER.findall(text := unicodedata.normalize("NFKC", text))
    pairs = (run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1)))
    return [*index_terms(_BY_CHARACTER.sub(" ", text)), *filter(str.isalnum, pairs)]


STOP_TERMS = frozenset(terms(" ".join(FUNCTION_WORDS["en"] - {"may", "will", "can", "us", "own", "up", "off", "out"})))


def content_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - STOP_TERMS


@lru_cache(maxsize=65_536)
def stem(word: str, language: str = "en") -> str:
    """One word's term, with irregular and British forms folded in too; empty for a function word."""
    lower = word.replace(".", "").lower()
    is_acronym = len(word) > 1 and word.isupper()
    if lower in _PLAIN_FUNCTION_WORDS.get(language, _PLAIN_FUNCTION_WORDS["en"]) and not is_acronym:
        return ""
    lower = _BRITISH_ENDING.sub(lambda match: "or" if match[0] == "our" else "er", lower)
    return "".join(index_terms(_BASE_FORMS.get(lower, lower))) if lower.isalnum() else lower


def same_root(one: str, other: str) -> bool:
    """Whether two stems differ only in a short ending that the stemmer leaves: "canada" and "canadian"."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if len(short) < ROOT_LENGTH or not short.isalpha():
        return one == other
    return long.startswith(short if len(short) < 6 else short[:-1]) and len(long) - len(short) <= 4


def placed_terms(text: str, language: str) -> tuple[list[str], list[int]]:
    """The terms of a plain text's content words, and the offset of each. A figure is apart from its unit."""
    found = [(match[1] or stem(match[0], language), match.start()) for match in _PLACED_WORD.finditer(text)]
    return [term for term, _ in found if term], [offset for term, offset in found if term]
